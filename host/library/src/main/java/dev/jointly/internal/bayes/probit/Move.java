package dev.jointly.internal.bayes.probit;

import java.util.random.RandomGenerator;

/** A step of a chain, which leaves the posterior as it is. Once tuned, it is thread-safe. */
interface Move {
  void apply(ProbitState state, RandomGenerator random);
}
