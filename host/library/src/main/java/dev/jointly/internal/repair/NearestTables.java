package dev.jointly.internal.repair;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.compatibility.states.NormalisedTable;
import dev.jointly.internal.compatibility.states.StateSpace;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Replaces finite conditionals by those of the joint p that minimises Σ KL(g(· | c) ‖ p(· | c)),
 * summed over every conditional g and every one of its conditions c.
 */
public final class NearestTables {
  /** Every cell is written out, and the file must be readable again. */
  private static final long MAX_CELLS = 1 << 21;

  private static final double UNCHANGED = 1e-10;

  private final ConditionalSet set;
  private final List<WrittenTable> tables = new ArrayList<>();
  private final List<Repair.Change> changes = new ArrayList<>();
  private final List<String> kept = new ArrayList<>();
  private final Map<String, Double> divergences = new LinkedHashMap<>();
  private final Map<String, Double> largestChanges = new LinkedHashMap<>();

  private NearestTables(ConditionalSet set) {
    this.set = set;
  }

  /** Whether the model is finite, and more than coefficients that could be pooled. */
  public static boolean applies(ConditionalSet set) {
    return set.variables().list().stream().allMatch(v -> v.covariate() || v.isFinite())
        && set.conditionals().stream().allMatch(c -> c.pending().isEmpty())
        && set.conditionals().stream()
            .anyMatch(c ->
                c.form() != Conditional.Form.FORMULA || c.hasZero() || c.marginalOver().length > 0);
  }

  /** The repaired model. One that is compatible already keeps its probabilities. */
  public static Repair repair(ConditionalSet set) {
    if (set.conditionals().stream().anyMatch(c -> !c.pending().isEmpty())) {
      throw new NoAnswerException(
          "tables cannot depend on a numeric covariate; use --order instead");
    }
    int[] levels = set.variables().levels();
    double cells =
        set.conditionals().stream()
            .mapToDouble(c -> Tables.cells(NormalisedTable.scope(c, levels), levels))
            .sum();
    if (cells > MAX_CELLS) {
      throw new NoAnswerException(
          "repair --nearest writes every conditional as a table, and these have over %s cells; use --order instead"
              .formatted(MAX_CELLS));
    }
    NearestTables repair = new NearestTables(set);
    return isCompatible(check(set)) ? repair.unchanged() : repair.nearest();
  }

  private Repair unchanged() {
    for (Conditional conditional : set.conditionals()) {
      StateSpace own = StateSpace.of(set.variables(), List.of(conditional));

      ConditionalLayout layout = new ConditionalLayout(conditional, own);
      add(layout, layout.probabilities(), 0);
    }
    return finish("The conditionals were compatible already.", set.reference());
  }

  private Repair nearest() {
    StateSpace space = StateSpace.of(set.variables(), set.conditionals());
    space.requireAtMost("repair --nearest", set.conditionals().size(), MAX_CELLS, MAX_CELLS);
    List<ConditionalLayout> all = ConditionalLayout.of(set.conditionals(), space);
    List<TableDivergence> terms =
        all.stream().map(layout -> new TableDivergence(layout, space.size())).toList();
    double[] logWeights = DivergenceDescent.minimise(terms, NearestSupport.of(all, space.size()));
    for (int j = 0; j < all.size(); j++) {
      double divergence = terms.get(j).evaluate(logWeights);
      add(all.get(j), terms.get(j).fitted(), divergence);
    }
    Given reference = set.reference();
    int[] state = reference.over(new int[set.variables().size()], set.variables());
    Factor matching =
        Tables.restrict(
            new Factor(space.scope(), logWeights),
            reference.free(space.scope()),
            state,
            space.levels());
    return finish(
        "The conditionals of the joint that is nearest, in Kullback-Leibler divergence, to the"
            + (set.conditionals().stream().allMatch(c -> c.marginalOver().length == 0)
                ? " originals."
                : " originals among the joints around it; with partial conditionals, one elsewhere"
                    + " may be nearer."),
        Arrays.stream(matching.logValues()).anyMatch(Double::isFinite)
            ? reference
            : Given.none(set.variables()));
  }

  private void add(ConditionalLayout layout, double[] fitted, double divergence) {
    WrittenTable table = WrittenTable.of(set.variables(), layout, fitted);
    tables.add(table);
    double[] stated = layout.probabilities();
    double largest = 0;
    int dropped = 0;
    int added = 0;
    for (int start = 0; start < stated.length; start += layout.blockSize()) {
      boolean occurred = layout.occurs(start / layout.blockSize());
      boolean occurs = Arrays.stream(fitted, start, start + layout.blockSize()).sum() > 0;
      dropped += occurred && !occurs ? 1 : 0;
      added += occurs && !occurred ? 1 : 0;
      for (int cell = start; occurred && occurs && cell < start + layout.blockSize(); cell++) {
        largest = Math.max(largest, Math.abs(fitted[cell] - stated[cell]));
      }
    }
    String name = String.join(", ", table.of());
    String key =
        divergences.containsKey(name) ? name + " (conditional " + tables.size() + ")" : name;
    divergences.put(key, divergence);
    largestChanges.put(key, largest);
    if (largest <= UNCHANGED && dropped + added == 0) {
      kept.add(key);
      return;
    }
    String description =
        "The probabilities of %s move by at most %s, a divergence of %s.%s%s%s"
            .formatted(
                Words.list(table.of()),
                Words.number(largest),
                Words.number(divergence),
                table.gained().isEmpty()
                    ? ""
                    : " They now depend on " + Words.list(table.gained()) + ".",
                dropped == 0
                    ? ""
                    : " " + Words.count(dropped, "condition") + " can no longer occur.",
                added == 0 ? "" : " " + Words.count(added, "condition") + " can now occur.");
    changes.add(new Repair.Change(table.of(), List.of(), table.gained(), List.of(), description));
  }

  private Repair finish(String comment, Given reference) {
    Variables variables = set.variables();
    ModelBuilder<Specification> model = new ConditionalSetBuilder<>(Function.identity());
    for (Variable variable : variables.list()) {
      if (variable.covariate()) {
        model.covariate(variable.name(), variable.domain());
      } else {
        model.variable(variable.name(), variable.domain());
      }
    }
    tables.forEach(table -> table.addTo(model));
    Compatibility result = check(model.build());
    if (!isCompatible(result)) {
      throw new NoAnswerException(
          "the nearest tables were found, but the check cannot confirm them: " + result.reason());
    }
    String text =
        new ModelWriter(
                result.unique().orElse(false) ? comment : comment + "\n" + result.reason(),
                variables.list(),
                List.of(),
                variables.values(reference.fixed(), reference.point()),
                tables.stream().map(WrittenTable::keys).toList())
            .text();
    Map<String, Map<String, Double>> cost = new LinkedHashMap<>();
    cost.put("divergence", divergences);
    cost.put("largest_change", largestChanges);
    return new Repair(text, changes, kept, cost, Map.of());
  }

  private static Compatibility check(Specification model) {
    return Checker.check(model, Compatibility.DEFAULT_TOLERANCE);
  }

  private static boolean isCompatible(Compatibility result) {
    return result.verdict() == Compatibility.Verdict.COMPATIBLE;
  }
}
