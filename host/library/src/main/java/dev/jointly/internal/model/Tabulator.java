package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.text.Words;

/** Evaluates parts of formulas over their own variables, within a budget of cells. */
public final class Tabulator {
  /** The most cells of one part of a formula that does not separate into a sum. */
  public static final int MAX_CELLS = 1 << 22;

  /** The most cells of all such parts together. */
  public static final int MAX_CELLS_IN_ALL = 1 << 26;

  /** The largest log weight or coefficient. Sums of many of them stay far from overflow. */
  public static final double LARGEST = 1e100;

  /** A generous bound on the relative error of evaluating a formula. */
  public static final double ROUNDING = 16 * Math.ulp(1.0);

  private final Variables variables;
  private final Given given;
  private final double[] point;
  private final int[] state;
  private double cellsUsed;

  /** A tabulator that holds some variables at given values. */
  public Tabulator(Variables variables, Given given) {
    this.variables = variables;
    this.given = given;
    this.point = given.point().clone();
    this.state = new int[point.length];
    for (int v : given.free()) {
      point[v] = 0;
    }
  }

  /** The table of a log weight; {@code origin} names its conditional in a failure. */
  public LogKernelTable tabulate(Expression expression, String origin) {
    int[] levels = variables.levels();
    int[] scope = Tables.varying(given.free(expression.variables()), levels);
    reserve(scope, origin);
    Factor table = Tables.zeros(scope, levels);
    double[] errors = new double[table.logValues().length];
    for (int cell = 0; cell < errors.length; cell++) {
      Tables.locate(cell, scope, levels, state);
      for (int v : scope) {
        point[v] = state[v];
      }
      double value = expression.at(point);
      if (Math.abs(value) <= LARGEST) {
        errors[cell] = ROUNDING * expression.magnitude(point);
      } else if (value != Double.NEGATIVE_INFINITY) {
        throw new BadInputException(
            "%s is %s at %s"
                .formatted(
                    origin, fault(value), variables.describe(expression.variables(), point)));
      }
      table.logValues()[cell] = value;
    }
    return LogKernelTable.of(table, errors, 0);
  }

  private static String fault(double value) {
    if (Double.isNaN(value)) {
      return "not a number (NaN)";
    }
    return Double.isInfinite(value) ? "infinite" : "beyond the limit of 1e100 on the log scale";
  }

  private void reserve(int[] scope, String origin) {
    double cells = Tables.cells(scope, variables.levels());
    if (cells > MAX_CELLS || cellsUsed + cells > MAX_CELLS_IN_ALL) {
      throw new NoAnswerException(
          ("%s has a part that does not separate into a sum, over %s with %s states. The limits"
                  + " are %s states for one part and %s for all. Write it as a logit or a"
                  + " log_density that is a sum of small terms")
              .formatted(
                  origin,
                  Words.count(scope.length, "variable"),
                  Words.number(cells),
                  MAX_CELLS,
                  MAX_CELLS_IN_ALL));
    }
    cellsUsed += cells;
  }
}
