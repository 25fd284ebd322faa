package dev.jointly.internal.numerics;

import dev.jointly.kernels.DensePass;
import java.util.Arrays;

/**
 * A QR factorisation by classical Gram–Schmidt with reorthogonalisation. It grows by a column at a
 * time, and leaves out columns that depend on the earlier ones.
 */
public final class GramSchmidt {
  private final DensePass pass;
  private final int rows;
  private final double tolerance;
  private final double[] projection;
  private double[][] q = {};

  /** A column is dependent if its residual has no more than {@code tolerance} of its norm. */
  public GramSchmidt(DensePass pass, int rows, double tolerance) {
    this.pass = pass;
    this.rows = rows;
    this.tolerance = tolerance;
    projection = new double[rows];
  }

  /** The columns of Q so far. */
  public double[][] units() {
    return q;
  }

  /**
   * Takes over a column, and returns its column of R. That has one more entry if the rank has
   * grown.
   */
  public double[] add(double[] column) {
    double originalNorm = norm(column);
    double[] coordinates = remove(column);
    double residualNorm = norm(column);
    if (residualNorm <= tolerance * originalNorm) {
      return coordinates;
    }
    for (int r = 0; r < rows; r++) {
      column[r] /= residualNorm;
    }
    q = Arrays.copyOf(q, q.length + 1);
    q[q.length - 1] = column;
    coordinates = Arrays.copyOf(coordinates, q.length);
    coordinates[q.length - 1] = residualNorm;
    return coordinates;
  }

  /** Replaces a column by its residual from Q, and returns Q′ times the old column. */
  public double[] remove(double[] column) {
    double[] coordinates = new double[q.length];
    double originalNorm = norm(column);
    project(column, coordinates);
    if (Math.sqrt(2) * norm(column) < originalNorm) {
      // Much has cancelled, so what is left is not yet orthogonal. Twice is enough.
      project(column, coordinates);
    }
    return coordinates;
  }

  private void project(double[] column, double[] coordinates) {
    if (q.length == 0) {
      return;
    }
    double[] coefficients = new double[q.length];
    pass.addDots(q, rows, column, coefficients);
    pass.times(q, rows, coefficients, projection);
    for (int r = 0; r < rows; r++) {
      column[r] -= projection[r];
    }
    Arrays.setAll(coordinates, c -> coordinates[c] + coefficients[c]);
  }

  private double norm(double[] column) {
    double[] square = {0};
    pass.addDots(new double[][] {column}, rows, column, square);
    return Math.sqrt(square[0]);
  }
}
