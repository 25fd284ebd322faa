package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.CholeskyFactor;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Exact draws of the coefficients from their normal full conditionals, given the covariance. */
final class CoefficientConditionals {
  private CoefficientConditionals() {}

  /** Those of the outcomes from one on, as if there were no others. */
  static void draw(ProbitState state, int first, RandomGenerator random) {
    int[] subset = state.from(first);
    draw(state, subset, new double[subset.length], new double[state.basis.width()], 0, random);
  }

  /** Those of the continuous outcomes, given the ψ and θ of the only binary one. */
  static void drawGiven(ConditionalProbit probit, double[] coefficients, RandomGenerator random) {
    draw(
        probit.state(),
        probit.others(),
        probit.theta(coefficients),
        coefficients,
        probit.variance(coefficients),
        random);
  }

  /**
   * A column's deviation δ from its least-squares coefficients f has the log density −δ′S⁻¹δ/2 −
   * (|f + δ|² + v·(ψ + θ′δ)²)/2λ, of which the last term is the prior of the binary outcome's
   * coefficient.
   */
  private static void draw(
      ProbitState state,
      int[] subset,
      double[] theta,
      double[] psi,
      double v,
      RandomGenerator random) {
    int size = subset.length;
    DMatrixRMaj inverse = Matrices.inverse(Matrices.factor(Matrices.part(state.sigma, subset)));
    DMatrixRMaj prior = CommonOps_DDRM.identity(size);
    Matrices.addOuter(prior, v, theta);
    DMatrixRMaj precision = new DMatrixRMaj(size, size);
    double[] linear = new double[size];
    CholeskyFactor cholesky = new CholeskyFactor(size);
    for (int j = 0; j < state.basis.width(); j++) {
      double weight = 1 / state.basis.priorVariances()[j];
      CommonOps_DDRM.add(inverse, weight, prior, precision);
      Matrices.refactor(cholesky, precision);
      for (int i = 0; i < size; i++) {
        linear[i] = -weight * (state.fits[subset[i]][j] + v * theta[i] * psi[j]);
      }
      double[] z = cholesky.solveLower(linear);
      for (int i = 0; i < size; i++) {
        z[i] += random.nextGaussian();
      }
      double[] deviation = cholesky.solveUpper(z);
      for (int i = 0; i < size; i++) {
        state.gamma[subset[i]][j] = state.fits[subset[i]][j] + deviation[i];
      }
    }
  }
}
