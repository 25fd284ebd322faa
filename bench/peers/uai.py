"""log Z of a UAI model by tensor contraction: a searched tree under jax.jit, or opt_einsum.

Both work on plain doubles with no rescaling between steps, so an entry that underflows early and
matters later is lost.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import opt_einsum
from numpy.typing import NDArray

import trees
from timing import Work, fastest
from uai_file import Factor, read_evidence, read_model

type Table = NDArray[np.float64]
type Contraction = Callable[[list[Table]], Callable[[], float]]
"""Takes the tables, and returns what sums their product."""

MAX_ENTRIES = 1 << 27
MAX_FLOPS = 2e9
MOVES = 400_000


def _restrict(factor: Factor, fixed: dict[int, int]) -> Factor:
    index = tuple(fixed.get(v, slice(None)) for v in factor.scope)
    return Factor(tuple(v for v in factor.scope if v not in fixed), np.array(factor.table[index]))


def _compiled(
    terms: str, shapes: list[tuple[int, ...]], path: list[tuple[int, ...]]
) -> Contraction:
    """Compiling is left out of the time, and the tables are already on the device."""
    import jax

    jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call]
    expression = opt_einsum.contract_expression(terms, *shapes, optimize=path)
    function = jax.jit(lambda *tables: expression(*tables, backend="jax"))

    def bind(tables: list[Table]) -> Callable[[], float]:
        arrays = [jax.numpy.asarray(table) for table in tables]
        return lambda: float(function(*arrays))

    return bind


def _planned(terms: str, optimize: object) -> Contraction:
    """Plans afresh on every call."""
    return lambda tables: lambda: float(opt_einsum.contract(terms, *tables, optimize=optimize))


def _candidates(
    factors: list[Factor], levels: Sequence[int], order: Sequence[int], engine: str
) -> list[Contraction]:
    """The tree of the given order, and that tree annealed for JAX or opt_einsum's own for it."""
    terms = ",".join("".join(map(opt_einsum.get_symbol, f.scope)) for f in factors) + "->"
    shapes = [factor.table.shape for factor in factors]
    tree = trees.from_order([frozenset(factor.scope) for factor in factors], levels, order)
    if trees.largest(tree, levels) > MAX_ENTRIES:
        raise ValueError(f"the order needs a table of more than {MAX_ENTRIES} entries")
    given = trees.path(tree, len(factors))
    if engine == "jax":
        trees.anneal(tree, levels, write_cost=8, sweeps=MOVES // len(factors))
        return [_compiled(terms, shapes, path) for path in (given, trees.path(tree, len(factors)))]
    _, greedy = opt_einsum.contract_path(terms, *shapes, shapes=True, optimize="greedy")
    fits = greedy.largest_intermediate <= MAX_ENTRIES and greedy.opt_cost <= MAX_FLOPS
    return [_planned(terms, optimize) for optimize in ([given, "greedy"] if fits else [given])]


def prepare(path: Path, evidence: Path | None, order: Sequence[int], engine: str) -> Work:
    """Reads the files, applies the evidence, scales the tables and picks the faster tree.

    The order must list every unobserved variable that has several levels and is in some table.
    It may list the others too.
    """
    model = read_model(path)
    levels = model.levels
    fixed = {v: 0 for v, count in enumerate(levels) if count == 1}
    if evidence is not None:
        fixed |= read_evidence(evidence, levels)
    restricted = [_restrict(factor, fixed) for factor in model.factors]
    used = {v for factor in restricted for v in factor.scope}
    if unknown := [v for v in order if not 0 <= v < len(levels)]:
        raise ValueError(f"the order names variables that the model lacks: {unknown}")
    if missing := used.difference(order):
        raise ValueError(f"the order leaves out variables {sorted(missing)}")
    if not all(factor.table.any() for factor in restricted):
        return lambda: -math.inf

    offset = math.fsum(math.log(factor.table.max()) for factor in restricted)
    offset += sum(math.log(n) for v, n in enumerate(levels) if v not in used and v not in fixed)
    factors = [factor for factor in restricted if factor.scope]
    if not factors:
        return lambda: offset

    def scaled(contraction: Contraction, log_gain: float) -> Work:
        """Scales every table to the same maximum, those maxima multiplying to exp(log_gain)."""
        top = np.exp(log_gain / len(factors))
        total = contraction([factor.table / factor.table.max() * top for factor in factors])
        return lambda: float(np.log(total())) + offset - log_gain

    # Doubles span about exp(-700) to exp(700), so gains 600 apart cannot step over the range.
    candidates = _candidates(factors, levels, order, engine)
    gain = 0.0
    for _ in range(8):
        log_sum = scaled(candidates[0], gain)() - offset + gain
        if abs(log_sum) < 600:
            break
        gain += 600 if log_sum < 0 else -600
    return fastest([scaled(candidate, gain) for candidate in candidates])
