package dev.jointly.internal.bayes.probit;

import java.util.random.RandomGenerator;

/** A Markov transition that leaves the posterior invariant. Once adapted, it is thread-safe. */
interface Move {
  void apply(ProbitState state, RandomGenerator random);
}
