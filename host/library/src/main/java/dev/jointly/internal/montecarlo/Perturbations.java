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
  private static final double STRONG = 6;

  /** A level holds if its log weight is within this of the best. */
  private static final double HOLDS = 3;

  private static final int MAX_STATES = 1024;
  private static final int MAX_CELLS = 1 << 23;

  /** The factors to look up: so many, and then so many more for each that the graph has. */
  private static final double EFFORT = 1e7;

  private static final double EFFORT_EACH = 2048;

  private final Conditionals conditionals;
  private final int[] levels;
  private double effort;

  private Perturbations(Conditionals conditionals) {
    this.conditionals = conditionals;
    levels = conditionals.graph().levels();
  }

  /** Tries the variables with the strongest interactions first. */
  static List<double[]> of(
      Conditionals conditionals,
      double[] strengths,
      List<double[]> typical,
      SplittableRandom random) {
    double[] keys = Arrays.stream(strengths).map(own -> -own * random.nextDouble(1, 1.5)).toArray();
    List<Integer> order =
        IntStream.range(0, strengths.length)
            .filter(v -> strengths[v] > STRONG)
            .boxed()
            .sorted(Comparator.comparingDouble(v -> keys[v]))
            .toList();
    List<int[]> hosts =
        typical.stream()
            .map(state -> Arrays.stream(state).mapToInt(level -> (int) level).toArray())
            .toList();
    return new Perturbations(conditionals).run(order, hosts, random);
  }

  private List<double[]> run(List<Integer> order, List<int[]> hosts, SplittableRandom random) {
    double budget = EFFORT + EFFORT_EACH * conditionals.graph().factors().size();
    int most = Math.min(MAX_STATES, MAX_CELLS / Math.max(1, levels.length));
    List<double[]> found = new ArrayList<>();
    for (int v : order) {
      int[] host = hosts.get(random.nextInt(hosts.size()));
      for (int level = 0; level < levels[v] && effort < budget && found.size() < most; level++) {
        if (level != host[v]) {
          int[] state = host.clone();
          effort += state.length / 16.0;
          state[v] = level;
          if (holds(v, state)) {
            found.add(Arrays.stream(state).asDoubleStream().toArray());
          }
        }
      }
    }
    return found;
  }

  /** Adjusts the clamped variable's neighbours, then theirs, and then its own again. */
  private boolean holds(int clamped, int[] state) {
    BitSet own = new BitSet();
    own.set(clamped);
    if (!adjust(adjust(own, clamped, state), clamped, state).isEmpty()) {
      adjust(own, clamped, state);
    }
    double[] logs = logs(clamped, state);
    return logs[state[clamped]] > logs[Categorical.likeliest(logs)] - HOLDS;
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
          int best = Categorical.likeliest(logs(v, state));
          moved.set(v, best != state[v]);
          state[v] = best;
        });
    return moved;
  }

  private double[] logs(int variable, int[] state) {
    double[] logs = new double[levels[variable]];
    conditionals.logs(variable, state, logs);
    effort += conditionals.factorsOf()[variable].length * logs.length / 2.0;
    return logs;
  }
}
