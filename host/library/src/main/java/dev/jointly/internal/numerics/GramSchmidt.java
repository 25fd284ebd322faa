package dev.jointly.internal.numerics;

import dev.jointly.kernels.DensePass;
import java.util.Arrays;

/** A QR factorisation that grows by a column at a time, and leaves out columns that add nothing. */
public final class GramSchmidt {
  private final DensePass pass;
  private final int rows;
  private final double tolerance;
  private final double[] projection;
  private double[][] units = {};

  /** A column adds nothing if it keeps no more than {@code tolerance} of its length. */
  public GramSchmidt(DensePass pass, int rows, double tolerance) {
    this.pass = pass;
    this.rows = rows;
    this.tolerance = tolerance;
    projection = new double[rows];
  }

  /** The orthonormal columns so far. */
  public double[][] units() {
    return units;
  }

  /**
   * Takes over a column, and returns its coordinates along the units. The last of them is along a
   * new unit if the column adds one.
   */
  public double[] add(double[] column) {
    double before = length(column);
    double[] coordinates = remove(column);
    double after = length(column);
    if (after <= tolerance * before) {
      return coordinates;
    }
    for (int r = 0; r < rows; r++) {
      column[r] /= after;
    }
    units = Arrays.copyOf(units, units.length + 1);
    units[units.length - 1] = column;
    coordinates = Arrays.copyOf(coordinates, units.length);
    coordinates[units.length - 1] = after;
    return coordinates;
  }

  /** Takes from a column its parts along the units, and returns their coordinates. */
  public double[] remove(double[] column) {
    double[] coordinates = new double[units.length];
    double before = length(column);
    project(column, coordinates);
    if (Math.sqrt(2) * length(column) < before) {
      // Much has cancelled, so what is left is not yet orthogonal. Twice is enough.
      project(column, coordinates);
    }
    return coordinates;
  }

  private void project(double[] column, double[] coordinates) {
    if (units.length == 0) {
      return;
    }
    double[] overlaps = new double[units.length];
    pass.addDots(units, rows, column, overlaps);
    pass.times(units, rows, overlaps, projection);
    for (int r = 0; r < rows; r++) {
      column[r] -= projection[r];
    }
    Arrays.setAll(coordinates, c -> coordinates[c] + overlaps[c]);
  }

  private double length(double[] column) {
    double[] square = {0};
    pass.addDots(new double[][] {column}, rows, column, square);
    return Math.sqrt(square[0]);
  }
}
