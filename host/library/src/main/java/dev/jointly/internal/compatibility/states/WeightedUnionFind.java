package dev.jointly.internal.compatibility.states;

import java.util.Arrays;

/** Disjoint sets whose members each have an offset from their root. */
final class WeightedUnionFind {
  /**
   * A member's root, and its offset from it.
   *
   * @param roundingBound a bound on the offset's error
   */
  record RootOffset(int root, double offset, double roundingBound) {}

  private final int[] parents;
  private final int[] sizes;
  private final double[] offsets;
  private final double[] roundingBound;

  WeightedUnionFind(int members) {
    parents = new int[members];
    sizes = new int[members];
    offsets = new double[members];
    roundingBound = new double[members];
    Arrays.setAll(parents, member -> member);
    Arrays.fill(sizes, 1);
  }

  RootOffset find(int member) {
    int root = member;
    double offset = 0;
    double error = 0;
    for (; parents[root] != root; root = parents[root]) {
      offset += offsets[root];
      error += roundingBound[root];
    }
    return new RootOffset(root, offset, error);
  }

  /** Joins two roots so that the second's offset exceeds the first's by {@code difference}. */
  void join(int first, int second, double difference, double error) {
    if (first == second) {
      return;
    }
    boolean swap = sizes[first] < sizes[second];
    int root = swap ? second : first;
    int child = swap ? first : second;
    parents[child] = root;
    sizes[root] += sizes[child];
    offsets[child] = swap ? -difference : difference;
    roundingBound[child] = error;
  }
}
