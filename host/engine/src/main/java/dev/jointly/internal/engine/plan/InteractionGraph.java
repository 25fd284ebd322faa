package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.graph.Incidence;
import java.util.Arrays;

/** Which variables share a factor. */
final class InteractionGraph {
  /** A table with more bits than this in its index cannot even be described. */
  static final int MAX_BITS = 62;

  final Structure structure;
  final int[][] factorsOf;
  final int[][] of;

  /** The base-2 log of each variable's level count. */
  final double[] bits;

  InteractionGraph(Structure structure) {
    this.structure = structure;
    int count = structure.levels.length;
    factorsOf = Incidence.invert(count, structure.scopes);
    of = new int[count][];
    bits = new double[count];
    int[] found = new int[count];
    int[] foundFor = new int[count];
    for (int v = 0; v < count; v++) {
      int degree = 0;
      foundFor[v] = v + 1;
      for (int factor : factorsOf[v]) {
        for (int other : structure.scopes[factor]) {
          if (foundFor[other] != v + 1) {
            foundFor[other] = v + 1;
            found[degree++] = other;
          }
        }
      }
      of[v] = Arrays.copyOf(found, degree);
      bits[v] = StrictMath.log(structure.levels[v]) / StrictMath.log(2);
    }
  }

  int count() {
    return of.length;
  }

  /**
   * Whether some variables each have more than {@link #MAX_BITS} of neighbours among themselves, so
   * that no order can be narrow enough. Linear time, where a search would be cubic.
   */
  boolean exceedsMaxWidth() {
    double[] around = new double[count()];
    int[] queue = new int[count()];
    int queued = 0;
    for (int v = 0; v < count(); v++) {
      for (int other : of[v]) {
        around[v] += bits[other];
      }
      if (around[v] <= MAX_BITS) {
        queue[queued++] = v;
      }
    }
    for (int next = 0; next < queued; next++) {
      for (int other : of[queue[next]]) {
        if (around[other] > MAX_BITS && (around[other] -= bits[queue[next]]) <= MAX_BITS) {
          queue[queued++] = other;
        }
      }
    }
    return queued < count();
  }
}
