"""The tables of a Potts lattice, for the peers on the processor and on a card."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Not a type statement, so that the older Python of a GPU host can run the PyTorch peers.
Table = NDArray[np.float64]


def site_matrices(request: dict[str, Any]) -> tuple[Table, float]:
    """Each site's weights, and the log of what makes the state of zeros weigh 1.

    They are by column, row, the level w of the site below, the site's own level u, and the level v
    of the site on its right. The last column's do not depend on v, so they sum the table.
    """
    alpha = np.array(request["alpha"], dtype=np.float64)
    below, right = np.array(request["beta1"]).T, np.array(request["beta2"]).T
    below[:, 0], right[0] = 0, 0
    below, right = np.roll(below, -1, axis=1), np.roll(right, -1, axis=0)
    equal = np.eye(len(alpha))
    logs = (
        alpha[:, None]
        + below[..., None, None, None] * equal[:, :, None]
        + right[..., None, None, None] * equal
    )
    return np.exp(logs), -float(logs[..., 0, 0, 0].sum())


def group_matrices(sites: Table) -> Table:
    """The matrix of some sites of a column together, for each level of the site below them."""
    levels = sites.shape[1]
    group: Table = sites[0]
    for site in sites[1:]:
        states = group.shape[1] * levels
        group = np.einsum("uab,wuv->waubv", group, site).reshape(levels, states, states)
    return group
