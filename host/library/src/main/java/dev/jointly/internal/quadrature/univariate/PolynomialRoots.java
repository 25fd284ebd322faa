package dev.jointly.internal.quadrature.univariate;

import java.util.Arrays;

/** Where a polynomial changes sign. Coefficients run from the power 0 up. */
final class PolynomialRoots {
  private PolynomialRoots() {}

  static double[] derivative(double[] powers) {
    double[] slopes = new double[Math.max(powers.length - 1, 0)];
    Arrays.setAll(slopes, k -> (k + 1) * powers[k + 1]);
    return slopes;
  }

  /** The roots in ascending order. Each lies between two neighbouring roots of the derivative. */
  static double[] of(double[] powers) {
    int degree = powers.length - 1;
    if (degree < 1) {
      return new double[0];
    }
    if (powers[degree] == 0) {
      return of(Arrays.copyOf(powers, degree));
    }
    if (degree == 1) {
      return new double[] {-powers[0] / powers[1]};
    }
    // Fujiwara's bound, rounded up to a power of two.
    int exponent = -500;
    for (int k = 0; k < degree; k++) {
      int gap = Math.getExponent(powers[k]) - Math.getExponent(powers[degree]) + 1;
      exponent = Math.max(exponent, Math.ceilDiv(gap, degree - k));
    }
    double bound = Math.scalb(2.0, exponent);
    double[] slopes = derivative(powers);
    double[] turns = of(slopes);
    double[] roots = new double[degree];
    int count = 0;
    for (int i = 0; i <= turns.length; i++) {
      double from = i == 0 ? -bound : turns[i - 1];
      double to = i == turns.length ? bound : turns[i];
      boolean rising = value(powers, from) < 0;
      if (rising != (value(powers, to) < 0)) {
        roots[count++] = between(powers, slopes, from, to, rising);
      }
    }
    return Arrays.copyOf(roots, count);
  }

  /** Newton's method, kept inside the bracket by bisection. */
  private static double between(
      double[] powers, double[] slopes, double from, double to, boolean rising) {
    if (powers[0] == 0 && from <= 0 && to >= 0) {
      return 0;
    }
    double x = from < 0 && to > 0 ? 0 : from / 2 + to / 2;
    for (int step = 0; step < 2000; step++) {
      double close = 1e-14 * Math.abs(x);
      double value = value(powers, x);
      from = (value < 0) == rising ? x : from;
      to = (value < 0) == rising ? to : x;
      double next = x - value / value(slopes, x);
      if (value == 0 || Math.abs(next - x) <= close || to - from <= close) {
        break;
      }
      x = next > from && next < to ? next : from / 2 + to / 2;
    }
    return x;
  }

  private static double value(double[] powers, double x) {
    double sum = 0;
    for (int k = powers.length - 1; k >= 0; k--) {
      sum = sum * x + powers[k];
    }
    return sum;
  }
}
