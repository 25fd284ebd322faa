package dev.jointly.internal.montecarlo;

import java.util.List;

/**
 * Some independent particles that move together. Each starts from a component q of a normalised
 * base distribution, and reaches the density f along q·(f/q)^β. Not thread-safe.
 *
 * <p>A state is a particle's position in the target's own coordinates.
 */
public interface Population {
  /** How many particles a population has. */
  int SIZE = 256;

  /** Draws each particle from its component. */
  void draw(int[] components);

  /** Puts each particle at a state. */
  void place(List<double[]> states);

  /** A particle's state. */
  double[] state(int particle);

  /** Each particle's log(f/q) by component, in arrays that the next change may overwrite. */
  double[][] logRatios();

  /** Updates every variable, by a Markov kernel that leaves q^(1−β)·f^β invariant. */
  void sweep(double beta, int[] components);

  /** A particle's value of each variable. */
  double[] read(int particle);
}
