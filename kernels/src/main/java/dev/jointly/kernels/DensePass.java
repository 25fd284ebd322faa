package dev.jointly.kernels;

/**
 * The passes that a regression makes over the first {@code rows} rows of a matrix X, which is held
 * as one array for each column. They are among the {@link HostKernels}. Implementations are
 * thread-safe and agree up to rounding, and each gives the same bits on every call.
 */
public interface DensePass {
  /** {@link #exp} takes an argument beyond ±this as ±this, so its results are normal doubles. */
  double MAX_ARGUMENT = 700;

  /** Sets {@code out}, which is none of the columns, to Xv. */
  void times(double[][] columns, int rows, double[] v, double[] out);

  /** Adds X′u to {@code sums}. */
  void addDots(double[][] columns, int rows, double[] u, double[] sums);

  /** Adds X′·diag(weights)·X to {@code sums}, which holds both triangles, row by row. */
  void addGram(double[][] columns, int rows, double[] weights, double[] sums);

  /**
   * Adds factors[r]·x[r − lag] to each out[r] from r = lag on: one diagonal of a banded product.
   */
  void addLagged(double[] factors, double[] x, int lag, int rows, double[] out);

  /** Sets each entry of {@code out}, which may be {@code x}, to exp(factor·x). */
  void exp(double[] x, int rows, double factor, double[] out);
}
