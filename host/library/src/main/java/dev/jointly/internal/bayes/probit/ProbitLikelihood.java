package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.ProbitPass;
import java.util.function.ObjIntConsumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The log-likelihood of a probit regression. It belongs to one thread at a time.
 *
 * @param signs by block and row
 */
record ProbitLikelihood(
    RowBlocks columns, double[][] signs, ProbitPass pass, ProbitPass.Rows rows) {
  /** So much misfit for each coefficient shows the walls. At 0 there is log 2 for each row. */
  private static final double SOFT = 0.4;

  /** The log-likelihood and its gradient at some coefficients. */
  record Slope(double[] at, double value, double[] gradient) {}

  Slope at(double[] coefficients) {
    return visit(coefficients, (_, _) -> {});
  }

  /** The same, showing each block's rows on the way. */
  Slope visit(double[] coefficients, ObjIntConsumer<ProbitPass.Rows> visitor) {
    double[] gradient = new double[coefficients.length];
    double value = 0;
    for (int b = 0; b < signs.length; b++) {
      value += pass.add(columns.cells()[b], signs[b], coefficients, rows, gradient);
      visitor.accept(rows, b);
    }
    return new Slope(coefficients, value, gradient);
  }

  /** Minus the Hessian: X′WX, where a row of slope m has the weight m·(m + η). */
  DMatrixRMaj information(double[] coefficients) {
    DMatrixRMaj sums = new DMatrixRMaj(coefficients.length, coefficients.length);
    double[] weights = new double[ProbitPass.BLOCK];
    visit(
        coefficients,
        (seen, b) -> {
          for (int r = 0; r < signs[b].length; r++) {
            double slope = seen.slopes()[r];
            weights[r] = Math.clamp(slope * (slope + seen.eta()[r]), 0, 1);
          }
          columns.dense().addGram(columns.cells()[b], signs[b].length, weights, sums.data);
        });
    return sums;
  }

  /**
   * The information that sets the posterior's width. Where the signs are separated, the likelihood
   * is flat inside a cone and has no curvature to show its walls. They show nearer the apex, where
   * the cone is a smaller copy of itself.
   */
  DMatrixRMaj softInformation(double[] coefficients) {
    double share = 1;
    double[] nearer = coefficients;
    while (-at(nearer).value() < SOFT * coefficients.length) {
      share /= 2;
      nearer = Vectors.add(new double[nearer.length], share, coefficients);
    }
    DMatrixRMaj information = information(nearer);
    CommonOps_DDRM.scale(share * share, information);
    return information;
  }
}
