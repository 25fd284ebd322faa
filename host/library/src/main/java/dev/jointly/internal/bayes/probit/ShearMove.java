package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Adds a multiple t of one continuous outcome's departures from its fits to each other one's, and
 * changes the covariance to match: Δ → MΔ and Σ → MΣM′, with |M| = 1. It needs the latent values.
 *
 * <p>Where the prior holds that outcome far from its fit, its errors act as a further covariate.
 * The others' coefficients then trade off against their covariances with it, along this line.
 */
record ShearMove(int source) implements Move {
  /** The width of the first interval, in sds of the normal part of the density of t. */
  private static final double REACH = 8;

  /** Whether an outcome's errors owe more to its departures than to its residuals. */
  static boolean suits(ProbitState state, int outcome) {
    double squares = state.rows * state.scatter(new int[] {outcome}).get(0);
    return squares > 2 * state.products.get(outcome, outcome);
  }

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    state.known = null;
    double[] departure = state.departures(new int[] {source}).data;
    for (int k = state.binary; k < state.outcomes(); k++) {
      if (k != source) {
        shear(state, k, departure, draw(state, k, departure, random));
      }
    }
  }

  private double draw(ProbitState state, int k, double[] departure, RandomGenerator random) {
    double[] precisions =
        Matrices.solve(Matrices.factor(state.sigma), Vectors.unit(state.outcomes(), k));
    double pull = 0;
    for (int j = 0; j < departure.length; j++) {
      pull += state.gamma[k][j] * departure[j] / state.basis.variances()[j];
    }
    double slope = Matrices.times(state.products, precisions)[source] - pull;
    double curvature =
        precisions[k] * state.products.get(source, source) + state.basis.penalty(departure);
    DoubleUnaryOperator logDensity =
        t -> {
          double variance =
              state.sigma.get(k, k)
                  + t * (2 * state.sigma.get(k, source) + t * state.sigma.get(source, source));
          return t * (slope - t * curvature / 2) + Priors.logVariance(variance, state.outcomes());
        };
    return SliceSampler.around(REACH / Math.sqrt(curvature), logDensity, random);
  }

  private void shear(ProbitState state, int k, double[] departure, double t) {
    Vectors.add(state.gamma[k], t, departure);
    for (int l = 0; l < state.outcomes(); l++) {
      state.sigma.add(k, l, t * state.sigma.get(source, l));
    }
    for (int l = 0; l < state.outcomes(); l++) {
      state.sigma.add(l, k, t * state.sigma.get(l, source));
    }
  }
}
