package dev.jointly.internal.bayes.probit;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Multiplies all of a probit's coefficients by one factor, with its latent values integrated out.
 * Near separation the posterior is a long cone, and this crosses its length in one step.
 */
record RadialMove(int outcome) implements Move {
  /** The width of the first interval for the factor's log. */
  private static final double REACH = 3;

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    Probit probit = Probit.of(state, outcome);
    double[] coefficients = probit.coefficients();
    ProbitLikelihood whole = probit.likelihood();
    ProbitLikelihood ray =
        new ProbitLikelihood(
            whole.columns().times(new double[][] {coefficients}),
            whole.signs(),
            whole.pass(),
            whole.rows());
    double spread = 1 / probit.variance(coefficients) - 1;
    double penalty = state.basis.penalty(probit.phi(coefficients));
    double shape = Priors.varianceShape(state.basis.width(), state.outcomes());
    DoubleUnaryOperator logDensity =
        log -> {
          double factor = Math.exp(log);
          double v = 1 / (1 + factor * factor * spread);
          return ray.at(new double[] {factor}).value()
              + shape * Math.log(v)
              - v * factor * factor * penalty / 2
              + coefficients.length * log;
        };

    double factor = Math.exp(SliceSampler.around(REACH, logDensity, random));
    state.known = null;
    probit.store(Arrays.stream(coefficients).map(c -> factor * c).toArray());
  }
}
