"""Simulates small data sets, and fits them by enumeration and SciPy, for ReferenceFitsTest.

Run as `python reference_fits.py FOLDER`. Nothing here shares a method with the library: every
state is listed, BFGS climbs, and the information is a complex-step derivative of the score.
"""

import sys
from collections.abc import Sequence
from itertools import combinations, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, root

Array = NDArray[np.float64]
Complex = NDArray[np.complex128]
_STEP = 1e-30


class _Model:
    """An exponential family on listed states, with a statistic for each named parameter."""

    def __init__(self, states: Array, statistics: dict[str, Array]) -> None:
        self.states = states
        self.names = list(statistics)
        self.design = np.column_stack(list(statistics.values()))

    def draw(self, theta: Array, count: int, rng: np.random.Generator) -> Array:
        """Exact draws."""
        weights = np.exp(self.design @ theta)
        return self.states[rng.choice(len(weights), count, p=weights / weights.sum())]

    def fit(self, rows: Array) -> str:
        """The estimates, standard errors and log-likelihood as CSV. NaN is a missing cell."""
        agrees = np.array([((self.states == row) | np.isnan(row)).all(axis=1) for row in rows])

        def evaluate(theta: Array | Complex) -> tuple[float, Complex]:
            logs = self.design @ theta
            weights = np.exp(logs - logs.real.max())
            shares = agrees @ weights / weights.sum()
            residuals = weights / weights.sum() * ((1 / shares) @ agrees - len(rows))
            return float(np.log(shares.real).sum()), residuals @ self.design

        def score(theta: Array) -> Array:
            return np.asarray(evaluate(theta)[1].real)

        def hessian(theta: Array) -> Array:
            steps = 1j * _STEP * np.eye(len(theta))
            return np.array([evaluate(theta + step)[1].imag / _STEP for step in steps])

        near = minimize(
            lambda theta: (-evaluate(theta)[0], -score(theta)), np.zeros(len(self.names)), jac=True
        )
        theta = root(score, near.x, jac=hessian, tol=1e-13).x
        if np.abs(score(theta)).max() > 1e-9:
            raise ArithmeticError("the fit has not converged")
        errors = np.sqrt(np.diagonal(np.linalg.inv(-hessian(theta))))
        lines = [
            f"{n},{t:.12g},{e:.12g}" for n, t, e in zip(self.names, theta, errors, strict=True)
        ]
        return "\n".join(
            ["name,estimate,se", *lines, f"log_likelihood,{evaluate(theta)[0]:.12g},\n"]
        )


def _network(values: dict[str, Sequence[float]]) -> _Model:
    """Chen's odds-ratio model, which on two-valued columns is the Ising model."""
    states = np.array(list(product(*values.values())), dtype=np.float64)
    columns = dict(zip(values, states.T, strict=True))
    statistics = {
        name if len(own) == 2 else f"{name}={value}": (columns[name] == value).astype(np.float64)
        for name, own in values.items()
        for value in own[1:]
    }
    for a, b in combinations(values, 2):
        statistics[f"{a}:{b}"] = (columns[a] - values[a][0]) * (columns[b] - values[b][0])
    return _Model(states, statistics)


def _lattice(wet: Array) -> _Model:
    """Besag's auto-logistic model with one covariate, and zeros outside."""
    states = np.array(list(product([0, 1], repeat=wet.size)), dtype=np.float64)
    grids = states.reshape(-1, *wet.shape)
    statistics = {
        "alpha": grids,
        "beta1": grids[:, 1:] * grids[:, :-1],
        "beta2": grids[:, :, 1:] * grids[:, :, :-1],
        "wet": grids * wet,
    }
    return _Model(states, {name: terms.sum(axis=(1, 2)) for name, terms in statistics.items()})


def _write(path: Path, rows: Array, header: Sequence[str] = ()) -> None:
    cells = [["NA" if np.isnan(x) else f"{x:g}" for x in row] for row in rows]
    path.write_text("".join(",".join(line) + "\n" for line in [header, *cells] if line))


def _blank(rows: Array, share: float, rng: np.random.Generator) -> Array:
    return np.where(rng.random(rows.shape) < share, np.nan, rows)


def main(folder: Path) -> None:
    """Writes each data set, and its fit beside it."""
    rng = np.random.default_rng(1974)
    binary: dict[str, Sequence[float]] = dict.fromkeys("abcdef", (0, 1))
    graded: dict[str, Sequence[float]] = {"a": (0, 1), "b": (0, 1), "c": (0, 1), "dose": (1, 2, 4)}
    for name, values, missing in [("network", binary, 0.0), ("missing-cells", graded, 0.15)]:
        model = _network(values)
        truth = rng.normal(0, 0.4, len(model.names))
        rows = _blank(model.draw(truth, 120, rng), missing, rng)
        _write(folder / f"{name}.csv", rows, list(values))
        (folder / f"{name}-fit.csv").write_text(model.fit(rows))

    wet = rng.uniform(2, 5, (4, 5)).round(1)
    model = _lattice(wet)
    field = model.draw(np.array([-2.2, 0.6, -0.5, 0.6]), 1, rng)
    _write(folder / "wet.csv", wet)
    for name, sites in [("lattice", field), ("missing-sites", _blank(field, 0.15, rng))]:
        _write(folder / f"{name}.csv", sites.reshape(wet.shape))
        (folder / f"{name}-fit.csv").write_text(model.fit(sites))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
