package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Adds a multiple t of one continuous outcome's deviations from its least-squares coefficients to
 * each other one's, and changes the covariance to match: Δ → MΔ and Σ → MΣM′, with |M| = 1. It
 * needs the latent values.
 *
 * <p>Where the prior holds that outcome far from its fit, its errors act as a further covariate.
 * The others' coefficients then trade off against their covariances with it, along this line.
 */
record ShearMove(int source) implements Move {
  /** The width of the first interval, in sds of the normal part of the density of t. */
  private static final double SLICE_WIDTH = 8;

  /** Whether an outcome's errors owe more to its deviations than to its residuals. */
  static boolean isNeeded(ProbitState state, int outcome) {
    double squares = state.rows * state.scatter(new int[] {outcome}).get(0);
    return squares > 2 * state.crossProducts.get(outcome, outcome);
  }

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    state.cached = null;
    double[] deviation = state.deviations(new int[] {source}).data;
    for (int k = state.binary; k < state.outcomes(); k++) {
      if (k != source) {
        shear(state, k, deviation, draw(state, k, deviation, random));
      }
    }
  }

  private double draw(ProbitState state, int k, double[] deviation, RandomGenerator random) {
    double[] precisions = Matrices.factor(state.sigma).solve(Vectors.unit(state.outcomes(), k));
    double priorSlope = 0;
    for (int j = 0; j < deviation.length; j++) {
      priorSlope += state.gamma[k][j] * deviation[j] / state.basis.priorVariances()[j];
    }
    double slope = Matrices.times(state.crossProducts, precisions)[source] - priorSlope;
    double precision =
        precisions[k] * state.crossProducts.get(source, source)
            + state.basis.priorQuadraticForm(deviation);
    DoubleUnaryOperator logDensity =
        t -> {
          double variance =
              state.sigma.get(k, k)
                  + t * (2 * state.sigma.get(k, source) + t * state.sigma.get(source, source));
          return t * (slope - t * precision / 2)
              + Priors.logVariancePrior(variance, state.outcomes());
        };
    return SliceSampler.around(SLICE_WIDTH / Math.sqrt(precision), logDensity, random);
  }

  private void shear(ProbitState state, int k, double[] deviation, double t) {
    Vectors.add(state.gamma[k], t, deviation);
    for (int l = 0; l < state.outcomes(); l++) {
      state.sigma.add(k, l, t * state.sigma.get(source, l));
    }
    for (int l = 0; l < state.outcomes(); l++) {
      state.sigma.add(l, k, t * state.sigma.get(l, source));
    }
  }
}
