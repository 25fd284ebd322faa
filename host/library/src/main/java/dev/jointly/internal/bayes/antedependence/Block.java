package dev.jointly.internal.bayes.antedependence;

/**
 * Rows, or sufficient statistics for rows, that give part of Σv²/σ² for the innovations v = T·r. A
 * block is small enough to stay in the cache between the passes over it. Immutable.
 *
 * <p>W_0 is the identity, so that T = Σ a_l·W_l for a = (1, −λ).
 */
interface Block {
  /** How many rows a block has, unless one subject has more. */
  int ROWS = 512;

  int rows();

  /** The columns of Z. */
  double[][] z();

  /** Sets column l of {@code out} to W_l·r. */
  void laggedResiduals(double[] beta, double[][] out, Scratch scratch);

  /** Sets column c + 1 of {@code out} to Σ a_l·W_l·∂μ/∂β_c. */
  void meanJacobian(double[] beta, double[] a, double[][] out, Scratch scratch);

  /** Adds Σ u·∂²v/∂β∂β′ over the rows to a matrix, where a_0 is 1. */
  default void addSecondDerivatives(
      double[] beta, double[] a, double[] u, double[] sums, Scratch scratch) {}

  /**
   * One thread's work arrays.
   *
   * @param b one longer than β
   * @param lambda as long as λ
   * @param rows as long as any block, as is each of the {@code columns}, one for each of β
   */
  record Scratch(double[] b, double[] lambda, double[] rows, double[][] columns) {}
}
