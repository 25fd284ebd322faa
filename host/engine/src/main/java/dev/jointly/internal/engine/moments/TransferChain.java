package dev.jointly.internal.engine.moments;

import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.plan.SweepColumn;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A binary pairwise graph as a Markov chain of stages, in which every statistic is a sum of
 * functions of one stage's state.
 *
 * <p>Even stages are the columns of a sweep. Odd stages hold a Fortuin–Kasteleyn bond b for each
 * link between two columns, by exp(Jxx′) = Σ_b (e^J − 1)^b·[b ≤ xx′]. Variables are recoded along
 * each track so that J ≥ 0. Passing from either kind of stage to the next is then a zeta transform,
 * which has no parameter, if a column's table has x = 1 first and a bond's has b = 0 first.
 */
final class TransferChain {
  /** A bond with no weight would have no derivative, and this coupling is lost in rounding. */
  private static final double MIN_COUPLING = 0x1p-60;

  /** A table of so many axes fills a cache line, so tables can be stacked with no padding. */
  private static final int MIN_AXES = 3;

  /** Relative to a term's square, the least variance that is well above the rounding errors. */
  private static final double MIN_VARIANCE = 1e-10;

  private final List<SweepColumn> columns;
  private final int[][] scopes;
  private final int axes;
  private final int[] axisOf;
  private final double[] logWeight;
  private final double[][] statistics;

  /** The columns' factors are the monomials. */
  TransferChain(
      Monomials monomials,
      List<SweepColumn> columns,
      double[] logValues,
      SufficientStatistics statistics) {
    this.columns = columns;
    scopes = monomials.scopes();
    axes = Math.max(MIN_AXES, columns.getFirst().heads().length);
    axisOf = new int[monomials.variables()];
    int[] origin = new int[axisOf.length];
    double[] plain = monomials.coefficients(logValues);
    for (SweepColumn column : columns) {
      int[] heads = column.heads();
      for (int axis = 0; axis < heads.length; axis++) {
        axisOf[heads[axis]] = axis;
      }
      for (int link : column.incoming()) {
        int later = heads[axisOf[scopes[link][0]]];
        int earlier = scopes[link][0] + scopes[link][1] - later;
        origin[later] = origin[earlier] ^ (plain[link] < 0 ? 1 : 0);
      }
    }
    logWeight = monomials.coefficients(logValues, origin);
    this.statistics = monomials.coefficients(statistics, origin);
  }

  int axes() {
    return axes;
  }

  int stages() {
    return 2 * columns.size() - 1;
  }

  int statistics() {
    return statistics.length;
  }

  /** Whether no statistic is so nearly constant that its variance has lost its digits. */
  boolean resolves(double[][] covariance) {
    for (int k = 0; k < statistics.length; k++) {
      for (double coefficient : statistics[k]) {
        if (coefficient != 0 && covariance[k][k] < MIN_VARIANCE * coefficient * coefficient) {
          return false;
        }
      }
    }
    return true;
  }

  static boolean isBonds(int stage) {
    return stage % 2 == 1;
  }

  /** The axes of the zeta transform that leads to a stage after the first. */
  long transformed(int stage) {
    return columns.get((stage - 1) / 2).mixed();
  }

  private int[] monomials(int stage) {
    SweepColumn column = columns.get(stage / 2);
    return isBonds(stage) ? column.outgoing() : column.factors();
  }

  /** The statistics that have a part in a stage. */
  int[] present(int stage) {
    int[] monomials = monomials(stage);
    return IntStream.range(0, statistics.length)
        .filter(k -> anyNonzero(statistics[k], monomials))
        .toArray();
  }

  private static boolean anyNonzero(double[] coefficients, int[] monomials) {
    for (int monomial : monomials) {
      if (coefficients[monomial] != 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the weights and the statistics read the same backwards, as on a homogeneous lattice.
   */
  boolean isPalindrome() {
    for (int near = 0, far = stages() - 1; near < far; near++, far--) {
      int[] here = present(near);
      boolean same =
          transformed(near + 1) == transformed(far)
              && Arrays.equals(here, present(far))
              && logWeight(near).sameAs(logWeight(far));
      for (int k : here) {
        same = same && score(near, k).sameAs(score(far, k));
      }
      if (!same) {
        return false;
      }
    }
    return stages() > 1;
  }

  QuadraticForm logWeight(int stage) {
    if (!isBonds(stage)) {
      return part(stage, logWeight);
    }
    QuadraticForm form = new QuadraticForm(axes);
    // A track that passes to an unrelated variable has a link with no coupling.
    for (long rest = transformed(stage); rest != 0; rest &= rest - 1) {
      int axis = Long.numberOfTrailingZeros(rest);
      form.set(axis, axis, StrictMath.log(MIN_COUPLING));
    }
    for (int link : monomials(stage)) {
      int axis = axisOf[scopes[link][0]];
      form.set(axis, axis, Math.max(logWeight[link], 0) - StrictMath.log(bondSlope(link)));
    }
    return form;
  }

  /** The derivative of a stage's log weight by a statistic's parameter. */
  QuadraticForm score(int stage, int statistic) {
    return part(stage, statistics[statistic]);
  }

  private QuadraticForm part(int stage, double[] coefficients) {
    QuadraticForm form = new QuadraticForm(axes);
    for (int monomial : monomials(stage)) {
      int[] scope = scopes[monomial];
      form.set(
          axisOf[scope[0]],
          axisOf[scope[scope.length - 1]],
          coefficients[monomial] * (isBonds(stage) ? bondSlope(monomial) : 1));
    }
    return form;
  }

  /**
   * The second derivative of a bond stage's weight by two parameters, over that weight. The product
   * of the two scores would have to be corrected on its diagonal, which cancels where J is small.
   */
  QuadraticForm secondDerivative(int stage, int k, int l) {
    QuadraticForm first = score(stage, k);
    QuadraticForm second = score(stage, l);
    QuadraticForm form = new QuadraticForm(axes);
    for (int i = 0; i < axes; i++) {
      for (int j = 0; j < i; j++) {
        form.set(i, j, first.get(i, i) * second.get(j, j) + first.get(j, j) * second.get(i, i));
      }
    }
    for (int link : monomials(stage)) {
      int axis = axisOf[scopes[link][0]];
      form.set(axis, axis, first.get(axis, axis) * statistics[l][link]);
    }
    return form;
  }

  /** d log(e^J − 1) / dJ. */
  private double bondSlope(int link) {
    return -1 / StrictMath.expm1(-Math.max(logWeight[link], MIN_COUPLING));
  }
}
