package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.LeastSquares;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import org.ojalgo.optimisation.Optimisation;
import org.ojalgo.optimisation.linear.LinearSolver;

/** Linear programs over weights that are not negative and sum to 1, solved by ojAlgo. */
final class Simplex {
  /** The solver treats smaller residuals and weights as 0. */
  static final double RESOLUTION = 1e-8;

  private static final double ROUNDING = 1e-12;
  private static final int PIVOTS_PER_SIDE = 50;

  private Simplex() {}

  /** The vertex with the least Σ |rows·w|. */
  static double[] minimiseL1Residual(double[][] rows, int weights) {
    double[] costs = new double[weights + 2 * rows.length];
    Arrays.fill(costs, weights, costs.length, 1);
    LinearSolver.Builder program = start(costs, weights);
    for (int r = 0; r < rows.length; r++) {
      double[] row = Arrays.copyOf(rows[r], costs.length);
      row[weights + 2 * r] = 1;
      row[weights + 2 * r + 1] = -1;
      program.equality(0, row);
    }
    return solve(program, weights);
  }

  /** The vertex at which the largest entry of rows·w is least, or else below −{@code depth}. */
  static double[] minimax(double[][] rows, int weights, double depth) {
    double[] costs = new double[weights + 1];
    costs[weights] = 1;
    LinearSolver.Builder program = start(costs, weights);
    for (double[] given : rows) {
      double[] row = Arrays.copyOf(given, costs.length);
      row[weights] = -1;
      program.inequality(-depth, row);
    }
    return solve(program, weights);
  }

  /**
   * Whether no weights can make every row 0: the columns are independent, or there is a Farkas
   * certificate, a combination of the rows that is positive in each. The solver only proposes that,
   * so its errors cannot mislead.
   */
  static boolean provesInfeasible(double[][] rows, int weights) {
    double largest =
        Arrays.stream(rows).flatMapToDouble(Arrays::stream).map(Math::abs).max().orElse(0);
    if (LeastSquares.hasFullColumnRank(rows, ROUNDING * Math.max(1, largest))) {
      return true;
    }
    double[][] columns = new double[weights][2 * rows.length];
    for (int k = 0; k < weights; k++) {
      for (int r = 0; r < rows.length; r++) {
        columns[k][2 * r] = -rows[r][k];
        columns[k][2 * r + 1] = rows[r][k];
      }
    }
    double[] certificate = minimax(columns, 2 * rows.length, largest);
    return Arrays.stream(columns)
        .allMatch(column -> Vectors.dot(column, certificate) < -ROUNDING * largest);
  }

  /** Of the weights that give the rows the values that a vertex does, those farthest from it. */
  static double[] farthest(double[][] rows, double[] vertex) {
    LinearSolver.Builder program =
        start(Arrays.stream(vertex).map(w -> w > 0 ? 0 : -1).toArray(), vertex.length);
    for (double[] row : rows) {
      program.equality(Vectors.dot(row, vertex), row);
    }
    return solve(program, vertex.length);
  }

  private static LinearSolver.Builder start(double[] costs, int weights) {
    double[] ones = new double[costs.length];
    Arrays.fill(ones, 0, weights, 1);
    return LinearSolver.newBuilder(costs).lower(0.0).equality(1, ones);
  }

  private static double[] solve(LinearSolver.Builder program, int weights) {
    Optimisation.Options options = new Optimisation.Options();

    options.iterations_abort =
        PIVOTS_PER_SIDE * (program.countVariables() + program.countInequalityConstraints());
    Optimisation.Result result = program.build(options).solve();
    if (!result.getState().isOptimal()) {
      throw new NoAnswerException("the linear program for the partial conditionals did not solve");
    }
    double[] solution = new double[weights];
    Arrays.setAll(solution, k -> Math.max(0, result.doubleValue(k)));
    return solution;
  }
}
