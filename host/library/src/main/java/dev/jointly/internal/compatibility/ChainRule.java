package dev.jointly.internal.compatibility;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.states.NormalisedTable;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility.Proof;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Recognises a factorisation p(a)·p(b | a)·p(c | a, b)…, at any size. If all other conditionals sum
 * a block out, any joint of theirs extends by that block's conditional, so it can be set aside.
 */
final class ChainRule {
  private ChainRule() {}

  /** The verdict if every conditional can be set aside in turn, and that settles uniqueness. */
  static Optional<CheckResult> decide(FiniteCheck check, Proof proof) {
    int[] levels = check.set().variables().levels();
    List<Conditional> remaining = new ArrayList<>(check.set().conditionals());
    int[] marginalisedBy = new int[levels.length];
    remaining.forEach(c -> Arrays.stream(c.marginalOver()).forEach(v -> marginalisedBy[v]++));
    boolean[] eliminated = new boolean[levels.length];
    Optional<String> free = check.unfixed(remaining);
    boolean positive = remaining.stream().noneMatch(Conditional::hasZero);
    while (!remaining.isEmpty()) {
      Optional<Conditional> last =
          remaining.stream()
              .filter(c ->
                  Arrays.stream(c.block()).allMatch(v -> marginalisedBy[v] == remaining.size() - 1))
              .findFirst();
      if (last.isEmpty() || !coversEveryCondition(last.get(), levels)) {
        return Optional.empty();
      }
      Conditional conditional = last.get();
      int[] ignored =
          Arrays.stream(conditional.marginalOver())
              .filter(v -> !eliminated[v] && levels[v] > 1)
              .toArray();
      if (free.isEmpty() && ignored.length > 0 && Tables.cells(conditional.block(), levels) > 1) {
        if (!positive) {
          return Optional.empty();
        }
        free =
            Optional.of(
                "no conditional says how %s varies with %s"
                    .formatted(
                        Words.list(check.declared().names(conditional.block())),
                        Words.list(check.declared().names(ignored))));
      }
      remaining.remove(conditional);
      Arrays.stream(conditional.marginalOver()).forEach(v -> marginalisedBy[v]--);
      Arrays.stream(conditional.block()).forEach(v -> eliminated[v] = true);
    }
    String start = "The conditionals multiply by the chain rule, ";
    return Optional.of(
        free.isPresent()
            ? CheckResult.many(proof, start + "but many joints exist: " + free.get() + ".")
            : CheckResult.one(
                Verdicts.compatible(true, proof, start + "so exactly one joint exists."),
                () -> check.set().conditionals().stream().map(c -> factor(c, levels)).toList()));
  }

  private static boolean coversEveryCondition(Conditional conditional, int[] levels) {
    return !conditional.hasZero()
        || (canNormalise(conditional, levels)
            && NormalisedTable.coversEveryCondition(
                NormalisedTable.of(conditional, levels), conditional.block(), levels));
  }

  private static boolean canNormalise(Conditional conditional, int[] levels) {
    return conditional.isTable()
        || Tables.cells(NormalisedTable.scope(conditional, levels), levels) <= Tabulator.MAX_CELLS;
  }

  private static Factor factor(Conditional conditional, int[] levels) {
    if (!canNormalise(conditional, levels)) {
      throw new NoAnswerException(
          "%s must be normalised at each state of its variables, and the limit is %s states"
              .formatted(conditional.origin(), Tabulator.MAX_CELLS));
    }
    return NormalisedTable.of(conditional, levels).table();
  }
}
