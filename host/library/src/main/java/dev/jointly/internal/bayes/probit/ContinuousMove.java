package dev.jointly.internal.bayes.probit;

import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Moves the regression of the continuous outcomes, where there is one binary outcome. Its probit's
 * coefficients stay as they are, so this needs no pass over the data, and no latent values.
 */
record ContinuousMove(HamiltonianMonteCarlo hamiltonian) implements Move {
  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    Probit probit = Probit.of(state, 0);
    double[] coefficients = probit.coefficients();
    Coefficients.drawGiven(probit, coefficients, random);
    int[] others = probit.others();
    int size = others.length;
    DMatrixRMaj directions = CommonOps_DDRM.identity(size + 1, size);
    System.arraycopy(probit.theta(coefficients), 0, directions.data, size * size, size);
    Terms terms =
        new Terms(
            directions,
            Priors.varianceShape(state.basis.width(), state.outcomes()),
            state.basis.penalty(Probit.of(state, 0).phi(coefficients)));
    // LKJ − 1 from the prior, and 1 from the probit's Jacobian.
    CovarianceDensity density =
        new CovarianceDensity(
            state.rows, Matrices.factor(state.scatter(others)), Priors.LKJ, terms);
    state.setCovariance(others, density.move(probit.covariance(), hamiltonian, random));
    Probit.of(state, 0).store(coefficients);
  }

  /** One for each τ², and last the prior of the probit's coefficients, through θ′Sθ. */
  private record Terms(DMatrixRMaj directions, double shape, double penalty)
      implements CovarianceDensity.Terms {
    @Override
    public double value(int term, double variance) {
      return term < directions.numCols
          ? Priors.logVariance(variance, directions.numRows)
          : -shape * Math.log1p(variance) - penalty / (2 * (1 + variance));
    }

    @Override
    public double slope(int term, double variance) {
      return term < directions.numCols
          ? Priors.logVarianceSlope(variance, directions.numRows)
          : (penalty / (2 * (1 + variance)) - shape) / (1 + variance);
    }
  }
}
