package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.LeastSquares;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Finds weights for some classes such that their mixture has the stated distribution under some
 * conditions. With m the mixture's mass and g the stated probability, m(cell) −
 * g(cell)·m(condition) = 0 is linear in the weights. The linear program's solution is refined, and
 * then tested on the log scale.
 */
final class MixtureWeights {
  private static final double[] NEGLIGIBLE = {1e-11, 0};
  private static final int REFINEMENTS = 8;
  private static final double ROW_SCALE = 1e4;
  private static final int MAX_COST = 1 << 20;

  /**
   * A cell of positive probability.
   *
   * @param masses each class's share of its own mass that lies in the cell
   * @param roundingBound how far rounding can move the log of the mass against the probability
   */
  record Cell(int state, double probability, double roundingBound, double[] masses) {}

  /** One condition of one conditional. */
  record Condition(ConditionalLayout layout, List<Cell> cells) {}

  /**
   * The condition under which some weights fit worst, and the largest error of a log odds there.
   */
  record Fit(double[] weights, Condition worst, double gap) {}

  /** The best weights found, and whether others fit too. */
  record Solution(Fit fit, boolean many) {}

  private final List<Condition> conditions;
  private final int classCount;
  private double[][] equations;

  /** How far the solver last stayed from meeting the equations. */
  private double residual;

  MixtureWeights(List<Condition> conditions, int classCount) {
    this.conditions = conditions;
    this.classCount = classCount;
    equations = LeastSquares.triangularFactor(rows(_ -> 0, 1).toArray(double[][]::new));
  }

  /** Weights that fit within the tolerance if any do, and otherwise the nearest found. */
  Solution solve(double tolerance, ExactSimplex exact) {
    Fit fit;
    boolean refuted = false;
    try {
      fit = solveInFloatingPoint(tolerance);
      if (fit.gap() > tolerance && residual < 100 * Simplex.RESOLUTION) {
        // Classes may differ by less than the solver sees, and yet by more than the tolerance.
        equations = rescaled(equations);
        fit = better(fit, solveInFloatingPoint(tolerance));
        residual = 0;
      }
      if (fit.gap() <= tolerance) {
        return new Solution(fit, hasOtherSolutions(fit.weights()));
      }
      refuted = Simplex.provesInfeasible(equations, classCount);
      // Weights within the tolerance miss each cell's equation by about that much at most.
      if (refuted && residual > 2 * Math.expm1(tolerance) * cellPairs()) {
        return new Solution(fit, false);
      }
    } catch (NoAnswerException solverGaveUp) {
      fit = evaluate(DoubleStream.generate(() -> 1.0 / classCount).limit(classCount).toArray());
    }
    Optional<Solution> solution = solveExactly(tolerance, exact, fit);
    if (solution.isEmpty() && !refuted) {
      throw new NoAnswerException(
          "the partial conditionals need a linear program in exact arithmetic, which is past the"
              + " limit"
              + (fit.gap() < 1
                  ? "; the nearest joint found misses a log odds by %s, which a larger --tolerance would accept"
                      .formatted(Words.number(fit.gap()))
                  : ""));
    }
    return solution.orElse(new Solution(fit, false));
  }

  /**
   * Maximises and minimises a random linear function over all weights that fit within the
   * tolerance.
   */
  private Optional<Solution> solveExactly(double tolerance, ExactSimplex exact, Fit nearest) {
    if ((cellPairs() + classCount) * classCount > ExactSimplex.MAX_ENTRIES) {
      return Optional.empty();
    }
    int[] costs = new SplittableRandom(1).ints(classCount, 1, MAX_COST).toArray();
    int[] opposite = Arrays.stream(costs).map(cost -> MAX_COST - cost).toArray();
    return exact
        .maxima(oddsRows(tolerance - MarginalRatios.SUMMATION_ERROR / 2), costs, opposite)
        .map(ends ->
            Arrays.stream(ends.getFirst()).sum() == 0
                ? new Solution(nearest, false)
                : between(ends.getFirst(), ends.getLast(), tolerance));
  }

