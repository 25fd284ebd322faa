package dev.jointly.internal.bayes.probit;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Moves the covariance and the coefficients given the latent values, with parameter expansion.
 *
 * <p>Each latent outcome gets a free scale g, with the invariant measure dg/g, which multiplies its
 * values, its coefficients and its sd. The covariance then has no constraint, and moves with the
 * scaled values and coefficients fixed. Dividing by the new g leaves the posterior exactly as it
 * was, since the move commutes with rescaling and the coefficients' prior is normal(0, g²λ).
 */
record ParameterExpansionMove(HamiltonianMonteCarlo hamiltonian) implements Move {
  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    state.known = null;
    double[] penalties = new double[state.binary];
    Arrays.setAll(penalties, k -> state.basis.penalty(state.gamma[k]));
    Terms terms =
        new Terms(CommonOps_DDRM.identity(state.outcomes()), state.basis.width(), penalties);
    DMatrixRMaj lower = Matrices.factor(state.scatter(state.from(0)));
    CovarianceDensity density = new CovarianceDensity(state.rows, lower, Priors.LKJ - 1, terms);
    DMatrixRMaj sigma = density.move(state.sigma, hamiltonian, random);
    double[] factors = new double[state.outcomes()];
    Arrays.setAll(factors, k -> k < state.binary ? 1 / Math.sqrt(sigma.get(k, k)) : 1);
    CommonOps_DDRM.multRows(factors, sigma);
    CommonOps_DDRM.multCols(sigma, factors);
    for (int k = 0; k < state.binary; k++) {
      state.rescale(k, factors[k]);
      sigma.set(k, k, 1);
    }
    state.sigma.setTo(sigma);
    Coefficients.draw(state, 0, random);
  }

  /** One for each g², and then one for each τ². */
  private record Terms(DMatrixRMaj directions, int width, double[] penalties)
      implements CovarianceDensity.Terms {
    @Override
    public double value(int term, double variance) {
      return term < penalties.length
          ? -power() * Math.log(variance) - penalties[term] / (2 * variance)
          : Priors.logVariance(variance, directions.numRows);
    }

    @Override
    public double slope(int term, double variance) {
      return term < penalties.length
          ? (penalties[term] / (2 * variance) - power()) / variance
          : Priors.logVarianceSlope(variance, directions.numRows);
    }

    /** The coefficients' prior has 1/g for each, and the measure has one more. */
    private double power() {
      return Priors.scalePower(directions.numRows) + (width + 1) / 2.0;
    }
  }
}
