package dev.jointly.internal.bayes.probit;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Multiplies all of a probit's coefficients by one factor, with its latent values integrated out.
 * Near separation the posterior is a long cone, and this crosses its length in one step.
 */
record ScaleMove(int outcome) implements Move {
  /** The width of the first interval for the factor's log. */
  private static final double SLICE_WIDTH = 3;

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    ConditionalProbit probit = ConditionalProbit.of(state, outcome);
    double[] coefficients = probit.coefficients();
    ProbitLikelihood full = probit.likelihood();
    ProbitLikelihood ray =
        new ProbitLikelihood(
            full.columns().times(new double[][] {coefficients}),
            full.signs(),
            full.pass(),
            full.rows());
    double thetaSTheta = 1 / probit.variance(coefficients) - 1;
    double quadraticForm = state.basis.priorQuadraticForm(probit.phi(coefficients));
    double shape = Priors.varianceShape(state.basis.width(), state.outcomes());
    DoubleUnaryOperator logDensity =
        log -> {
          double factor = Math.exp(log);
          double v = 1 / (1 + factor * factor * thetaSTheta);
          return ray.at(new double[] {factor}).value()
              + shape * Math.log(v)
              - v * factor * factor * quadraticForm / 2
              + coefficients.length * log;
        };

    double factor = Math.exp(SliceSampler.around(SLICE_WIDTH, logDensity, random));
    state.cached = null;
    probit.store(Arrays.stream(coefficients).map(c -> factor * c).toArray());
  }
}
