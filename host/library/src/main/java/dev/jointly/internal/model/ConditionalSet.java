package dev.jointly.internal.model;

import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Conditionals of any form.
 *
 * @param reference the coordinates of y⁰ that the user chose
 * @param network the network that they were declared as, if any
 */
public record ConditionalSet(
    Variables variables,
    List<Conditional> conditionals,
    Given reference,
    Optional<AutoModel> network)
    implements Specification {
  /** Conditionals that were stated one by one. */
  public ConditionalSet(Variables variables, List<Conditional> conditionals, Given reference) {
    this(variables, conditionals, reference, Optional.empty());
  }

  @Override
  public ConditionalSet withReference(Given chosen) {
    return new ConditionalSet(variables, conditionals, chosen, network);
  }

  /** Whether every modelled variable is finite. */
  public boolean isFinite() {
    return variables.list().stream().noneMatch(Variable::isIntegrated);
  }

  /** Whether it is finite, and no formula is pending. */
  public boolean isTabulated() {
    return conditionals.stream().allMatch(c -> c.pending().isEmpty()) && isFinite();
  }

  /**
   * The set with some variables that are in no block fixed. If the set is finite and they include
   * every numeric covariate, nothing stays pending.
   */
  public ConditionalSet at(Given given) {
    int[] state = given.over(new int[variables.size()], variables);
    boolean tabulated =
        isFinite() && Arrays.stream(given.free()).allMatch(v -> variables.get(v).isFinite());
    Tabulator tabulator = new Tabulator(variables, given);
    List<Conditional> fixed = new ArrayList<>();
    for (Conditional conditional : conditionals) {
      List<LogKernelTable> pieces = new ArrayList<>();
      for (LogKernelTable piece : conditional.pieces()) {
        int[] free = given.free(piece.scope());
        boolean untouched = free.length == piece.scope().length;
        pieces.add(untouched ? piece : piece.restrict(free, state, variables.levels()));
      }
      if (tabulated) {
        conditional.pending().forEach(m -> pieces.add(tabulator.tabulate(m, conditional.origin())));
        fixed.add(conditional.with(pieces));
      } else {
        fixed.add(conditional.map(pieces, formula -> Rewrite.fix(formula, v -> given.point()[v])));
      }
    }
    return new ConditionalSet(variables, fixed, reference);
  }

  /** The same model in each variable's distance from an origin, which is 0 for finite variables. */
  public ConditionalSet shifted(double[] origin) {
    List<Variable> moved = new ArrayList<>(variables.list());
    double[] point = reference.point().clone();
    for (int v = 0; v < origin.length; v++) {
      Variable old = moved.get(v);
      if (origin[v] != 0 && old.domain() instanceof Range(double low, double high, boolean whole)) {
        Range range = new Range(low - origin[v], high - origin[v], whole);
        moved.set(v, new Variable(old.name(), range, old.role()));
        point[v] -= origin[v];
      }
    }
    return new ConditionalSet(
        Variables.of(moved),
        conditionals.stream()
            .map(c -> c.map(c.pieces(), formula -> Rewrite.shift(formula, v -> origin[v])))
            .toList(),
        new Given(point));
  }

  /** The variables that are in some block, in ascending order. */
  public int[] covered() {
    return conditionals.stream()
        .flatMapToInt(c -> Arrays.stream(c.block()))
        .distinct()
        .sorted()
        .toArray();
  }
}
