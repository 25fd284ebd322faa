package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.ProbitPass;
import java.util.Optional;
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
  /** The −log-likelihood for each coefficient at which curvature shows. At 0 it is log 2 a row. */
  private static final double MIN_LOSS_PER_COEFFICIENT = 0.4;

  /** The log-likelihood and its gradient at some coefficients. */
  record Evaluation(double[] at, double value, double[] gradient) {}

  Evaluation at(double[] coefficients) {
    return visit(coefficients, (_, _) -> {});
  }

  /** The same, showing each block's rows on the way. */
  Evaluation visit(double[] coefficients, ObjIntConsumer<ProbitPass.Rows> visitor) {
    double[] gradient = new double[coefficients.length];
    double value = 0;
    for (int b = 0; b < signs.length; b++) {
      value += pass.add(columns.cells()[b], signs[b], coefficients, rows, gradient);
      visitor.accept(rows, b);
    }
    return new Evaluation(coefficients, value, gradient);
  }

  /** As the optimiser takes it. */
  Objective objective(Runnable checkCancelled) {
    return new Objective() {
      @Override
      public ValueAndGradient at(double[] coefficients) {
        Evaluation evaluation = ProbitLikelihood.this.at(coefficients);
        return new ValueAndGradient(evaluation.value(), evaluation.gradient());
      }

      @Override
      public Optional<double[][]> information(double[] coefficients) {
        checkCancelled.run();
        return Optional.of(ProbitLikelihood.this.information(coefficients).get2DData());
      }
    };
  }

  /**
   * Minus the Hessian: X′WX, where a row with the signed inverse Mills ratio m has the weight m·(m
   * + η).
   */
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
   * The information that sets the posterior's width. Under separation the likelihood is flat inside
   * a cone, so its Hessian does not show the boundary. The coefficients are then shrunk towards the
   * apex, where the cone is a smaller copy of itself, and the information there is rescaled.
   */
  DMatrixRMaj shrunkenInformation(double[] coefficients) {
    double shrinkage = 1;
    double[] shrunken = coefficients;
    while (-at(shrunken).value() < MIN_LOSS_PER_COEFFICIENT * coefficients.length) {
      shrinkage /= 2;
      shrunken = Vectors.add(new double[shrunken.length], shrinkage, coefficients);
    }
    DMatrixRMaj information = information(shrunken);
    CommonOps_DDRM.scale(shrinkage * shrinkage, information);
    return information;
  }
}
