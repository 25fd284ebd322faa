package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixSparseCSC;

/** A symmetric matrix as a list of entries, which add up. An entry stands for its mirror too. */
record Triplets(int size, int[] rows, int[] columns, double[] values) {
  double[] diagonal() {
    double[] diagonal = new double[size];
    for (int t = 0; t < values.length; t++) {
      if (rows[t] == columns[t]) {
        diagonal[rows[t]] += values[t];
      }
    }
    return diagonal;
  }

  /** The lower triangle, as dense rows. */
  double[][] lowerRows() {
    double[][] lower = new double[size][];
    Arrays.setAll(lower, row -> new double[row + 1]);
    for (int t = 0; t < values.length; t++) {
      lower[Math.max(rows[t], columns[t])][Math.min(rows[t], columns[t])] += values[t];
    }
    return lower;
  }

  /** The upper triangle. */
  DMatrixSparseCSC upper() {
    double[] ones = new double[size];
    Arrays.fill(ones, 1);
    return upper(IntStream.range(0, size).toArray(), ones);
  }

  /** The upper triangle, with each row and column moved to its place and multiplied by a scale. */
  DMatrixSparseCSC upper(int[] places, double[] scales) {
    int[] starts = new int[size + 1];
    for (int t = 0; t < values.length; t++) {
      starts[Math.max(places[rows[t]], places[columns[t]])]++;
    }
    for (int column = 0; column < size; column++) {
      starts[column + 1] += starts[column];
    }
    int[] sorted = new int[values.length];
    for (int t = values.length - 1; t >= 0; t--) {
      sorted[--starts[Math.max(places[rows[t]], places[columns[t]])]] = t;
    }
    DMatrixSparseCSC upper = new DMatrixSparseCSC(size, size, values.length);
    int[] slots = new int[size];
    Arrays.fill(slots, -1);
    for (int column = 0; column < size; column++) {
      for (int p = starts[column]; p < starts[column + 1]; p++) {
        int t = sorted[p];
        int row = Math.min(places[rows[t]], places[columns[t]]);
        if (slots[row] < upper.col_idx[column]) {
          slots[row] = upper.nz_length++;
          upper.nz_rows[slots[row]] = row;
        }
        upper.nz_values[slots[row]] += values[t] * scales[rows[t]] * scales[columns[t]];
      }
      upper.col_idx[column + 1] = upper.nz_length;
    }
    return upper;
  }
}
