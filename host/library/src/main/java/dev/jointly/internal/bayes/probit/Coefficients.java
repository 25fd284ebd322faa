package dev.jointly.internal.bayes.probit;

import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Exact normal draws of the coefficients, given the covariance. */
final class Coefficients {
  private Coefficients() {}

  /** Those of the outcomes from one on, as if there were no others. */
  static void draw(ProbitState state, int first, RandomGenerator random) {
    int[] some = state.from(first);
    draw(state, some, new double[some.length], new double[state.basis.width()], 0, random);
  }

  /** Those of the continuous outcomes, given the ψ and θ of the only binary one. */
  static void drawGiven(Probit probit, double[] coefficients, RandomGenerator random) {
    draw(
        probit.state(),
        probit.others(),
        probit.theta(coefficients),
        coefficients,
        probit.variance(coefficients),
        random);
  }

  /**
   * A column's departure δ from its fits f has the log density −δ′S⁻¹δ/2 − (|f + δ|² + v·(ψ +
   * θ′δ)²)/2λ, of which the last term is the prior of the binary outcome's coefficient.
   */
  private static void draw(
      ProbitState state,
      int[] some,
      double[] theta,
      double[] psi,
      double v,
      RandomGenerator random) {
    int size = some.length;
    DMatrixRMaj inverse = Matrices.inverse(Matrices.factor(Matrices.part(state.sigma, some)));
    DMatrixRMaj prior = CommonOps_DDRM.identity(size);
    Matrices.addOuter(prior, v, theta);
    DMatrixRMaj precision = new DMatrixRMaj(size, size);
    double[] linear = new double[size];
    for (int j = 0; j < state.basis.width(); j++) {
      double weight = 1 / state.basis.variances()[j];
      CommonOps_DDRM.add(inverse, weight, prior, precision);
      DMatrixRMaj lower = Matrices.factor(precision);
      for (int i = 0; i < size; i++) {
        linear[i] = -weight * (state.fits[some[i]][j] + v * theta[i] * psi[j]);
      }
      double[] white = Matrices.forward(lower, linear);
      for (int i = 0; i < size; i++) {
        white[i] += random.nextGaussian();
      }
      double[] departure = Matrices.backward(lower, white);
      for (int i = 0; i < size; i++) {
        state.gamma[some[i]][j] = state.fits[some[i]][j] + departure[i];
      }
    }
  }
}
