package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A search for the modes of finite variables. Ordered modes are found from constant states, from
 * states grown along the interactions, and by cooling; disordered ones from random states.
 */
final class FiniteModeSearch {
  private static final int MAX_LEVELS = 32;
  private static final int SPANNING_TREE_STARTS = 16;

  /** The values of β through which the starts are cooled. */
  private static final double[] COOLING = {2, 1.5, 1.5, 2, 2, 3, 4, 8};

  private FiniteModeSearch() {}

  /** Takes a population whose base is uniform, and some starts to include. */
  static List<double[]> starts(
      Population population,
      int[] levels,
      Interactions interactions,
      List<double[]> perturbed,
      SplittableRandom random,
      Runnable checkLimits) {
    List<double[]> seeds = new ArrayList<>();
    int most = Math.min(MAX_LEVELS, Arrays.stream(levels).max().orElse(1));
    int hub = interactions.hub();
    for (int i = 0; levels.length > 0 && i < most; i++) {
      checkLimits.run();
      int level = most < MAX_LEVELS ? i : random.nextInt(Integer.MAX_VALUE);
      seeds.add(tilted(levels, level, 1, random));
      seeds.add(interactions.spanningTreeState(hub, level % levels[hub], random));
    }
    for (int i = 0; levels.length > 0 && i < SPANNING_TREE_STARTS; i++) {
      checkLimits.run();
      int root = random.nextInt(levels.length);
      seeds.add(
          interactions.spanningTreeState(
              root, i % 2 == 0 ? -1 : random.nextInt(levels[root]), random));
    }
    int chosen = seeds.size();
    while (seeds.size() < SIZE) {
      checkLimits.run();
      double tilt = random.nextBoolean() ? 0 : random.nextDouble();
      seeds.add(tilted(levels, random.nextInt(Integer.MAX_VALUE), tilt, random));
    }
    population.place(seeds);
    for (double beta : COOLING) {
      checkLimits.run();
      population.sweep(beta, new int[SIZE]);
    }
    // Of the random starts a quarter stay as they are, and a quarter are cooled and then shifted.
    for (int p = chosen; p < SIZE; p++) {
      if (p % 4 > 0) {
        double[] cooled = population.state(p);
        int shift = p % 4 == 1 ? random.nextInt(1, Math.max(2, most)) : 0;
        Arrays.setAll(cooled, v -> (cooled[v] + shift) % levels[v]);
        seeds.set(p, cooled);
      }
    }
    seeds.addAll(chosen, perturbed);
    // A few more starts are not worth another population.
    return chosen + perturbed.size() < SIZE / 3 ? seeds.subList(0, SIZE) : seeds;
  }

  /** Each variable takes a level with some probability, and is otherwise uniform. */
  private static double[] tilted(int[] levels, int level, double tilt, SplittableRandom random) {
    return IntStream.of(levels)
        .mapToDouble(count -> random.nextDouble() < tilt ? level % count : random.nextInt(count))
        .toArray();
  }
}
