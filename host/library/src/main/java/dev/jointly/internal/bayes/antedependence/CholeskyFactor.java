package dev.jointly.internal.bayes.antedependence;

import dev.jointly.internal.numerics.Vectors;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.chol.CholeskyDecompositionInner_DDRM;

/** The factor L of a small matrix LL′, in storage that is used again for the next matrix. */
final class CholeskyFactor {
  private final CholeskyDecompositionInner_DDRM cholesky =
      new CholeskyDecompositionInner_DDRM(true);
  private final DMatrixRMaj lower;
  private final int n;

  CholeskyFactor(int n) {
    this.n = n;
    lower = new DMatrixRMaj(n, n);
  }

  /** Factors a matrix given row by row, and says whether it is finite and positive definite. */
  boolean factor(double[] matrix) {
    System.arraycopy(matrix, 0, lower.data, 0, n * n);
    return cholesky.decompose(lower) && Double.isFinite(lower.data[n * n - 1]);
  }

  /** Replaces x by L⁻¹x. */
  void solve(double[] x) {
    TriangularSolver_DDRM.solveL(lower.data, x, n);
  }

  /** Replaces x by L′⁻¹x, which turns standard normal numbers into ones of precision LL′. */
  void colour(double[] x) {
    TriangularSolver_DDRM.solveTranL(lower.data, x, n);
  }

  /** Replaces x by (LL′)⁻¹x, and returns its product with the old x. */
  double divide(double[] x) {
    solve(x);
    double product = Vectors.dot(x, x);
    colour(x);
    return product;
  }

  /** Replaces x by L′x, which undoes {@link #colour}. */
  void whiten(double[] x) {
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int j = i; j < n; j++) {
        sum += lower.data[j * n + i] * x[j];
      }
      x[i] = sum;
    }
  }

  double[] column(int c) {
    double[] column = new double[n];
    for (int i = c; i < n; i++) {
      column[i] = lower.data[i * n + c];
    }
    return column;
  }

  /** The log of the determinant of L. */
  double logDeterminant() {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += Math.log(lower.data[i * n + i]);
    }
    return sum;
  }
}
