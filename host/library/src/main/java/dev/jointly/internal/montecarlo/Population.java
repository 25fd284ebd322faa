package dev.jointly.internal.montecarlo;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Some independent particles that move together. Each starts from a component q of a normalised
 * base distribution, and reaches the density f along q·(f/q)^β. Not thread-safe.
 *
 * <p>A state is a particle's position in the source's own coordinates.
 */
public interface Population {
  /** How many particles a population has. */
  int SIZE = 256;

  /** A density, as something that particles can explore. Immutable. */
  interface Source {
    /** Particles that have yet to be drawn or placed. */
    Population create(SplittableRandom random);

    /** How many components the base distribution has. The first is broad. */
    int components();

    /**
     * At least a population of states, from a fresh search, which lie in or near as many modes as
     * it can find. The most deliberate come first, and the last two thirds of a population are
     * random.
     *
     * @param typical some states that annealed particles have reached
     */
    List<double[]> starts(List<double[]> typical, SplittableRandom random);

    /** Sets of a state's coordinates that may have modes of their own. */
    List<int[]> blocks();

    /** The same density, with further components for those states that they would fit better. */
    Source covering(List<double[]> states);

    /** For each variable that {@link #read} gives, its number of levels, or 0 if it has none. */
    int[] levels();

    /** About how long one sweep of a population takes on one core. */
    double sweepSeconds();

    /** Bounds from the mode of a state, which has had time to settle there. */
    default Bounds bounds(double[] state) {
      return new Bounds(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    }

    /** Independent parts, whose product is the density. */
    default List<Part> parts() {
      return List.of(new Part(this, IntStream.range(0, levels().length).toArray()));
    }

    /** Whether the particles move on the vector kernels. */
    default boolean onVectors() {
      return false;
    }
  }

  /**
   * What a distribution q that fits one mode tells.
   *
   * @param lower the mean of log(f/q) under q, which is proved to be at most log Z
   * @param upper log(f/q) at a draw from the mode, which is more than b below the log of the mode's
   *     mass with a probability under exp(−b)
   */
  record Bounds(double lower, double upper) {}

  /** A factor of a density, with the place in the whole of each of its variables. */
  record Part(Source source, int[] variables) {}

  /** Draws each particle from its component. */
  void draw(int[] components);

  /** Puts each particle at a state. */
  void place(List<double[]> states);

  /** A particle's state. */
  double[] state(int particle);

  /** Each particle's log(f/q) by component, in arrays that the next change may overwrite. */
  double[][] energies();

  /** Updates every variable, and leaves each particle's distribution at β as it is. */
  void sweep(double beta, int[] components);

  /** A particle's value of each variable. */
  double[] read(int particle);
}
