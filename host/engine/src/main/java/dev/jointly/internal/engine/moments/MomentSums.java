package dev.jointly.internal.engine.moments;

import java.util.Arrays;

/**
 * Sums the moments of binary variables, up to the fourth order, over the states of some sliced
 * variables. A monomial is a bit mask, and lists of them are ordered by degree and then by value.
 */
final class MomentSums {
  static final int MAX_DEGREE = 4;

  /**
   * The sums are rescaled when a slice outweighs their unit by more than this, on the log scale.
   */
  private static final double HEADROOM = 100;

  /** How many monomials of each degree, by the number of variables. */
  private static final int[][] BINOMIALS = new int[Long.SIZE][MAX_DEGREE + 1];

  static {
    for (int n = 0; n < BINOMIALS.length; n++) {
      BINOMIALS[n][0] = 1;
      for (int k = 1; n > 0 && k <= MAX_DEGREE; k++) {
        BINOMIALS[n][k] = BINOMIALS[n - 1][k] + BINOMIALS[n - 1][k - 1];
      }
    }
  }

  private final long sliced;
  private final long inner;
  private final long[] outerMonomials;
  private final long[] innerMonomials;

  /** By monomial in the sliced variables, and then in the inner ones. */
  private final double[][] sums;

  private double logUnit = Double.NEGATIVE_INFINITY;

  /** Each slice is to give the moments of the inner variables up to a degree. */
  MomentSums(long sliced, long inner, int degree) {
    this.sliced = sliced;
    this.inner = inner;
    outerMonomials = monomials(Long.bitCount(sliced), MAX_DEGREE);
    innerMonomials = monomials(Long.bitCount(inner), degree);
    sums = new double[outerMonomials.length][];
    for (int m = 0; m < sums.length; m++) {
      int rest = Math.min(degree, MAX_DEGREE - Long.bitCount(outerMonomials[m]));
      sums[m] = new double[count(Long.bitCount(inner), rest)];
    }
  }

  /** How many monomials there are up to a degree. */
  static int count(int variables, int degree) {
    int count = 0;
    for (int k = 0; k <= degree; k++) {
      count += BINOMIALS[variables][k];
    }
    return count;
  }

  /** A monomial's place in the list, by the combinatorial number system. */
  static int rank(int variables, long monomial) {
    int rank = count(variables, Long.bitCount(monomial) - 1);
    for (int k = 1; monomial != 0; monomial &= monomial - 1, k++) {
      rank += BINOMIALS[Long.numberOfTrailingZeros(monomial)][k];
    }
    return rank;
  }

  /** Gosper's step gives the next mask with as many bits. */
  private static long[] monomials(int variables, int degree) {
    long[] masks = new long[count(variables, degree)];
    for (int k = 1, next = 1; k <= degree; k++) {
      for (long mask = (1L << k) - 1; mask < 1L << variables; ) {
        masks[next++] = mask;
        long ripple = mask + Long.lowestOneBit(mask);
        mask = ripple | (mask ^ ripple) >> (2 + Long.numberOfTrailingZeros(mask));
      }
    }
    return masks;
  }

  /** The inner monomials, over those variables' own numbers. */
  long[] innerMonomials() {
    return innerMonomials;
  }

  /** Adds a slice, whose sum of each inner monomial is {@code exp(logScale)} times that given. */
  void add(long state, double logScale, double[] moments) {
    double logMass = logScale + StrictMath.log(moments[0]);
    if (logMass > logUnit + HEADROOM) {
      double shrink = StrictMath.exp(logUnit - logMass);
      for (double[] row : sums) {
        Arrays.setAll(row, m -> shrink * row[m]);
      }
      logUnit = logMass;
    }
    double weight = StrictMath.exp(logMass - logUnit);
    double[] weighted = new double[moments.length];
    for (int m = 0; m < weighted.length; m++) {
      weighted[m] = moments[m] / moments[0] * weight;
    }
    for (int outer = 0; outer < sums.length; outer++) {
      if ((outerMonomials[outer] & ~state) == 0) {
        double[] row = sums[outer];
        for (int m = 0; m < row.length; m++) {
          row[m] += weighted[m];
        }
      }
    }
  }

  /** Writes the means of the monomials that it has into the list for all the variables. */
  void store(int variables, double[] means) {
    for (int outer = 0; outer < sums.length; outer++) {
      long fixed = Long.expand(outerMonomials[outer], sliced);
      for (int m = 0; m < sums[outer].length; m++) {
        long monomial = fixed | Long.expand(innerMonomials[m], inner);
        means[rank(variables, monomial)] = sums[outer][m] / sums[0][0];
      }
    }
  }
}
