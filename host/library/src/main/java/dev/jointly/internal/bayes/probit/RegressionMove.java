package dev.jointly.internal.bayes.probit;

import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Updates the regression of the continuous outcomes, where there is one binary outcome. Its
 * probit's coefficients stay as they are, so this needs no pass over the data, and no latent
 * values.
 */
record RegressionMove(HamiltonianMonteCarlo hmc) implements Move {
  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    ConditionalProbit probit = ConditionalProbit.of(state, 0);
    double[] coefficients = probit.coefficients();
    CoefficientConditionals.drawGiven(probit, coefficients, random);
    int[] others = probit.others();
    int size = others.length;
    DMatrixRMaj directions = CommonOps_DDRM.identity(size + 1, size);
    System.arraycopy(probit.theta(coefficients), 0, directions.data, size * size, size);
    RegressionPrior prior =
        new RegressionPrior(
            directions,
            Priors.varianceShape(state.basis.width(), state.outcomes()),
            state.basis.priorQuadraticForm(ConditionalProbit.of(state, 0).phi(coefficients)));
    // LKJ − 1 from the prior, and 1 from the probit's Jacobian.
    CovariancePosterior density =
        CovariancePosterior.of(state.rows, state.scatter(others), Priors.LKJ, prior);
    state.setCovariance(others, density.sample(probit.covariance(), hmc, random));
    ConditionalProbit.of(state, 0).store(coefficients);
  }

  /** One for each τ², and last the prior of the probit's coefficients, through θ′Sθ. */
  private record RegressionPrior(DMatrixRMaj directions, double shape, double quadraticForm)
      implements CovariancePosterior.PriorTerms {
    @Override
    public double value(int term, double variance) {
      return term < directions.numCols
          ? Priors.logVariancePrior(variance, directions.numRows)
          : -shape * Math.log1p(variance) - quadraticForm / (2 * (1 + variance));
    }

    @Override
    public double derivative(int term, double variance) {
      return term < directions.numCols
          ? Priors.logVariancePriorDerivative(variance, directions.numRows)
          : (quadraticForm / (2 * (1 + variance)) - shape) / (1 + variance);
    }
  }
}
