package dev.jointly.internal.montecarlo;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * An unnormalised density f, with a base mixture and Markov kernels for annealing to it. Immutable.
 */
public interface TargetDensity {
  /** Particles that have yet to be drawn or placed. */
  Population create(SplittableRandom random);

  /** How many components the base distribution has. The first is overdispersed. */
  int components();

  /**
   * At least a population of states, from a fresh search, which lie in or near as many modes as it
   * can find. The most deliberate come first, and the last two thirds of a population are random.
   *
   * @param typical some states that annealed particles have reached
   */
  List<double[]> starts(List<double[]> typical, SplittableRandom random);

  /** Sets of a state's coordinates that may have modes of their own. */
  List<int[]> blocks();

  /** The same density, with further components for those states that they would fit better. */
  TargetDensity withComponentsAt(List<double[]> states);

  /**
   * For each variable that {@link Population#read} gives, its number of levels, or 0 if it has
   * none.
   */
  int[] levels();

  /** About how long one sweep of a population takes on one core. */
  double sweepSeconds();

  /** Bounds from the mode of a state, which has been burnt in there. */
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

  /**
   * What a distribution q that fits one mode tells.
   *
   * @param lower the evidence lower bound E_q log(f/q), which is at most log Z
   * @param upper log(f/q) at a draw from the mode, which is more than b below the log of the mode's
   *     mass with a probability under exp(−b)
   */
  record Bounds(double lower, double upper) {}

  /** A factor of a density, with the place in the whole of each of its variables. */
  record Part(TargetDensity target, int[] variables) {}
}
