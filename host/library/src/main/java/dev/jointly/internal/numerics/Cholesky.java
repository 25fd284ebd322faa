package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.decomposition.chol.CholeskyUpLooking_DSCC;
import org.ejml.sparse.csc.misc.TriangularSolver_DSCC;

/**
 * The factor L of a symmetric matrix A = LL′, dense or sparse. The rows are ordered to keep L
 * sparse, and scaled by powers of two, so that no answer depends on their units. Immutable.
 */
public final class Cholesky {
  /** A value of x′Ax below this share of |x|′|A||x| is what rounding leaves of a zero. */
  private static final double ROUNDING = 0x1p-48;

  private final int[] places;
  private final double[] scales;
  private final DMatrixSparseCSC lower;
  private final Optional<double[]> failure;

  private Cholesky(Triplets matrix) {
    int n = matrix.size();
    scales = matrix.diagonal();
    Arrays.setAll(
        scales, i -> scales[i] == 0 ? 1 : Math.scalb(1.0, -Math.getExponent(scales[i]) / 2));
    places = IntStream.range(0, n).toArray();
    int[] order = MinimumDegree.order(matrix.upper(places, scales));
    for (int place = 0; place < n; place++) {
      places[order[place]] = place;
    }
    DMatrixSparseCSC upper = matrix.upper(places, scales);
    CholeskyUpLooking_DSCC decomposition = new CholeskyUpLooking_DSCC();
    boolean finished = n == 0 || decomposition.decompose(upper);
    lower = n == 0 ? upper : decomposition.getL();
    failure = (finished ? nullDirection(upper) : Optional.of(atFailedPivot())).map(this::restored);
  }

  /**
   * Factors an n × n matrix given as triplets, of which there are {@code values.length}. A triplet
   * stands for the entry (row, column) and for its mirror, and triplets of the same pair add up.
   */
  public static Cholesky of(int n, int[] rows, int[] columns, double[] values) {
    return new Cholesky(new Triplets(n, rows, columns, values));
  }

  /** Whether the matrix is positive definite. One that is singular but for rounding is not. */
  public boolean isPositiveDefinite() {
    return failure.isEmpty();
  }

  /** A direction x with x′Ax ≤ 0, up to rounding. The matrix must not be positive definite. */
  public double[] failingDirection() {
    return failure.orElseThrow().clone();
  }

  /** The log of the determinant of a positive definite matrix. */
  public double logDeterminant() {
    requireFactor();
    return 2
        * IntStream.range(0, places.length)
            .mapToDouble(i -> Math.log(pivot(places[i]) / scales[i]))
            .sum();
  }

  /** The solution of Ax = b, for a positive definite matrix. */
  public double[] solve(double[] b) {
    requireFactor();
    double[] x = new double[places.length];
    for (int i = 0; i < x.length; i++) {
      x[places[i]] = b[i] * scales[i];
    }
    solveInPlace(x);
    return restored(x);
  }

  /** Turns independent standard normal numbers into a vector whose covariance is the inverse. */
  public double[] colour(double[] white) {
    requireFactor();
    double[] x = white.clone();
    TriangularSolver_DSCC.solveTranL(lower, x);
    return restored(x);
  }

  /**
   * The diagonal of the inverse Z of a positive definite matrix. Takahashi's recursion, Z_ij =
   * δ_ij/L_jj² − Σ_{k>j} Z_ik·L_kj/L_jj, needs Z only where L has entries.
   */
  public double[] inverseDiagonal() {
    requireFactor();
    int[] starts = lower.col_idx;
    int[] rows = lower.nz_rows;
    double[] l = lower.nz_values;
    double[] z = new double[starts[places.length]];
    for (int j = places.length - 1; j >= 0; j--) {
      int end = starts[j + 1];
      for (int p = starts[j] + 1; p < end; p++) {
        // The later rows of column j are all in column rows[p], in the same order.
        int q = starts[rows[p]];
        double sum = z[q] * l[p];
        for (int r = p + 1; r < end; r++) {
          while (rows[q] != rows[r]) {
            q++;
          }
          sum += z[q] * l[r];
          z[r] += z[q] * l[p];
        }
        z[p] += sum;
      }
      double diagonal = 1 / pivot(j);
      for (int p = starts[j] + 1; p < end; p++) {
        z[p] /= -pivot(j);
        diagonal -= z[p] * l[p];
      }
      z[starts[j]] = diagonal / pivot(j);
    }
    double[] diagonal = new double[places.length];
    Arrays.setAll(diagonal, i -> z[starts[places[i]]] * scales[i] * scales[i]);
    return diagonal;
  }

  private void requireFactor() {
    if (failure.isPresent()) {
      throw new IllegalStateException("the matrix is not positive definite");
    }
  }

  private double pivot(int column) {
    return lower.nz_values[lower.col_idx[column]];
  }

  private void solveInPlace(double[] x) {
    TriangularSolver_DSCC.solveL(lower, x);
    TriangularSolver_DSCC.solveTranL(lower, x);
  }

  private double[] restored(double[] ordered) {
    double[] x = new double[places.length];
    Arrays.setAll(x, i -> ordered[places[i]] * scales[i]);
    return x;
  }

  /** EJML stops at a pivot k with the rest of L still 0. Then x_k = 1 and (L′x)_j = 0 for j < k. */
  private double[] atFailedPivot() {
    int k = 0;
    while (pivot(k) > 0) {
      k++;
    }
    double[] x = new double[places.length];
    x[k] = 1;
    for (int j = k - 1; j >= 0; j--) {
      double sum = 0;
      for (int p = lower.col_idx[j] + 1; p < lower.col_idx[j + 1]; p++) {
        sum += lower.nz_values[p] * x[lower.nz_rows[p]];
      }
      x[j] = -sum / pivot(j);
    }
    return x;
  }

  /** Pivots can all be positive by luck, so inverse iteration looks for a zero eigenvalue. */
  private Optional<double[]> nullDirection(DMatrixSparseCSC upper) {
    double[] x = new SplittableRandom(1).doubles(places.length, 0.5, 1.5).toArray();
    for (int round = 0; round < 2; round++) {
      solveInPlace(x);
      double largest = Arrays.stream(x).map(Math::abs).max().orElse(1);
      Arrays.setAll(x, i -> x[i] / largest);
    }
    double value = 0;
    double size = 0;
    double[] image = new double[x.length];
    for (int column = 0; column < x.length; column++) {
      for (int p = upper.col_idx[column]; p < upper.col_idx[column + 1]; p++) {
        int row = upper.nz_rows[p];
        double entry = upper.nz_values[p] * (row == column ? 0.5 : 1);
        image[row] += entry * x[column];
        image[column] += entry * x[row];
        size += 2 * Math.abs(entry * x[row] * x[column]);
      }
    }
    for (int i = 0; i < x.length; i++) {
      value += x[i] * image[i];
    }
    return x.length == 0 || value > ROUNDING * size ? Optional.empty() : Optional.of(x);
  }
}
