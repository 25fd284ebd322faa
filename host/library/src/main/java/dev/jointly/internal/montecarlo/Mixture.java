package dev.jointly.internal.montecarlo;

import java.util.Arrays;

/**
 * The base distribution Σ s_k·q_k of AIS, as a defensive mixture.
 *
 * @param proportions the probability of each of the target's components
 */
record Mixture(TargetDensity target, double[] proportions) {
  /**
   * The probability that is kept for the overdispersed component, and again for all of them evenly.
   */
  private static final double DEFENSIVE_PROPORTION = 0.1;

  /** With equal proportions. */
  static Mixture of(TargetDensity target) {
    return new Mixture(target, new double[0]).extended(target);
  }

  /** With a target's further components, which get equal proportions at the expense of the rest. */
  Mixture extended(TargetDensity wider) {
    double[] next = new double[wider.components()];
    Arrays.setAll(
        next,
        k -> (k < proportions.length ? proportions[k] * proportions.length : 1) / next.length);
    return new Mixture(wider, next);
  }

  /**
   * With proportions that go part of the way to the mass which each component's particles found.
   */
  Mixture reweighted(double[] masses, double part) {
    double total = Arrays.stream(masses).sum();
    if (!(total > 0) || proportions.length == 1) {
      return this;
    }
    double[] next = new double[proportions.length];
    Arrays.setAll(
        next,
        k ->
            (1 - 2 * DEFENSIVE_PROPORTION) * masses[k] / total
                + DEFENSIVE_PROPORTION / next.length);
    next[0] += DEFENSIVE_PROPORTION;
    Arrays.setAll(next, k -> part * next[k] + (1 - part) * proportions[k]);
    return new Mixture(target, next);
  }
}
