package dev.jointly.probit;

import dev.jointly.fit.Vectors;
import java.util.random.RandomGenerator;

/** Takes the continuous outcomes' regression to the bulk of its posterior. */
final class Start {
  private static final int GRID = 200;
  private static final int ROUNDS = 5;

  private Start() {}

  static void continuous(State state, RandomGenerator random) {
    int[] some = state.from(state.binary);
    for (int k : some) {
      state.sigma.set(k, k, likeliestVariance(state, k));
    }
    for (int round = 0; round < ROUNDS && some.length > 0; round++) {
      Coefficients.draw(state, state.binary, random);
      state.setCovariance(some, state.scatter(some));
    }
  }

  /**
   * Where priors and data conflict, τ can have two modes: the fit is kept against the prior, or it
   * is given up and counted as error. No chain would cross between them, so a grid finds the
   * higher.
   */
  private static double likeliestVariance(State state, int k) {
    double squares = state.products.get(k, k);
    double all = squares + Vectors.dot(state.fits[k], state.fits[k]);
    double best = squares / state.rows;
    double greatest = Double.NEGATIVE_INFINITY;
    for (int i = 0; i <= GRID; i++) {
      double variance = squares / state.rows * Math.pow(all / squares, (double) i / GRID);
      double twice =
          -(state.rows - state.basis.width() - 1) * Math.log(variance)
              - squares / variance
              - 2 * Math.log1p(variance);
      for (int j = 0; j < state.basis.width(); j++) {
        double spread = variance + state.basis.variances()[j];
        twice -= Math.log(spread) + state.fits[k][j] * state.fits[k][j] / spread;
      }
      if (twice > greatest) {
        greatest = twice;
        best = variance;
      }
    }
    return best;
  }
}
