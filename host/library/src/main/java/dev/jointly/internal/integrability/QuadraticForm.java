package dev.jointly.internal.integrability;

import dev.jointly.internal.numerics.Cholesky;
import java.util.Arrays;

/** A quadratic form −½·x′Ax under construction, which keeps its precision matrix A. */
final class QuadraticForm {
  private final int size;
  private int[] rows = new int[16];
  private int[] columns = new int[16];
  private double[] values = new double[16];
  private int count;

  QuadraticForm(int size) {
    this.size = size;
  }

  /** Adds coefficient · x_i · x_j. */
  void add(int i, int j, double coefficient) {
    if (count == values.length) {
      rows = Arrays.copyOf(rows, 2 * count);
      columns = Arrays.copyOf(columns, 2 * count);
      values = Arrays.copyOf(values, 2 * count);
    }
    rows[count] = i;
    columns[count] = j;
    values[count++] = i == j ? -2 * coefficient : -coefficient;
  }

  /**
   * Whether each diagonal entry of A clearly outweighs its row, which makes A positive definite.
   */
  boolean isDiagonallyDominant() {
    double[] margins = new double[size];
    for (int t = 0; t < count; t++) {
      if (rows[t] == columns[t]) {
        margins[rows[t]] += values[t] - 1e-12 * Math.abs(values[t]);
      } else {
        margins[rows[t]] -= Math.abs(values[t]);
        margins[columns[t]] -= Math.abs(values[t]);
      }
    }
    return Arrays.stream(margins).allMatch(left -> left > 0);
  }

  /** Adds to the diagonal what lets a positive semidefinite A be factored despite rounding. */
  void addJitter() {
    for (int t = 0; t < count; t++) {
      values[t] *= rows[t] == columns[t] ? 1 + 1e-12 : 1;
    }
  }

  /**
   * Whether A may be positive definite although x′Ax ≤ 0 as computed. That is feared where x′Ax is
   * 0 but for rounding, and x spans many orders of magnitude, as along an explosive autoregression.
   */
  boolean mayBeDefinite(double[] x) {
    double value = 0;
    double total = 0;
    double[] diagonalTerms = new double[size];
    for (int t = 0; t < count; t++) {
      double part = (rows[t] == columns[t] ? 1 : 2) * values[t] * x[rows[t]] * x[columns[t]];
      value += part;
      total += Math.abs(part);
      diagonalTerms[rows[t]] += rows[t] == columns[t] ? Math.abs(part) : 0;
    }
    double largest = Arrays.stream(diagonalTerms).max().orElse(0);
    boolean graded =
        Arrays.stream(diagonalTerms)
            .anyMatch(term -> term < 1e-12 * largest && term > 1e-20 * largest);
    return value > -GrowthRate.ROUNDING * total && graded;
  }

  Cholesky factor() {
    return Cholesky.of(size, rows, columns, Arrays.copyOf(values, count));
  }
}
