package dev.jointly.internal.montecarlo;

import java.util.Arrays;

/**
 * A base distribution.
 *
 * @param shares the probability of each of the source's components
 */
record Mixture(Population.Source source, double[] shares) {
  /** The probability that is kept for the broad component, and again for all of them evenly. */
  private static final double DEFENSIVE = 0.1;

  /** With equal shares. */
  static Mixture of(Population.Source source) {
    return new Mixture(source, new double[0]).extended(source);
  }

  /** With a source's further components, which get equal shares at the expense of the rest. */
  Mixture extended(Population.Source wider) {
    double[] next = new double[wider.components()];
    Arrays.setAll(next, k -> (k < shares.length ? shares[k] * shares.length : 1) / next.length);
    return new Mixture(wider, next);
  }

  /** With shares that go part of the way to the mass which each component's particles found. */
  Mixture reweighted(double[] masses, double part) {
    double total = Arrays.stream(masses).sum();
    if (!(total > 0) || shares.length == 1) {
      return this;
    }
    double[] next = new double[shares.length];
    Arrays.setAll(next, k -> (1 - 2 * DEFENSIVE) * masses[k] / total + DEFENSIVE / next.length);
    next[0] += DEFENSIVE;
    Arrays.setAll(next, k -> part * next[k] + (1 - part) * shares[k]);
    return new Mixture(source, next);
  }
}
