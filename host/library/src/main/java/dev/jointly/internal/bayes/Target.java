package dev.jointly.internal.bayes;

import java.util.List;
import java.util.random.RandomGenerator;

/** A posterior that chains can explore. Thread-safe. */
public interface Target {
  /** The quantities that each draw reports, on the scale of the user's data. */
  List<String> names();

  /** How many iterations a chain needs to tune itself and to forget its start. */
  int warmUp();

  /** A chain that starts near the mode, and takes all its random numbers from one generator. */
  Chain start(RandomGenerator random);
}
