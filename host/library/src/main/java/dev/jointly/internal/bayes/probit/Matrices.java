package dev.jointly.internal.bayes.probit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.CholeskyFactor;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;

/** Short forms of EJML's calls on small dense matrices. Only a void one changes an argument. */
final class Matrices {
  private Matrices() {}

  /** The Cholesky factor of a matrix that only rounding could make singular. */
  static CholeskyFactor factor(DMatrixRMaj a) {
    CholeskyFactor factor = new CholeskyFactor(a.numRows);
    refactor(factor, a);
    return factor;
  }

  /** The same, in storage that is used again. */
  static void refactor(CholeskyFactor factor, DMatrixRMaj a) {
    if (!factor.refactor(a.data)) {
      throw new NoAnswerException(
          "a covariance is singular up to rounding; the data are nearly collinear, or too far"
              + " from unit scale for --priors unit");
    }
  }

  /** A Cholesky factor as a lower triangular matrix. */
  static DMatrixRMaj lower(CholeskyFactor factor) {
    DMatrixRMaj lower = new DMatrixRMaj(factor.size(), factor.size());
    for (int i = 0; i < lower.numRows; i++) {
      for (int j = 0; j <= i; j++) {
        lower.unsafe_set(i, j, factor.lower(i, j));
      }
    }
    return lower;
  }

  /** L⁻¹. */
  static DMatrixRMaj invertLower(DMatrixRMaj lower) {
    DMatrixRMaj inverse = lower.copy();
    TriangularSolver_DDRM.invertLower(inverse.data, lower.numRows);
    return inverse;
  }

  /** (LL′)⁻¹. */
  static DMatrixRMaj inverse(CholeskyFactor factor) {
    DMatrixRMaj root = invertLower(lower(factor));
    return CommonOps_DDRM.multTransA(root, root, null);
  }

  /** U⁻¹b, for an upper triangular U. */
  static double[] solveUpper(DMatrixRMaj upper, double[] b) {
    double[] x = b.clone();
    TriangularSolver_DDRM.solveU(upper.data, x, upper.numRows);
    return x;
  }

  /** Adds times·bb′ to A. */
  static void addOuter(DMatrixRMaj a, double times, double[] b) {
    DMatrixRMaj column = DMatrixRMaj.wrap(b.length, 1, b);
    CommonOps_DDRM.multAddTransB(times, column, column, a);
  }

  /** Ab. */
  static double[] times(DMatrixRMaj a, double[] b) {
    return CommonOps_DDRM.mult(a, DMatrixRMaj.wrap(b.length, 1, b), null).data;
  }

  /** A′b. */
  static double[] transposeTimes(DMatrixRMaj a, double[] b) {
    return CommonOps_DDRM.mult(DMatrixRMaj.wrap(1, b.length, b), a, null).data;
  }

  /** AA′. */
  static DMatrixRMaj square(DMatrixRMaj a) {
    return CommonOps_DDRM.multTransB(a, a, null);
  }

  /** Some rows, and the same columns. */
  static DMatrixRMaj part(DMatrixRMaj a, int[] kept) {
    return CommonOps_DDRM.extract(a, kept, kept.length, kept, kept.length, null);
  }

  /** The columns, each as an array. */
  static double[][] columns(DMatrixRMaj a) {
    return CommonOps_DDRM.transpose(a, null).get2DData();
  }
}
