package dev.jointly.internal.montecarlo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Finds modes with tiny basins, such as a Boltzmann machine has for each hidden unit. A variable of
 * a typical state is clamped to another level while its neighbours adjust, and the state is kept if
 * the level then holds by itself. Not thread-safe.
 */
final class Perturbations {
  /** A variable whose interactions add up to less cannot hide a mode from Gibbs updates. */
  private static final double STRONG_INTERACTION = 6;

  /** A level holds if its log weight is within this of the best. */
  private static final double STABILITY_MARGIN = 3;

  private static final int MAX_STATES = 1024;
  private static final int MAX_CELLS = 1 << 23;

  /** The factors to look up: so many, and then so many more for each that the graph has. */
  private static final double BASE_LOOKUPS = 1e7;

  private static final double LOOKUPS_PER_FACTOR = 2048;

  private final Conditionals conditionals;
  private final int[] levels;
  private double lookups;

  private Perturbations(Conditionals conditionals) {
    this.conditionals = conditionals;
    levels = conditionals.graph().levels();
  }

  /** Tries the variables with the strongest interactions first. */
  static List<double[]> of(
      Conditionals conditionals,
      double[] strengths,
      List<double[]> typical,
      SplittableRandom random,
      Runnable checkLimits) {
    double[] keys = Arrays.stream(strengths).map(own -> -own * random.nextDouble(1, 1.5)).toArray();
    List<Integer> order =
        IntStream.range(0, strengths.length)
            .filter(v -> strengths[v] > STRONG_INTERACTION)
            .boxed()
            .sorted(Comparator.comparingDouble(v -> keys[v]))
            .toList();
    List<int[]> origins =
        typical.stream()
            .map(state -> Arrays.stream(state).mapToInt(level -> (int) level).toArray())
            .toList();
    return new Perturbations(conditionals).run(order, origins, random, checkLimits);
  }

  private List<double[]> run(
      List<Integer> order, List<int[]> origins, SplittableRandom random, Runnable checkLimits) {
    double budget = BASE_LOOKUPS + LOOKUPS_PER_FACTOR * conditionals.graph().factors().size();
    int most = Math.min(MAX_STATES, MAX_CELLS / Math.max(1, levels.length));
    List<double[]> found = new ArrayList<>();
    for (int v : order) {
      checkLimits.run();
      int[] origin = origins.get(random.nextInt(origins.size()));
      for (int level = 0; level < levels[v] && lookups < budget && found.size() < most; level++) {
        if (level != origin[v]) {
          int[] state = origin.clone();
          lookups += state.length / 16.0;
          state[v] = level;
          if (isStable(v, state)) {
            found.add(Arrays.stream(state).asDoubleStream().toArray());
          }
        }
      }
    }
    return found;
  }

  /** Adjusts the clamped variable's neighbours, then theirs, and then its own again. */
  private boolean isStable(int clamped, int[] state) {
    BitSet own = new BitSet();
    own.set(clamped);
    if (!adjust(adjust(own, clamped, state), clamped, state).isEmpty()) {
      adjust(own, clamped, state);
    }
    double[] logs = logs(clamped, state);
    return logs[state[clamped]] > logs[Categorical.argMax(logs)] - STABILITY_MARGIN;
  }

  /** Moves the neighbours of some variables to their best levels, and returns those that moved. */
  private BitSet adjust(BitSet variables, int clamped, int[] state) {
    BitSet neighbours = new BitSet();
    variables.stream()
        .forEach(v -> {
          for (int factor : conditionals.factorsOf()[v]) {
            for (int other : conditionals.graph().factors().get(factor).variables()) {
              neighbours.set(other, other != clamped);
            }
          }
        });
    BitSet moved = new BitSet();
    neighbours.stream()
        .forEach(v -> {
          int best = Categorical.argMax(logs(v, state));
          moved.set(v, best != state[v]);
          state[v] = best;
        });
    return moved;
  }

  private double[] logs(int variable, int[] state) {
    double[] logs = new double[levels[variable]];
    conditionals.logs(variable, state, logs);
    lookups += conditionals.factorsOf()[variable].length * logs.length / 2.0;
    return logs;
  }
}
