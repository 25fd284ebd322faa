"""The dense network and the lattice in PyTorch, in float64, on a CUDA card if there is one."""

import itertools
import math
from typing import Any

import torch

from timing import Work, fastest

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
MAX_GROUP = 13


def about() -> str:
    """Names the version and the device."""
    name = torch.cuda.get_device_name() if DEVICE.type == "cuda" else "the processor"
    return f"PyTorch {torch.__version__} on {name}"


def _tensor(values: object) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float64, device=DEVICE)


def _states(count: int) -> torch.Tensor:
    """One row for each state of `count` binary variables."""
    rows = torch.arange(1 << count, device=DEVICE)[:, None]
    return ((rows >> torch.arange(count, device=DEVICE)) & 1).double()


def _three_groups(
    intercepts: list[float], coefficients: list[list[float]]
) -> tuple[list[torch.Tensor], list[torch.Tensor], torch.Tensor]:
    """The cross tables, each group's weights by slice, and the slices' own weights."""
    nodes = len(intercepts)
    size = min(MAX_GROUP, nodes // 3)
    bounds = [0, size, 2 * size, 3 * size, nodes]
    h, w = _tensor(intercepts), _tensor(coefficients)
    groups = [slice(low, high) for low, high in itertools.pairwise(bounds)]
    states = [_states(group.stop - group.start) for group in groups]

    def between(i: int, j: int) -> torch.Tensor:
        return states[i] @ w[groups[i], groups[j]] @ states[j].T

    own = [
        x @ h[group] + ((x @ w[group, group]) * x).sum(1) / 2
        for x, group in zip(states, groups, strict=True)
    ]
    cross = [between(i, j).exp_() for i, j in ((0, 1), (1, 2), (0, 2))]
    return cross, [(between(3, i) + own[i]).exp_() for i in range(3)], own[3].exp()


def dense(intercepts: list[float], coefficients: list[list[float]]) -> Work:
    """Three groups and one matrix product for each state of the remaining variables."""

    def work() -> float:
        (ab, bc, ac), (a, b, c), slices = _three_groups(intercepts, coefficients)
        sums = [a[s] @ ((ab * b[s]) @ bc).mul_(ac) @ c[s] for s in range(len(a))]
        return float((torch.stack(sums) @ slices).log())

    return work


def draws(intercepts: list[float], coefficients: list[list[float]], count: int) -> Work:
    """Draws each group's state within every slice, and then each draw's slice. Returns log Z."""

    def work() -> float:
        (ab, bc, ac), (a, b, c), slices = _three_groups(intercepts, coefficients)
        sums, picks = [], []
        for s in range(len(a)):
            left = ab * b[s]
            joint = (left @ bc).mul_(ac).mul_(c[s])
            margin = joint.sum(1) * a[s]
            first = torch.multinomial(margin, count, replacement=True)
            third = torch.multinomial(joint[first], 1)[:, 0]
            second = torch.multinomial(left[first].mul_(bc.T[third]), 1)[:, 0]
            sums.append(margin.sum())
            picks.append(torch.stack([first, second, third], 1))
        weights = torch.stack(sums) * slices
        chosen = torch.multinomial(weights, count, replacement=True)
        groups = torch.stack(picks)[chosen, torch.arange(count, device=DEVICE)]
        torch.cat([groups, chosen[:, None]], 1).cpu()
        return float(weights.sum().log())

    return work


def lattice(rows: int, cols: int, alpha: float, beta1: float, beta2: float) -> Work:
    """The transfer recursion, several sites to a matrix product; the best number is found."""

    def recursion(sites: int) -> Work:
        counts = [min(sites, rows - first) for first in range(0, rows, sites)]

        def work() -> float:
            column = _tensor([1.0, math.exp(alpha)])
            step = _tensor([[1.0, 1.0], [math.exp(alpha), math.exp(alpha + beta1)]])
            for _ in range(rows - 1):
                column = (step[:, :, None] * column.view(2, -1)).view(-1)
            mixers = [(beta2 * _states(count) @ _states(count).T).exp() for count in counts]
            table, log_scale = column, _tensor(0.0)
            for col in range(1, cols):
                # Each product moves the slowest axes to the end, so a column restores the order.
                for mixer in mixers:
                    table = table.view(len(mixer), -1).T @ mixer
                table = table.view(-1).mul_(column)
                if col % 4 == 0:
                    top = table.max()
                    table /= top
                    log_scale += top.log()
            return float(log_scale + table.sum().log())

        return work

    return fastest([recursion(sites) for sites in (4, 6)])


def potts(request: dict[str, Any]) -> Work:
    """The recursion of potts.py, several sites to a batched product; the best number is found."""
    from potts_tables import group_matrices, site_matrices

    def recursion(count: int) -> Work:
        sites, log_start = site_matrices(request)
        _, rows, levels, _, _ = sites.shape
        firsts = range(0, rows, count)
        columns = [[_tensor(group_matrices(c[i : i + count])) for i in firsts] for c in sites]

        def work() -> float:
            table = torch.ones(levels**rows, dtype=torch.float64, device=DEVICE)
            log_z = _tensor(log_start)
            for groups in columns:
                scale = table[0].clone()
                log_z += scale.log()
                for matrices in (groups[0] / scale, *groups[1:]):
                    old = table.view(matrices.shape[1], levels, -1).permute(1, 2, 0)
                    table = torch.bmm(old, matrices).view(-1)
            return float(log_z + table[0].log())

        return work

    return fastest([recursion(count) for count in (2, 3)])
