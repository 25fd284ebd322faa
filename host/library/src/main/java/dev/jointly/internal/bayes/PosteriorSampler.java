package dev.jointly.internal.bayes;

import java.util.List;
import java.util.random.RandomGenerator;

/** Starts Markov chains on one posterior. Thread-safe. */
public interface PosteriorSampler {
  /** The quantities that each draw reports, on the scale of the user's data. */
  List<String> names();

  /** The length of the warm-up, in which a chain adapts and forgets its start. */
  int warmUp();

  /** A chain that starts near the mode, and takes all its random numbers from one generator. */
  Chain start(RandomGenerator random);
}
