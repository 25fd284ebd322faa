package dev.jointly.internal.fit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.constraint.Substitutions;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The parameters that a family's constraints leave free, on scales with no bounds: a positive
 * parameter by its log. The others follow from them.
 */
final class FreeParameters {
  private final Variables variables;
  private final Substitutions solved;
  private final int[] all;
  private final int[] free;

  FreeParameters(Variables variables, List<String> constraints) {
    this.variables = variables;
    Algebra algebra = new Algebra(variables);
    List<Polynomial> equations = new ArrayList<>();
    for (String constraint : constraints) {
      String difference =
          "(" + constraint.replaceFirst(" = (?=([^`]*`[^`]*`)*[^`]*$)", ") - (") + ")";
      equations.add(algebra.expand(ExpressionParser.parse(difference, variables)));
    }
    solved = new Substitutions(algebra, equations, List.of(), Compatibility.DEFAULT_TOLERANCE);
    all =
        IntStream.range(0, variables.size())
            .filter(v -> variables.get(v).role() == Variable.Role.PARAMETER)
            .toArray();
    double[] generic = new SplittableRandom(0).doubles(variables.size(), 1, 2).toArray();
    double[] moved = generic.clone();
    solved.solveFrom(moved);
    free = IntStream.of(all).filter(v -> moved[v] == generic[v]).toArray();
    // A projection moves all of an equation's parameters, and so hides which of them are free.
    double[] again = point(coordinates(moved));
    if (!IntStream.of(all).allMatch(v -> Double.compare(again[v], moved[v]) == 0)) {
      throw new NoAnswerException(
          "the constraints cannot be solved for single parameters; write the family so that each"
              + " has a parameter that only one of its terms uses");
    }
  }

  /** Every parameter's index among the variables. */
  int[] all() {
    return all;
  }

  /** Those of the free ones. */
  int[] free() {
    return free;
  }

  boolean isPositive(int v) {
    return variables.get(v).domain().equals(Range.POSITIVE);
  }

  /** Every parameter's value, with NaN for the other variables. */
  double[] point(double[] coordinates) {
    double[] point = Given.none(variables).point().clone();
    IntStream.of(all).forEach(v -> point[v] = 1);
    for (int k = 0; k < free.length; k++) {
      point[free[k]] = isPositive(free[k]) ? Math.exp(coordinates[k]) : coordinates[k];
    }
    solved.solveFrom(point);
    return point;
  }

  double[] coordinates(double[] point) {
    return IntStream.of(free)
        .mapToDouble(v -> isPositive(v) ? Math.log(point[v]) : point[v])
        .toArray();
  }
}
