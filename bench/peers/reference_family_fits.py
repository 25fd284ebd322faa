"""Simulates data from families of conditionals, and fits them with SciPy, for ReferenceFitsTest.

Run as `python reference_family_fits.py FOLDER`. Each joint is written out in its natural
parameters, and every integral is a trapezoid sum. The score is a complex-step derivative, and the
information a central difference of that.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, root
from scipy.special import gammaln

Array = NDArray[np.float64]
Complex = NDArray[np.complex128]
_STEP = 0.25
_LINE = _STEP * np.arange(-56.0, 57.0)
_BINARY = np.array([0.0, 1.0])


@dataclass(frozen=True)
class _Family:
    """A joint of the variables with these axes, given a covariate w.

    `statistics` takes the variables and w, and returns a fixed term and then one for each natural
    parameter. `coefficients` turns those into the parameters of the conditionals, by name.
    """

    axes: dict[str, Array]
    statistics: Callable[..., list[Array]]
    coefficients: Callable[[Complex], dict[str, complex]]

    def design(self, row: Array) -> tuple[Array, Array]:
        """The states that agree with a row whose last cell is w, and their statistics."""
        axes = list(self.axes.values())
        ranges = [axes[v] if np.isnan(cell) else row[v : v + 1] for v, cell in enumerate(row)]
        states = np.column_stack([grid.ravel() for grid in np.meshgrid(*ranges)])
        terms = np.column_stack(self.statistics(*states.T))
        terms[:, 0] += np.log(_STEP) * sum(own is _LINE for own in ranges)
        return states, terms

    def given(self, w: float) -> tuple[Array, Array]:
        """Every state at one value of the covariate."""
        return self.design(np.array([*[np.nan] * len(self.axes), w]))

    def draw(self, eta: Array, w: float, rng: np.random.Generator) -> Array:
        """A row, in which a real value is spread over its cell of the grid."""
        states, terms = self.given(w)
        weights = np.exp(terms[:, 0] + terms[:, 1:] @ eta)
        widths = [_STEP * (axis is _LINE) for axis in self.axes.values()]
        noise = np.array([*widths, 0]) * rng.uniform(-0.5, 0.5, len(widths) + 1)
        return np.asarray(states[rng.choice(len(states), p=weights / weights.sum())] + noise)

    def fit(self, rows: Array, start: Array) -> str:
        """The estimates, standard errors and log-likelihood as CSV."""
        values, counts = np.unique(rows[:, -1], return_counts=True)
        sums = [(1, self.design(row)[1]) for row in rows]
        sums += [(-n, self.given(w)[1]) for w, n in zip(values, counts, strict=True)]

        def log_likelihood(eta: Complex) -> complex:
            return complex(sum(n * np.log(np.exp(t[:, 0] + t[:, 1:] @ eta).sum()) for n, t in sums))

        def score(eta: Array) -> Array:
            return _slopes(log_likelihood, eta)

        def hessian(eta: Array) -> Array:
            steps = 1e-5 * np.eye(len(eta))
            return np.array([(score(eta + h) - score(eta - h)) / 2e-5 for h in steps])

        near = minimize(lambda eta: -log_likelihood(eta + 0j).real, start, jac=lambda e: -score(e))
        eta = root(score, near.x, jac=hessian, tol=1e-13).x
        if np.abs(score(eta)).max() > 1e-9:
            raise ArithmeticError("the fit has not converged")
        covariance = np.linalg.inv(-hessian(eta))
        lines = ["name,estimate,se"]
        for name, value in self.coefficients(eta + 0j).items():
            slopes = self._slopes_of(name, eta)
            lines.append(f"{name},{value.real:.12g},{np.sqrt(slopes @ covariance @ slopes):.12g}")
        return "\n".join([*lines, f"log_likelihood,{log_likelihood(eta + 0j).real:.12g},\n"])

    def _slopes_of(self, name: str, eta: Array) -> Array:
        return _slopes(lambda moved: self.coefficients(moved)[name], eta)


def _slopes(function: Callable[[Complex], complex], at: Array) -> Array:
    return np.array([function(at + 1e-30j * unit).imag / 1e-30 for unit in np.eye(len(at))])


def _mixed(covariate: bool) -> _Family:
    """Two normal regressions and a logistic one, each on the other two, and x's also on w."""

    def statistics(x: Array, y: Array, d: Array, w: Array) -> list[Array]:
        plain = [0 * x, -x * x / 2, -y * y / 2, x, y, d, x * y, x * d, y * d]
        return [*plain, x * w] if covariate else plain

    def coefficients(eta: Complex) -> dict[str, complex]:
        xx, yy, x, y, d, xy, xd, yd = eta[:8]
        return {
            **{"x~1": x / xx, "x~y": xy / xx, "x~d": xd / xx, "sigma.x": xx**-0.5},
            **({"x~w": eta[8] / xx} if covariate else {}),
            **{"y~1": y / yy, "y~x": xy / yy, "y~d": yd / yy, "sigma.y": yy**-0.5},
            **{"d~1": d, "d~x": xd, "d~y": yd},
        }

    return _Family({"x": _LINE, "y": _LINE, "d": _BINARY}, statistics, coefficients)


def _counts() -> _Family:
    """A Poisson regression of n on d and w, and a logistic one of d on n."""
    return _Family(
        {"n": np.arange(60.0), "d": _BINARY},
        lambda n, d, w: [-gammaln(n + 1), n, d, n * d, n * w],
        lambda e: {"n~1": e[0], "d~1": e[1], "n~d": e[2], "d~n": e[2], "n~w": e[3]},
    )


def main(folder: Path) -> None:
    """Writes each data set, and its fit beside it."""
    rng = np.random.default_rng(2001)
    mixed = [1.2, 0.9, 0.3, -0.2, -0.6, 0.4, 0.7, -0.5]
    for name, family, truth, missing in [
        ("mixed", _mixed(covariate=False), mixed, 0.0),
        ("mixed-missing", _mixed(covariate=True), [*mixed, 0.5], 0.15),
        ("counts-missing", _counts(), [0.6, -1.0, 0.4, 0.3], 0.15),
    ]:
        eta = np.array(truth)
        rows = np.array([family.draw(eta, w, rng) for w in rng.choice([-1, 0, 1.5], 60)]).round(2)
        rows[:, :-1][rng.random(rows[:, :-1].shape) < missing] = np.nan
        cells = [["NA" if np.isnan(x) else f"{x:g}" for x in row] for row in rows]
        lines = [",".join(line) + "\n" for line in [[*family.axes, "w"], *cells]]
        (folder / f"{name}.csv").write_text("".join(lines))
        (folder / f"{name}-fit.csv").write_text(family.fit(rows, eta))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
