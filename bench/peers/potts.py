"""log Z of a lattice with a table on every site and edge, by transfer recursions.

The table has an axis for each row. A pass takes the slowest few axes to their next column and
moves them to the end, so the passes of a column restore the order. NumPy makes a pass one matrix
product for each level of the next row; numba takes a tile through the sites one by one in a cache.
Neither uses the form of the Potts tables. The fastest version is found on the first few columns.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from potts_tables import Table, group_matrices, site_matrices
from timing import Work, best_time

type Pass = Callable[[Table, Table, Table], None]


def _numpy_pass(source: Table, target: Table, sites: Table) -> None:
    matrices = group_matrices(sites)
    choices, states, _ = matrices.shape
    if states == source.size:
        np.matmul(source, matrices[0], out=target)
        return
    old, new = source.reshape(states, choices, -1), target.reshape(choices, -1, states)
    for level in range(choices):
        np.matmul(old[:, level].T, matrices[level], out=new[level])


def _compile[F: Callable[..., object]](function: F, *, parallel: bool = False) -> F:
    return cast(F, numba.njit(fastmath=True, error_model="numpy", parallel=parallel)(function))


@functools.cache
def _tile_updater(count: int, width: int, site: int = 0) -> Callable[[Table, Table, int], None]:
    """Takes a tile of 4**count rows through its sites, with strides that LLVM can see."""
    if site == count:
        return _compile(lambda tile, sites, below: None)
    rest = _tile_updater(count, width, site + 1)
    last = site == count - 1
    stride = width << 2 * (count - 1 - site)
    choices = 1 if last else 4
    run, blocks = stride // choices, 4**site

    def update(tile: Table, sites: Table, below: int) -> None:
        for choice in range(choices):
            m = sites[site, below if last else choice]
            aa, ab, ac, ad = m[0, 0], m[0, 1], m[0, 2], m[0, 3]
            ba, bb, bc, bd = m[1, 0], m[1, 1], m[1, 2], m[1, 3]
            ca, cb, cc, cd = m[2, 0], m[2, 1], m[2, 2], m[2, 3]
            da, db, dc, dd = m[3, 0], m[3, 1], m[3, 2], m[3, 3]
            for block in range(blocks):
                t = tile[4 * stride * block + run * choice :]
                for j in range(run):
                    a, b, c, d = t[j], t[j + stride], t[j + 2 * stride], t[j + 3 * stride]
                    t[j] = a * aa + b * ba + c * ca + d * da
                    t[j + stride] = a * ab + b * bb + c * cb + d * db
                    t[j + 2 * stride] = a * ac + b * bc + c * cc + d * dc
                    t[j + 3 * stride] = a * ad + b * bd + c * cd + d * dd
        rest(tile, sites, below)

    return _compile(update)


@functools.cache
def _numba_pass(rows: int, count: int, width: int) -> Pass:
    """A pass over `count` of the axes of 4 levels, in tiles `width` entries wide."""
    states, others = 4**count, 4 ** (rows - count)
    share = others // 4
    update = _tile_updater(count, width)

    @_compile
    def one_tile(source: Table, target: Table, tile: Table, sites: Table, below: int) -> None:
        for state in range(states):
            for j in range(width):
                tile[state * width + j] = source[state * others + j]
        update(tile, sites, below)
        for first in range(0, states, 16):
            into, block = target[first:], tile[first * width :]
            for j in range(width):
                for state in range(16):
                    into[j * states + state] = block[state * width + j]

    def run(source: Table, target: Table, sites: Table) -> None:
        for below in numba.prange(4):
            tile = _aligned(states * width)
            for start in range(below * share, (below + 1) * share, width):
                one_tile(source[start:], target[start * states :], tile, sites, below)

    return _compile(run, parallel=True)


@_compile
def _aligned(size: int) -> NDArray[np.float64]:
    """An uninitialised array that starts on a 64-byte boundary."""
    raw = np.empty(size + 7)
    skip = (64 - int(raw.ctypes.data) % 64) // 8 % 8
    return raw[skip : skip + size]


def prepare(request: dict[str, Any]) -> Work:
    """Compiles the recursions and allocates their two tables."""
    rows, levels = len(request["beta1"]), len(request["alpha"])
    tables = [_aligned(levels**rows) for _ in range(2)]

    def recursion(step: Pass, count: int, cols: int | None = None) -> float:
        sites, log_z = site_matrices(request)
        source, target = tables
        source.fill(1)
        scale = 1.0
        for column in sites[:cols]:
            column[0] /= scale
            log_z += math.log(scale)
            for first in range(0, rows, count):
                step(source, target, column[first : first + count])
                source, target = target, source
            # With positive tables any entry serves as the scale, which so costs no pass.
            scale = float(source[0])
        return log_z + math.log(source[0])

    versions: list[tuple[Pass, int]] = [(_numpy_pass, 2), (_numpy_pass, 3)]
    versions += [
        (_numba_pass(rows, count, width), count)
        for count, width in ((4, 64), (6, 16))
        if levels == 4 and rows % count == 0 and 4 ** (rows - count - 1) >= width
    ]

    def trial(version: tuple[Pass, int]) -> float:
        recursion(*version, 1)
        return best_time(lambda: recursion(*version, 3), 0.1)

    return functools.partial(recursion, *min(versions, key=trial))
