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
 * Finds weights for some groups such that their mixture has the stated distribution on some lines.
 * With m the mixture's mass and g the stated probability, m(cell) − g(cell)·m(line) = 0 is linear
 * in the weights. Weights that the solver finds are refined, and then tested on the log scale.
 */
final class MixtureWeights {
  private static final double[] NEGLIGIBLE = {1e-11, 0};
  private static final int REFINEMENTS = 8;
  private static final double MAGNIFICATION = 1e4;
  private static final int MAX_GAIN = 1 << 20;

  /**
   * A cell of positive probability.
   *
   * @param masses each group's share of its own mass that lies in the cell
   * @param reach how far rounding can move the log of the mass against the probability
   */
  record Cell(int state, double chance, double reach, double[] masses) {}

  /** One condition of one conditional. */
  record Line(Lines of, List<Cell> cells) {}

  /** The line on which some weights fit worst, and the largest error of a log odds there. */
  record Fit(double[] weights, Line worst, double gap) {}

  /** The best weights found, and whether others fit too. */
  record Solution(Fit fit, boolean many) {}

  private final List<Line> lines;
  private final int groups;
  private double[][] equations;

  /** How far the solver last stayed from meeting the equations. */
  private double residual;

  MixtureWeights(List<Line> lines, int groups) {
    this.lines = lines;
    this.groups = groups;
    equations = LeastSquares.triangularFactor(rows(_ -> 0, 1).toArray(double[][]::new));
  }