  private Solution between(double[] a, double[] b, double tolerance) {
    double[] middle = new double[classCount];
    Arrays.setAll(middle, k -> (a[k] + b[k]) / 2);
    // A weight that is 0 at one end may owe the rest to the tolerance alone.
    double[] common = new double[classCount];
    Arrays.setAll(common, k -> a[k] > 0 && b[k] > 0 ? middle[k] : 0);
    Fit sparse = refine(evaluate(common));
    double distance =
        IntStream.range(0, classCount).mapToDouble(k -> Math.abs(a[k] - b[k])).max().orElse(0);
    return new Solution(
        sparse.gap() <= tolerance && Arrays.stream(common).sum() > 0.5
            ? sparse
            : refine(evaluate(middle)),
        isResolvable(tolerance) ? hasOtherSolutions(a) : distance > Math.sqrt(tolerance));
  }

  /** Rows that are at most 0 where no log odds between two cells is out by more than the slack. */
  private List<double[]> oddsRows(double slack) {
    List<double[]> rows = new ArrayList<>();
    double factor = Math.exp(-slack);
    for (Condition condition : conditions) {
      for (Cell a : condition.cells()) {
        for (Cell b : condition.cells()) {
          if (a.state() != b.state()) {
            double[] row = new double[classCount];
            Arrays.setAll(
                row,
                k -> factor * a.masses()[k] / a.probability() - b.masses()[k] / b.probability());
            rows.add(row);
          }
        }
      }
    }
    return rows;
  }

  /** Whether the floating-point solver can see a band as narrow as this. */
  private static boolean isResolvable(double tolerance) {
    return tolerance > 10 * Simplex.RESOLUTION;
  }

  private double cellPairs() {
    return conditions.stream()
        .mapToDouble(condition -> condition.cells().size())
        .map(n -> n * (n - 1))
        .sum();
  }

  private static Fit better(Fit a, Fit b) {
    return b.gap() < a.gap() ? b : a;
  }

  private Fit solveInFloatingPoint(double tolerance) {
    double[] vertex = Simplex.minimiseL1Residual(equations, classCount);
    Fit best = evaluate(vertex);
    for (double negligible : NEGLIGIBLE) {
      Fit fit = refine(evaluate(Arrays.stream(vertex).map(w -> w > negligible ? w : 0).toArray()));
      if (fit.gap() <= tolerance) {
        return fit;
      }
      best = better(best, fit);
    }
    if (isResolvable(tolerance)) {
      Fit banded =
          evaluate(withoutNegligible(Simplex.minimax(band(_ -> 0.499 * tolerance), classCount, 0)));
      best = better(best, banded);
    }
    residual = Arrays.stream(equations).mapToDouble(r -> Math.abs(Vectors.dot(r, vertex))).sum();
    return best;
  }

  /** Whether other weights fit as well as these. */
  private boolean hasOtherSolutions(double[] weights) {
    if (Arrays.stream(weights).allMatch(weight -> weight > 0)) {
      return false;
    }
    double[] other = Simplex.farthest(equations, weights);
    return IntStream.range(0, classCount).mapToDouble(k -> weights[k] > 0 ? 0 : other[k]).sum()
        > Simplex.RESOLUTION;
  }

  /** Whether some weights would fit if each cell moved as far as rounding allows. */
  boolean fitsWithinRounding(double tolerance) {
    if (conditions.stream()
        .flatMap(condition -> condition.cells().stream())
        .allMatch(c -> c.roundingBound() == 0)) {
      return false;
    }
    double[][] rows = rescaled(band(cell -> cell.roundingBound() + tolerance / 2));
    double[] weights = Simplex.minimax(rows, classCount, 0);
    return Arrays.stream(rows)
        .allMatch(row -> Vectors.dot(row, weights) < 100 * Simplex.RESOLUTION);
  }

  /** Rows that are at most 0 where each cell's log share is within its slack of the stated one. */
  private double[][] band(ToDoubleFunction<Cell> slack) {
    List<double[]> rows = rows(slack, 1);
    rows.addAll(rows(slack, -1));
    return rows.toArray(double[][]::new);
  }

