package dev.jointly.internal.quadrature.univariate;

import java.util.Arrays;

/** Where a polynomial changes sign. Coefficients run from the power 0 up. */
final class PolynomialRoots {
  private PolynomialRoots() {}

  static double[] derivative(double[] coefficients) {
    double[] derivative = new double[Math.max(coefficients.length - 1, 0)];
    Arrays.setAll(derivative, k -> (k + 1) * coefficients[k + 1]);
    return derivative;
  }

  /** The roots in ascending order. Each lies between two neighbouring roots of the derivative. */
  static double[] of(double[] coefficients) {
    int degree = coefficients.length - 1;
    if (degree < 1) {
      return new double[0];
    }
    if (coefficients[degree] == 0) {
      return of(Arrays.copyOf(coefficients, degree));
    }
    if (degree == 1) {
      return new double[] {-coefficients[0] / coefficients[1]};
    }
    // Fujiwara's bound, rounded up to a power of two.
    int exponent = -500;
    for (int k = 0; k < degree; k++) {
      int gap = Math.getExponent(coefficients[k]) - Math.getExponent(coefficients[degree]) + 1;
      exponent = Math.max(exponent, Math.ceilDiv(gap, degree - k));
    }
    double bound = Math.scalb(2.0, exponent);
    double[] derivative = derivative(coefficients);
    double[] criticalPoints = of(derivative);
    double[] roots = new double[degree];
    int count = 0;
    for (int i = 0; i <= criticalPoints.length; i++) {
      double from = i == 0 ? -bound : criticalPoints[i - 1];
      double to = i == criticalPoints.length ? bound : criticalPoints[i];
      boolean rising = value(coefficients, from) < 0;
      if (rising != (value(coefficients, to) < 0)) {
        roots[count++] = safeguardedNewton(coefficients, derivative, from, to, rising);
      }
    }
    return Arrays.copyOf(roots, count);
  }

  /** Newton's method, kept inside the bracket by bisection. */
  private static double safeguardedNewton(
      double[] coefficients, double[] derivative, double from, double to, boolean rising) {
    if (coefficients[0] == 0 && from <= 0 && to >= 0) {
      return 0;
    }
    double x = from < 0 && to > 0 ? 0 : from / 2 + to / 2;
    for (int step = 0; step < 2000; step++) {
      double close = 1e-14 * Math.abs(x);
      double value = value(coefficients, x);
      from = (value < 0) == rising ? x : from;
      to = (value < 0) == rising ? to : x;
      double next = x - value / value(derivative, x);
      if (value == 0 || Math.abs(next - x) <= close || to - from <= close) {
        break;
      }
      x = next > from && next < to ? next : from / 2 + to / 2;
    }
    return x;
  }

  private static double value(double[] coefficients, double x) {
    double sum = 0;
    for (int k = coefficients.length - 1; k >= 0; k--) {
      sum = sum * x + coefficients[k];
    }
    return sum;
  }
}