  /** Weights that fit within the tolerance if any do, and otherwise the nearest found. */
  Solution solve(double tolerance, ExactSimplex exact) {
    Fit fit;
    boolean refuted = false;
    try {
      fit = attempt(tolerance);
      if (fit.gap() > tolerance && residual < 100 * Simplex.RESOLUTION) {
        // Groups may differ by less than the solver sees, and yet by more than the tolerance.
        equations = magnified(equations);
        fit = nearer(fit, attempt(tolerance));
        residual = 0;
      }
      if (fit.gap() <= tolerance) {
        return new Solution(fit, hasOthers(fit.weights()));
      }
      refuted = Simplex.refutes(equations, groups);
      // Weights within the tolerance miss each cell's equation by about that much at most.
      if (refuted && residual > 2 * Math.expm1(tolerance) * cellPairs()) {
        return new Solution(fit, false);
      }
    } catch (NoAnswerException solverGaveUp) {
      fit = measure(DoubleStream.generate(() -> 1.0 / groups).limit(groups).toArray());
    }
    Optional<Solution> solution = exactly(tolerance, exact, fit);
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

  /** Finds the two ends, in a random direction, of all weights that fit within the tolerance. */
  private Optional<Solution> exactly(double tolerance, ExactSimplex exact, Fit nearest) {
    if ((cellPairs() + groups) * groups > ExactSimplex.MAX_ENTRIES) {
      return Optional.empty();
    }
    int[] gains = new SplittableRandom(1).ints(groups, 1, MAX_GAIN).toArray();
    int[] opposite = Arrays.stream(gains).map(gain -> MAX_GAIN - gain).toArray();
    return exact
        .maxima(oddsRows(tolerance - MarginRatios.SUM_NOISE / 2), gains, opposite)
        .map(ends ->
            Arrays.stream(ends.getFirst()).sum() == 0
                ? new Solution(nearest, false)
                : between(ends.getFirst(), ends.getLast(), tolerance));
  }

  private Solution between(double[] a, double[] b, double tolerance) {
    double[] middle = new double[groups];
    Arrays.setAll(middle, k -> (a[k] + b[k]) / 2);
    // A weight that is 0 at one end may owe the rest to the tolerance alone.
    double[] common = new double[groups];
    Arrays.setAll(common, k -> a[k] > 0 && b[k] > 0 ? middle[k] : 0);
    Fit sparse = refine(measure(common));
    double apart =
        IntStream.range(0, groups).mapToDouble(k -> Math.abs(a[k] - b[k])).max().orElse(0);
    return new Solution(
        sparse.gap() <= tolerance && Arrays.stream(common).sum() > 0.5
            ? sparse
            : refine(measure(middle)),
        isCoarse(tolerance) ? hasOthers(a) : apart > Math.sqrt(tolerance));
  }

  /** Rows that are at most 0 where no log odds between two cells is out by more than the slack. */
  private List<double[]> oddsRows(double slack) {
    List<double[]> rows = new ArrayList<>();
    double factor = Math.exp(-slack);
    for (Line line : lines) {
      for (Cell a : line.cells()) {
        for (Cell b : line.cells()) {
          if (a.state() != b.state()) {
            double[] row = new double[groups];
            Arrays.setAll(
                row, k -> factor * a.masses()[k] / a.chance() - b.masses()[k] / b.chance());
            rows.add(row);
          }
        }
      }
    }
    return rows;
  }

  /** Whether the floating-point solver can see a band as narrow as this. */
  private static boolean isCoarse(double tolerance) {
    return tolerance > 10 * Simplex.RESOLUTION;
  }

  private double cellPairs() {
    return lines.stream().mapToDouble(line -> line.cells().size()).map(n -> n * (n - 1)).sum();
  }

  private static Fit nearer(Fit a, Fit b) {
    return b.gap() < a.gap() ? b : a;
  }

  private Fit attempt(double tolerance) {
    double[] vertex = Simplex.nearestZero(equations, groups);
    Fit best = measure(vertex);
    for (double negligible : NEGLIGIBLE) {
      Fit fit = refine(measure(Arrays.stream(vertex).map(w -> w > negligible ? w : 0).toArray()));
      if (fit.gap() <= tolerance) {
        return fit;
      }
      best = nearer(best, fit);
    }
    if (isCoarse(tolerance)) {
      Fit banded = measure(cleaned(Simplex.lowest(band(_ -> 0.499 * tolerance), groups, 0)));
      best = nearer(best, banded);
    }
    residual = Arrays.stream(equations).mapToDouble(r -> Math.abs(Vectors.dot(r, vertex))).sum();
    return best;
  }

  /** Whether other weights fit as well as these. */
  private boolean hasOthers(double[] weights) {
    if (Arrays.stream(weights).allMatch(weight -> weight > 0)) {
      return false;
    }
    double[] other = Simplex.farthest(equations, weights);
    return IntStream.range(0, groups).mapToDouble(k -> weights[k] > 0 ? 0 : other[k]).sum()
        > Simplex.RESOLUTION;
  }

  /** Whether some weights would fit if each cell moved as far as rounding allows. */
  boolean fitsWithinRounding(double tolerance) {
    if (lines.stream().flatMap(line -> line.cells().stream()).allMatch(c -> c.reach() == 0)) {
      return false;
    }
    double[][] rows = magnified(band(cell -> cell.reach() + tolerance / 2));
    double[] weights = Simplex.lowest(rows, groups, 0);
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
    for (Line line : lines) {
      double[] totals = totals(line);
      for (Cell cell : line.cells()) {
        double share = Math.min(1, cell.chance() * Math.exp(sign * slack.applyAsDouble(cell)));
        double scale = Double.MIN_NORMAL;
        for (int k = 0; k < groups; k++) {
          scale = Math.max(scale, Math.max(cell.masses()[k], share * totals[k]));
        }
        double factor = sign / scale;
        double[] row = new double[groups];
        Arrays.setAll(row, k -> factor * (cell.masses()[k] - share * totals[k]));
        rows.add(row);
      }
    }
    return rows;
  }

  private double[] totals(Line line) {
    double[] totals = new double[groups];
    for (Cell cell : line.cells()) {
      Arrays.setAll(totals, k -> totals[k] + cell.masses()[k]);
    }
    return totals;
  }

  private Fit measure(double[] weights) {
    Fit worst = new Fit(weights, lines.getFirst(), 0);
    for (Line line : lines) {
      double low = Double.POSITIVE_INFINITY;
      double high = 0;
      for (Cell cell : line.cells()) {
        double ratio = Vectors.dot(cell.masses(), weights) / cell.chance();
        low = Math.min(low, ratio);
        high = Math.max(high, ratio);
      }
      double gap = high == 0 ? 0 : Math.log(high / low);
      worst = gap > worst.gap() ? new Fit(weights, line, gap) : worst;
    }
    return worst;
  }

  /** Gauss–Newton on relative errors, so that small weights get as many digits as large ones. */
  private Fit refine(Fit start) {
    Fit best = start;
    for (int i = 0; i < REFINEMENTS && best.gap() > MarginRatios.SUM_NOISE / 10; i++) {
      Fit next = measure(step(best.weights()));
      if (next.gap() >= best.gap()) {
        break;
      }
      best = next;
    }
    return best;
  }

  private double[] step(double[] weights) {
    int[] used = IntStream.range(0, groups).filter(k -> weights[k] > 0).toArray();
    List<double[]> rows = new ArrayList<>();
    for (Line line : lines) {
      double[] totals = totals(line);
      double total = Vectors.dot(totals, weights);
      for (Cell cell : total > 0 ? line.cells() : List.<Cell>of()) {
        rows.add(
            Arrays.stream(used)
                .mapToDouble(
                    k -> weights[k] * (cell.masses()[k] / cell.chance() - totals[k]) / total)
                .toArray());
      }
    }
    double[] targets = new double[rows.size() + 1 + used.length];
    Arrays.setAll(targets, r -> r < rows.size() ? -Arrays.stream(rows.get(r)).sum() : 0);
    rows.add(Arrays.stream(used).mapToDouble(k -> weights[k]).toArray());
    for (int i = 0; i < used.length; i++) {
      // A faint ridge keeps the columns independent.
      rows.add(new double[used.length]);
      rows.getLast()[i] = Simplex.RESOLUTION;
    }
    double[] changes = LeastSquares.solve(rows.toArray(double[][]::new), targets);
    double[] moved = new double[groups];
    for (int i = 0; i < used.length; i++) {
      moved[used[i]] =
          changes[i] < Simplex.RESOLUTION - 1 ? 0 : weights[used[i]] * (1 + changes[i]);
    }
    return Arrays.stream(moved).sum() > 0.5 ? moved : weights;
  }

  private static double[][] magnified(double[][] rows) {
    return Arrays.stream(rows)
        .map(row -> Arrays.stream(row).map(x -> x * MAGNIFICATION).toArray())
        .toArray(double[][]::new);
  }

  private static double[] cleaned(double[] weights) {
    return Arrays.stream(weights).map(w -> w > NEGLIGIBLE[0] ? w : 0).toArray();
  }
}