  private List<double[]> rows(ToDoubleFunction<Cell> slack, int sign) {
    List<double[]> rows = new ArrayList<>();
    for (Condition condition : conditions) {
      double[] totals = totals(condition);
      for (Cell cell : condition.cells()) {
        double proportion =
            Math.min(1, cell.probability() * Math.exp(sign * slack.applyAsDouble(cell)));
        double scale = Double.MIN_NORMAL;
        for (int k = 0; k < classCount; k++) {
          scale = Math.max(scale, Math.max(cell.masses()[k], proportion * totals[k]));
        }
        double factor = sign / scale;
        double[] row = new double[classCount];
        Arrays.setAll(row, k -> factor * (cell.masses()[k] - proportion * totals[k]));
        rows.add(row);
      }
    }
    return rows;
  }

  private double[] totals(Condition condition) {
    double[] totals = new double[classCount];
    for (Cell cell : condition.cells()) {
      Arrays.setAll(totals, k -> totals[k] + cell.masses()[k]);
    }
    return totals;
  }

  private Fit evaluate(double[] weights) {
    Fit worst = new Fit(weights, conditions.getFirst(), 0);
    for (Condition condition : conditions) {
      double low = Double.POSITIVE_INFINITY;
      double high = 0;
      for (Cell cell : condition.cells()) {
        double ratio = Vectors.dot(cell.masses(), weights) / cell.probability();
        low = Math.min(low, ratio);
        high = Math.max(high, ratio);
      }
      double gap = high == 0 ? 0 : Math.log(high / low);
      worst = gap > worst.gap() ? new Fit(weights, condition, gap) : worst;
    }
    return worst;
  }

  /** Gauss–Newton on relative errors, so that small weights get as many digits as large ones. */
  private Fit refine(Fit start) {
    Fit best = start;
    for (int i = 0; i < REFINEMENTS && best.gap() > MarginalRatios.SUMMATION_ERROR / 10; i++) {
      Fit next = evaluate(gaussNewtonStep(best.weights()));
      if (next.gap() >= best.gap()) {
        break;
      }
      best = next;
    }
    return best;
  }

  private double[] gaussNewtonStep(double[] weights) {
    int[] used = IntStream.range(0, classCount).filter(k -> weights[k] > 0).toArray();
    List<double[]> rows = new ArrayList<>();
    for (Condition condition : conditions) {
      double[] totals = totals(condition);
      double total = Vectors.dot(totals, weights);
      for (Cell cell : total > 0 ? condition.cells() : List.<Cell>of()) {
        rows.add(
            Arrays.stream(used)
                .mapToDouble(
                    k -> weights[k] * (cell.masses()[k] / cell.probability() - totals[k]) / total)
                .toArray());
      }
    }
    double[] targets = new double[rows.size() + 1 + used.length];
    Arrays.setAll(targets, r -> r < rows.size() ? -Arrays.stream(rows.get(r)).sum() : 0);
    rows.add(Arrays.stream(used).mapToDouble(k -> weights[k]).toArray());
    for (int i = 0; i < used.length; i++) {
      // A small ridge keeps the columns independent.
      rows.add(new double[used.length]);
      rows.getLast()[i] = Simplex.RESOLUTION;
    }
    double[] changes = LeastSquares.solve(rows.toArray(double[][]::new), targets);
    double[] moved = new double[classCount];
    for (int i = 0; i < used.length; i++) {
      moved[used[i]] =
          changes[i] < Simplex.RESOLUTION - 1 ? 0 : weights[used[i]] * (1 + changes[i]);
    }
    return Arrays.stream(moved).sum() > 0.5 ? moved : weights;
  }

  private static double[][] rescaled(double[][] rows) {
    return Arrays.stream(rows)
        .map(row -> Arrays.stream(row).map(x -> x * ROW_SCALE).toArray())
        .toArray(double[][]::new);
  }

  private static double[] withoutNegligible(double[] weights) {
    return Arrays.stream(weights).map(w -> w > NEGLIGIBLE[0] ? w : 0).toArray();
  }
}
