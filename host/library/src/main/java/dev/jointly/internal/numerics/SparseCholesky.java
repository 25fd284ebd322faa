package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.decomposition.chol.CholeskyUpLooking_DSCC;
import org.ejml.sparse.csc.misc.TriangularSolver_DSCC;

/**
 * The Cholesky factor of a sparse matrix. The rows are permuted to limit fill-in, and equilibrated
 * by powers of two. Immutable.
 */
final class SparseCholesky extends Cholesky {
  /** Where each row of the matrix is in the factor. */
  private final int[] places;

  private final double[] scales;
  private final DMatrixSparseCSC lower;
  private final Optional<double[]> failure;

  /** Eliminates the rows, of which there is at least one, in this order. */
  SparseCholesky(Triplets matrix, int[] order) {
    scales = Arrays.stream(matrix.diagonal()).map(Cholesky::equilibration).toArray();
    places = new int[order.length];
    for (int place = 0; place < order.length; place++) {
      places[order[place]] = place;
    }
    DMatrixSparseCSC upper = matrix.upper(places, scales);
    CholeskyUpLooking_DSCC decomposition = new CholeskyUpLooking_DSCC();
    boolean finished = decomposition.decompose(upper);
    lower = decomposition.getL();
    failure = (finished ? nullVector(upper) : Optional.of(atFailedPivot())).map(this::restored);
  }

  @Override
  Optional<double[]> failure() {
    return failure;
  }

  @Override
  public double logDeterminant() {
    requireFactor();
    return 2
        * IntStream.range(0, places.length)
            .mapToDouble(i -> Math.log(pivot(places[i]) / scales[i]))
            .sum();
  }

  @Override
  public double[] solve(double[] b) {
    requireFactor();
    double[] x = new double[places.length];
    for (int i = 0; i < x.length; i++) {
      x[places[i]] = b[i] * scales[i];
    }
    solveInPlace(x);
    return restored(x);
  }

  @Override
  public double[] colour(double[] z) {
    requireFactor();
    double[] x = z.clone();
    TriangularSolver_DSCC.solveTranL(lower, x);
    return restored(x);
  }

  /**
   * Takahashi's recursion for the inverse Z, Z_ij = δ_ij/L_jj² − Σ_{k>j} Z_ik·L_kj/L_jj, needs Z
   * only where L has entries.
   */
  @Override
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

  private Optional<double[]> nullVector(DMatrixSparseCSC upper) {
    return nullVector(
        places.length,
        this::solveInPlace,
        visitor -> {
          for (int column = 0; column < places.length; column++) {
            for (int p = upper.col_idx[column]; p < upper.col_idx[column + 1]; p++) {
              visitor.visit(upper.nz_rows[p], column, upper.nz_values[p]);
            }
          }
        });
  }
}
