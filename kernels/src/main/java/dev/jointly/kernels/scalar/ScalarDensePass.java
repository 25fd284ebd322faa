package dev.jointly.kernels.scalar;

import dev.jointly.kernels.DensePass;
import java.util.Arrays;

/** The reference for {@link DensePass}. */
public final class ScalarDensePass implements DensePass {
  @Override
  public void times(double[][] columns, int rows, double[] v, double[] out) {
    Arrays.fill(out, 0, rows, 0);
    for (int c = 0; c < columns.length; c++) {
      double[] column = columns[c];
      double factor = v[c];
      for (int r = 0; r < rows; r++) {
        out[r] += factor * column[r];
      }
    }
  }

  @Override
  public void addDots(double[][] columns, int rows, double[] u, double[] sums) {
    for (int c = 0; c < columns.length; c++) {
      double[] column = columns[c];
      double sum = 0;
      for (int r = 0; r < rows; r++) {
        sum += column[r] * u[r];
      }
      sums[c] += sum;
    }
  }

  @Override
  public void addGram(double[][] columns, int rows, double[] weights, double[] sums) {
    int n = columns.length;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        double[] x = columns[i];
        double[] y = columns[j];
        double sum = 0;
        for (int r = 0; r < rows; r++) {
          sum += weights[r] * x[r] * y[r];
        }
        sums[i * n + j] += sum;
        sums[j * n + i] = sums[i * n + j];
      }
    }
  }

  @Override
  public void addLagged(double[] factors, double[] x, int lag, int rows, double[] out) {
    for (int r = lag; r < rows; r++) {
      out[r] += factors[r] * x[r - lag];
    }
  }

  @Override
  public void exp(double[] x, int rows, double factor, double[] out) {
    for (int r = 0; r < rows; r++) {
      out[r] = Math.exp(Math.clamp(factor * x[r], -MAX_ARGUMENT, MAX_ARGUMENT));
    }
  }
}
