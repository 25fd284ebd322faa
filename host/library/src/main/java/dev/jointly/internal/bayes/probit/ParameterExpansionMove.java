package dev.jointly.internal.bayes.probit;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Updates the covariance and the coefficients given the latent values, with parameter expansion.
 *
 * <p>Each latent outcome gets a free scale g, with the Haar measure dg/g, which multiplies its
 * values, its coefficients and its sd. The covariance then has no constraint, and moves with the
 * scaled values and coefficients fixed. Dividing by the new g leaves the posterior invariant, since
 * the move commutes with rescaling and the coefficients' prior is normal(0, g²λ).
 */
record ParameterExpansionMove(HamiltonianMonteCarlo hmc) implements Move {
  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    state.cached = null;
    double[] quadraticForms = new double[state.binary];
    Arrays.setAll(quadraticForms, k -> state.basis.priorQuadraticForm(state.gamma[k]));
    ExpandedPrior prior =
        new ExpandedPrior(
            CommonOps_DDRM.identity(state.outcomes()), state.basis.width(), quadraticForms);

    CovariancePosterior density =
        CovariancePosterior.of(state.rows, state.scatter(state.from(0)), Priors.LKJ - 1, prior);
    DMatrixRMaj sigma = density.sample(state.sigma, hmc, random);
    double[] factors = new double[state.outcomes()];
    Arrays.setAll(factors, k -> k < state.binary ? 1 / Math.sqrt(sigma.get(k, k)) : 1);
    CommonOps_DDRM.multRows(factors, sigma);
    CommonOps_DDRM.multCols(sigma, factors);
    for (int k = 0; k < state.binary; k++) {
      state.rescale(k, factors[k]);
      sigma.set(k, k, 1);
    }
    state.sigma.setTo(sigma);
    CoefficientConditionals.draw(state, 0, random);
  }

  /** One for each g², and then one for each τ². */
  private record ExpandedPrior(DMatrixRMaj directions, int width, double[] quadraticForms)
      implements CovariancePosterior.PriorTerms {
    @Override
    public double value(int term, double variance) {
      return term < quadraticForms.length
          ? -power() * Math.log(variance) - quadraticForms[term] / (2 * variance)
          : Priors.logVariancePrior(variance, directions.numRows);
    }

    @Override
    public double derivative(int term, double variance) {
      return term < quadraticForms.length
          ? (quadraticForms[term] / (2 * variance) - power()) / variance
          : Priors.logVariancePriorDerivative(variance, directions.numRows);
    }

    /** The coefficients' prior has 1/g for each, and the measure has one more. */
    private double power() {
      return Priors.scalePower(directions.numRows) + (width + 1) / 2.0;
    }
  }
}
