package dev.jointly.antedependence;

import dev.jointly.kernels.DensePass;

/**
 * A block for the log link, of whole subjects. Each stands for the m who share its design: its y is
 * their average, and its rows are scaled by √m.
 *
 * @param w the columns of W, for the pairs of all subjects
 */
record LogBlock(
    DensePass pass,
    Panel.Layout layout,
    double[] y,
    double[] scales,
    double[][] x,
    double[][] z,
    double[][] w)
    implements Block {
  @Override
  public int rows() {
    return y.length;
  }

  private double[] scaledMeans(double[] beta, double[] out) {
    pass.times(x, rows(), beta, out);
    pass.exp(out, rows(), 1, out);
    for (int r = 0; r < rows(); r++) {
      out[r] *= scales[r];
    }
    return out;
  }

  @Override
  public void lags(double[] beta, double[][] out, Scratch scratch) {
    double[] residuals = scaledMeans(beta, out[0]);
    for (int r = 0; r < rows(); r++) {
      residuals[r] = scales[r] * y[r] - residuals[r];
    }
    for (int l = 0; l < w.length; l++) {
      double[] column = w[l];
      for (int s = 0; s < layout.subjects(); s++) {
        int start = layout.starts()[s];
        int pair = layout.pairStarts()[s];
        for (int j = start; j < layout.starts()[s + 1]; j++) {
          double sum = 0;
          for (int k = start; k < j; k++) {
            sum += column[pair++] * residuals[k];
          }
          out[l + 1][j] = sum;
        }
      }
    }
  }

  @Override
  public void slopes(double[] beta, double[] a, double[][] out, Scratch scratch) {
    double[] means = scaledMeans(beta, scratch.rows());
    double[] factors = scratch.more();
    for (int s = 0; s < layout.subjects(); s++) {
      int start = layout.starts()[s];
      int pair = layout.pairStarts()[s];
      for (int j = start; j < layout.starts()[s + 1]; j++) {
        for (int k = start; k < j; k++) {
          factors[k] = entry(a, pair++) * means[k];
        }
        factors[j] = a[0] * means[j];
        for (int c = 0; c < x.length; c++) {
          double[] column = x[c];
          double sum = 0;
          for (int k = start; k <= j; k++) {
            sum += factors[k] * column[k];
          }
          out[c + 1][j] = sum;
        }
      }
    }
  }

  /** ∂²v/∂β∂β′ = −T·μxx′, so the sum is a Gram matrix with the weights −μ·T′u. */
  @Override
  public void addBend(double[] beta, double[] a, double[] u, double[] sums, Scratch scratch) {
    double[] means = scaledMeans(beta, scratch.rows());
    double[] weights = scratch.more();
    for (int s = 0; s < layout.subjects(); s++) {
      int pair = layout.pairStarts()[s];
      for (int j = layout.starts()[s]; j < layout.starts()[s + 1]; j++) {
        weights[j] = -means[j] * a[0] * u[j];
        for (int k = layout.starts()[s]; k < j; k++) {
          weights[k] -= means[k] * entry(a, pair++) * u[j];
        }
      }
    }
    pass.addGram(x, rows(), weights, sums);
  }

  /** A pair's entry of Σ a_l·W_l. */
  private double entry(double[] a, int pair) {
    double sum = 0;
    for (int l = 0; l < w.length; l++) {
      sum += a[l + 1] * w[l][pair];
    }
    return sum;
  }
}
