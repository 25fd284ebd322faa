package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.ejml.data.DMatrixSparseCSC;

/**
 * The factorisation A = LL′ of a symmetric matrix, dense or sparse, or else a direction that shows
 * why there is none. No answer depends on the units of the rows.
 */
public abstract sealed class Cholesky permits CholeskyFactor, SparseCholesky {
  /** A value of x′Ax below this share of |x|′|A||x| is what rounding leaves of a zero. */
  private static final double ROUNDING = 0x1p-48;

  /** With this share of its entries present, a matrix has no sparsity that an order could keep. */
  private static final double DENSE = 0.9;

  /** Receives the entries of one triangle of a symmetric matrix. */
  interface EntryVisitor {
    void visit(int row, int column, double value);
  }

  Cholesky() {}

  /**
   * Factors an n × n matrix given as triplets, of which there are {@code values.length}. A triplet
   * stands for the entry (row, column) and for its mirror, and triplets of the same pair add up.
   */
  public static Cholesky of(int n, int[] rows, int[] columns, double[] values) {
    Triplets matrix = new Triplets(n, rows, columns, values);
    DMatrixSparseCSC pattern = matrix.upper();
    return pattern.nz_length >= DENSE * n * (n + 1) / 2
        ? CholeskyFactor.of(matrix.lowerRows())
        : new SparseCholesky(matrix, MinimumDegree.order(pattern));
  }

  /** Whether the matrix is positive definite. One that is singular but for rounding is not. */
  public final boolean isPositiveDefinite() {
    return failure().isEmpty();
  }

  /** A direction x with x′Ax ≤ 0, up to rounding. The matrix must not be positive definite. */
  public final double[] failingDirection() {
    return failure().orElseThrow().clone();
  }

  /** log |A|, for a positive definite matrix. */
  public abstract double logDeterminant();

  /** The solution of Ax = b, for a positive definite matrix. */
  public abstract double[] solve(double[] b);

  /** L′⁻¹z, which turns independent standard normal numbers into a vector of covariance A⁻¹. */
  public abstract double[] colour(double[] z);

  /** The diagonal of A⁻¹, for a positive definite matrix. */
  public abstract double[] inverseDiagonal();

  abstract Optional<double[]> failure();

  /** The power of two that brings a row and column with this diagonal entry near 1. */
  static double equilibration(double diagonal) {
    return diagonal == 0 ? 1 : Math.scalb(1.0, -Math.getExponent(diagonal) / 2);
  }

  /**
   * The pivots of a singular matrix can all be positive by luck, so two steps of inverse iteration
   * look for a zero eigenvalue. The solver and the entries are those of the equilibrated matrix.
   */
  static Optional<double[]> nullVector(
      int n, Consumer<double[]> solveInPlace, Consumer<EntryVisitor> entries) {
    double[] x = new SplittableRandom(1).doubles(n, 0.5, 1.5).toArray();
    for (int iteration = 0; iteration < 2; iteration++) {
      solveInPlace.accept(x);
      double norm = Vectors.largest(x);
      Arrays.setAll(x, i -> x[i] / norm);
    }
    double[] product = new double[n];
    double[] magnitude = {0};
    entries.accept((row, column, value) -> {
      double entry = row == column ? value / 2 : value;
      product[row] += entry * x[column];
      product[column] += entry * x[row];
      magnitude[0] += 2 * Math.abs(entry * x[row] * x[column]);
    });
    return n == 0 || Vectors.dot(x, product) > ROUNDING * magnitude[0]
        ? Optional.empty()
        : Optional.of(x);
  }
}
