"""log Z of a dense binary network by the three-group matrix product, in NumPy.

Z = sum over x in {0,1}^n of exp(sum_i h_i x_i + sum_{i<j} w_ij x_i x_j). With the variables in
groups A, B and C, Z = sum_{a,c} (AB @ BC)[a,c] AC[a,c]: one dgemm, and one FMA per state. Any
further variables are sliced: each of their states only rescales the rows and columns.

Tables are not rescaled, so the answer holds only while their entries fit in a double.
"""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

from timing import Work, fastest

type Table = NDArray[np.float64]

MAX_NODES = 44
MAX_GROUP = 11


def _expand(first: Table, factors: Table, out: Table) -> Table:
    """Sets out[x] = first * prod_i factors[i] ** x_i by doubling, x_i being bit i of x."""
    out[0] = first
    for i, factor in enumerate(factors):
        np.multiply(out[: 1 << i], factor, out=out[1 << i : 2 << i])
    return out


def _states(count: int) -> Table:
    """One row for each state of `count` binary variables."""
    return ((np.arange(1 << count)[:, None] >> np.arange(count)) & 1).astype(np.float64)


class _Network:
    """The product for one group size, in buffers that are reused between runs."""

    def __init__(self, h: Table, w: Table, size: int, workers: int) -> None:
        bounds = [0, size, 2 * size, 3 * size, len(h)]  # A, B, C, and the sliced variables
        self._h, self._w = h, w
        self._groups = [slice(*pair) for pair in itertools.pairwise(bounds)]
        self._states = [_states(group.stop - group.start) for group in self._groups]
        self._ab, self._bc, self._ac = np.empty((3, 1 << size, 1 << size))
        self._scratch = [(np.empty_like(self._ab), np.empty_like(self._ac)) for _ in range(workers)]
        self._pool = ThreadPoolExecutor(workers) if workers > 1 else None
        self._blas = ThreadpoolController().select(user_api="blas")

    def _own(self, g: int) -> Table:
        """The weight of each state of group g, from the terms inside that group."""
        group, x = self._groups[g], self._states[g]
        return np.exp(((0.5 * (x @ self._w[group, group]) + self._h[group]) * x).sum(axis=1))

    def _links(self, f: int, g: int) -> Table:
        """The odds ratio of each variable of group f with each state of group g."""
        return np.exp(self._w[self._groups[f], self._groups[g]] @ self._states[g].T)

    def _sum(self) -> float:
        one = np.ones(1)
        ab = _expand(one, self._links(0, 1), self._ab)
        bc = _expand(one, self._links(1, 2), self._bc)
        ac = _expand(one, self._links(0, 2), self._ac)
        weights = self._own(3)
        on_a, on_b, on_c = (
            _expand(self._own(g), self._links(3, g), np.empty((len(weights), len(self._states[g]))))
            for g in range(3)
        )
        workers = len(self._scratch)

        def share(worker: int) -> float:
            left, product = self._scratch[worker]
            total = 0.0
            for s in range(worker, len(weights), workers):
                np.multiply(ab, on_b[s], out=left)
                np.matmul(left, bc, out=product)
                product *= ac
                total += weights[s] * (on_a[s] @ product @ on_c[s])
            return total

        if self._pool is None:
            return share(0)
        others = [self._pool.submit(share, worker) for worker in range(1, workers)]
        return share(0) + sum(other.result() for other in others)

    def __call__(self) -> float:
        if self._pool is None:
            return float(np.log(self._sum()))
        # The workers share out the slices, so each runs its own single-threaded dgemm.
        with self._blas.limit(limits=1):
            return float(np.log(self._sum()))


def _enumeration(h: Table, w: Table) -> Work:
    """For a small network, the energy of every state from a list of them that is made once."""
    x = _states(len(h))
    return lambda: float(np.log(np.exp(np.einsum("si,si->s", 0.5 * (x @ w) + h, x)).sum()))


def prepare(intercepts: ArrayLike, coefficients: ArrayLike, threads: int) -> Work:
    """Allocates the buffers, and picks the group size and the way to use the threads by trial.

    Every run builds all its tables from the parameters.
    """
    h = np.asarray(intercepts, dtype=np.float64)
    w = np.asarray(coefficients, dtype=np.float64)
    n = h.size
    if h.ndim != 1 or w.shape != (n, n):
        raise ValueError(f"{n} intercepts need {n} by {n} coefficients, not {w.shape}")
    if not np.allclose(w, w.T, rtol=1e-9, atol=0) or w.diagonal().any():
        raise ValueError("the coefficients must be symmetric, with a zero diagonal")
    if n > MAX_NODES:
        raise ValueError(f"{n} nodes are over the limit of {MAX_NODES}")
    if n <= 12:
        return _enumeration(h, w)
    largest = min(n // 3, MAX_GROUP)
    if n > 36:  # Trials would take minutes, and large groups in shared-out slices win at 36.
        return _Network(h, w, largest, threads)
    return fastest(
        [
            _Network(h, w, size, workers)
            for size in {largest, max(largest - 1, 0)}
            for workers in {1, threads}
            if workers <= 1 << (n - 3 * size)
        ]
    )
