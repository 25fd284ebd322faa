package dev.jointly.internal.bayes.probit;

import dev.jointly.error.NoAnswerException;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.chol.CholeskyDecompositionInner_DDRM;

/** Short forms of EJML's calls on small dense matrices. Only a void one changes an argument. */
final class Matrices {
  private Matrices() {}

  /** The lower triangular L with LL′ = A, if A is positive definite. */
  static Optional<DMatrixRMaj> tryFactor(DMatrixRMaj a) {
    DMatrixRMaj lower = a.copy();
    boolean done = a.numRows == 0 || new CholeskyDecompositionInner_DDRM(true).decompose(lower);
    return done && Double.isFinite(CommonOps_DDRM.trace(lower))
        ? Optional.of(lower)
        : Optional.empty();
  }

  /** The same, for a matrix that only rounding could make singular. */
  static DMatrixRMaj factor(DMatrixRMaj a) {
    return tryFactor(a)
        .orElseThrow(() ->
            new NoAnswerException(
                "a covariance is singular up to rounding; the data are nearly collinear, or too far"
                    + " from unit scale for --priors unit"));
  }

  /** L⁻¹b. */
  static double[] forward(DMatrixRMaj lower, double[] b) {
    double[] x = b.clone();
    TriangularSolver_DDRM.solveL(lower.data, x, lower.numRows);
    return x;
  }

  /** L⁻ᵀb. */
  static double[] backward(DMatrixRMaj lower, double[] b) {
    double[] x = b.clone();
    TriangularSolver_DDRM.solveTranL(lower.data, x, lower.numRows);
    return x;
  }

  /** (LL′)⁻¹b. */
  static double[] solve(DMatrixRMaj lower, double[] b) {
    return backward(lower, forward(lower, b));
  }

  /** L⁻¹. */
  static DMatrixRMaj invertLower(DMatrixRMaj lower) {
    DMatrixRMaj inverse = lower.copy();
    TriangularSolver_DDRM.invertLower(inverse.data, lower.numRows);
    return inverse;
  }

  /** (LL′)⁻¹. */
  static DMatrixRMaj inverse(DMatrixRMaj lower) {
    DMatrixRMaj root = invertLower(lower);
    return CommonOps_DDRM.multTransA(root, root, null);
  }

  /** log |LL′|. */
  static double logDeterminant(DMatrixRMaj lower) {
    double sum = 0;
    for (int i = 0; i < lower.numRows; i++) {
      sum += 2 * Math.log(lower.get(i, i));
    }
    return sum;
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
