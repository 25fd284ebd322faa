"""log Z with its gradient, from hand-written sums under jax.jit(jax.value_and_grad(...)).

Where a sum can be written in several good ways, the fastest is timed.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from timing import Work, fastest

type LogPartition = Callable[[Array], Array]

jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call]


def prepare(request: dict[str, Any]) -> tuple[Work, float]:
    """The work, and the mean over the batch of log Z + θ·∇log Z, which checks both answers."""
    theta = np.array(request.get("theta", []), dtype=np.float64)
    match request["model"]:
        case "network":
            couplings = np.array(request["coefficients"]) + np.diag(request["intercepts"])
            theta = couplings[np.triu_indices(len(couplings))]
            forms = [_network(len(couplings))]
        case "lattice":
            covariates = np.array(request["covariates"], dtype=np.float64)
            forms = [_lattice(covariates, parts) for parts in (2, 3)]
        case "chain":
            length, levels = int(request["length"]), int(request["levels"])
            forms = [_chain(length, levels, unroll) for unroll in (1, length)]
        case other:
            raise ValueError(f"unknown model {other!r}")
    if "amplitudes" in request:
        theta = np.outer(request["amplitudes"], theta)
    return _compiled(forms, jnp.asarray(theta))


def _compiled(forms: Sequence[LogPartition], theta: Array) -> tuple[Work, float]:
    def run(function: Callable[[Array], tuple[Array, Array]]) -> float:
        value, gradient = function(theta)
        gradient.block_until_ready()
        return float(np.asarray(value).flat[0])

    differentiated = [jax.value_and_grad(form) for form in forms]
    functions = [jax.jit(jax.vmap(f) if theta.ndim == 2 else f) for f in differentiated]
    works = {functools.partial(run, function): function for function in functions}
    work = fastest(list(works))
    value, gradient = next(f for w, f in works.items() if w is work)(theta)
    return work, float(jnp.mean(value + jnp.sum(theta * gradient, axis=-1)))


def _states(count: int) -> NDArray[np.float64]:
    """Every state of some binary variables, with the first variable slowest."""
    return ((np.arange(1 << count)[:, None] >> np.arange(count)[::-1]) & 1).astype(np.float64)


def _network(nodes: int) -> LogPartition:
    """θ is the upper triangle by rows, with the intercepts on its diagonal.

    The states are a matrix over two halves, so that the energies are one matrix product.
    """
    cut = nodes // 2
    low, high = _states(cut), _states(nodes - cut)
    upper = np.triu_indices(nodes)

    def log_z(theta: Array) -> Array:
        couplings = jnp.zeros((nodes, nodes)).at[upper].set(theta)
        rows = jnp.sum((low @ couplings[:cut, :cut]) * low, axis=1)
        columns = jnp.sum((high @ couplings[cut:, cut:]) * high, axis=1)
        cross = (low @ couplings[:cut, cut:]) @ high.T
        return jnp.log(jnp.exp(rows) @ jnp.exp(cross) @ jnp.exp(columns))

    return log_z


def _lattice(covariates: NDArray[np.float64], parts: int) -> LogPartition:
    """θ is alpha, beta1, beta2 and the slopes; the covariates are [covariate, row, column].

    A scaled transfer recursion. The matrix between columns is a Kronecker power, which is applied
    to each of so many parts of a column as a small matrix product.
    """
    rows = covariates.shape[1]
    states, part = _states(rows), _states(rows // parts)
    neighbours = (states[:, 1:] * states[:, :-1]).sum(axis=1)
    overlap = part @ part.T

    def log_z(theta: Array) -> Array:
        fields = theta[0] + jnp.tensordot(theta[3:], covariates, 1)
        weights = jnp.exp(fields.T @ states.T + theta[1] * neighbours)
        across = jnp.exp(theta[2] * overlap)

        def column(table: Array, weight: Array) -> tuple[Array, Array]:
            for _ in range(parts):
                table = table.reshape(len(part), -1).T @ across
            table = table.reshape(-1) * weight
            scale = jax.lax.stop_gradient(table[0])
            return table / scale, scale

        last, scales = jax.lax.scan(column, weights[0], weights[1:])
        return jnp.log(last.sum()) + jnp.log(scales).sum()

    return log_z


def _chain(length: int, levels: int, unroll: int) -> LogPartition:
    """θ is the log transition tables, one after another. The scaled forward recursion."""

    def step(forward: Array, logs: Array) -> tuple[Array, Array]:
        forward = forward @ jnp.exp(logs)
        scale = jax.lax.stop_gradient(forward.sum())
        return forward / scale, scale

    def log_z(theta: Array) -> Array:
        tables = theta.reshape(length - 1, levels, levels)
        last, scales = jax.lax.scan(step, jnp.ones(levels), tables, unroll=unroll)
        return jnp.log(last.sum()) + jnp.log(scales).sum()

    return log_z
