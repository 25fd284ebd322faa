package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.ProbitPass;
import java.util.Arrays;
import java.util.List;

/**
 * A tall matrix X, split into blocks of rows that fit the cache. A single column is held likewise,
 * by block and row.
 *
 * @param cells by block, column and row
 */
record RowBlocks(double[][][] cells, DensePass dense) {
  /** One column, split into blocks. */
  static double[][] split(double[] values) {
    int size = ProbitPass.BLOCK;
    double[][] column = new double[Math.ceilDiv(values.length, size)][];
    Arrays.setAll(
        column, b -> Arrays.copyOfRange(values, b * size, Math.min(values.length, (b + 1) * size)));
    return column;
  }

  /** Shares the arrays of one or more columns. */
  static RowBlocks of(List<double[][]> columns, DensePass dense) {
    return new RowBlocks(new double[columns.getFirst().length][0][], dense).with(columns);
  }

  int width() {
    return cells[0].length;
  }

  /** With further columns, whose arrays it shares. */
  RowBlocks with(List<double[][]> columns) {
    double[][][] wider = new double[cells.length][][];
    for (int b = 0; b < cells.length; b++) {
      wider[b] = Arrays.copyOf(cells[b], width() + columns.size());
      for (int c = 0; c < columns.size(); c++) {
        wider[b][width() + c] = columns.get(c)[b];
      }
    }
    return new RowBlocks(wider, dense);
  }

  /** X′u. */
  double[] transposeTimes(double[][] u) {
    double[] sums = new double[width()];
    for (int b = 0; b < cells.length; b++) {
      dense.addDots(cells[b], u[b].length, u[b], sums);
    }
    return sums;
  }

  /** Takes from u its projection on orthonormal columns, and returns the coefficients. */
  double[] project(double[][] u) {
    double[] fit = transposeTimes(u);
    double[] fitted = new double[ProbitPass.BLOCK];
    for (int b = 0; b < cells.length; b++) {
      dense.times(cells[b], u[b].length, fit, fitted);
      Vectors.add(u[b], -1, fitted);
    }
    return fit;
  }

  /** The product with a matrix, which is given by columns. Each block's arrays lie together. */
  RowBlocks times(double[][] matrix) {
    double[][][] product = new double[cells.length][][];
    for (int b = 0; b < cells.length; b++) {
      int rows = cells[b][0].length;
      product[b] = new double[matrix.length][rows];
      for (int c = 0; c < matrix.length; c++) {
        dense.times(cells[b], rows, matrix[c], product[b][c]);
      }
    }
    return new RowBlocks(product, dense);
  }
}
