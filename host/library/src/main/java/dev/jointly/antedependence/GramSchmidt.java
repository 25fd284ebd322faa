package dev.jointly.antedependence;

import dev.jointly.fit.Vectors;
import dev.jointly.kernels.DensePass;
import java.util.Arrays;

/** A QR factorisation that grows by a column at a time, and leaves out columns that add nothing. */
final class GramSchmidt {
  private final DensePass pass;
  private final int rows;
  private final double tolerance;
  private final double[] projection;
  private double[][] units = {};

  /** A column adds nothing if it keeps no more than {@code tolerance} of its length. */
  GramSchmidt(DensePass pass, int rows, double tolerance) {
    this.pass = pass;
    this.rows = rows;
    this.tolerance = tolerance;
    projection = new double[rows];
  }

  /** The orthonormal columns so far. */
  double[][] units() {
    return units;
  }

  /**
   * Takes over a column, and returns its coordinates along the units. The last of them is along a
   * new unit if the column adds one.
   */
  double[] add(double[] column) {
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
  double[] remove(double[] column) {
    double[] coordinates = new double[units.length];
    // The second round removes what rounding left of the first.
    for (int round = 0; round < 2 && units.length > 0; round++) {
      double[] overlaps = new double[units.length];
      pass.addDots(units, rows, column, overlaps);
      pass.times(units, rows, overlaps, projection);
      for (int r = 0; r < rows; r++) {
        column[r] -= projection[r];
      }
      Vectors.add(coordinates, 1, overlaps);
    }
    return coordinates;
  }

  private double length(double[] column) {
    double[] square = {0};
    pass.addDots(new double[][] {column}, rows, column, square);
    return Math.sqrt(square[0]);
  }
}
