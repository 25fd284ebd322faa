package dev.jointly.internal.engine.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;

/** Propagates zeros: a level goes when some factor is zero wherever the variable takes it. */
final class ArcConsistency {
  private final int[] levels;
  private final int[][] possible;

  private ArcConsistency(int[] levels) {
    this.levels = levels;
    possible = new int[levels.length][];
    for (int v = 0; v < levels.length; v++) {
      boolean shared = v > 0 && levels[v] == levels[v - 1];
      possible[v] = shared ? possible[v - 1] : IntStream.range(0, levels[v]).toArray();
    }
  }

  /**
   * The levels of each variable that remain possible, ascending; all, if the structure is declared.
   */
  static int[][] of(FactorGraph graph) {
    ArcConsistency support = new ArcConsistency(graph.levels());
    List<Factor> withZeros = new ArrayList<>();
    for (Factor factor : graph.factors()) {
      if (graph.declared() == null && factor.hasZero()) {
        withZeros.add(factor);
      }
    }
    if (!withZeros.isEmpty()) {
      support.propagate(withZeros);
    }
    return support.possible;
  }

  private void propagate(List<Factor> factors) {
    int[][] factorsOf =
        Incidence.invert(
            levels.length, factors.stream().map(Factor::variables).toArray(int[][]::new));
    Queue<Integer> queue = new ArrayDeque<>();
    boolean[] queued = new boolean[factors.size()];
    Arrays.fill(queued, true);
    IntStream.range(0, factors.size()).forEach(queue::add);
    while (!queue.isEmpty()) {
      int next = queue.remove();
      int[] variables = factors.get(next).variables();
      boolean[][] seen = seenLevels(factors.get(next));
      for (int axis = 0; axis < variables.length; axis++) {
        if (keep(variables[axis], seen[axis])) {
          for (int other : factorsOf[variables[axis]]) {
            if (!queued[other]) {
              queued[other] = true;
              queue.add(other);
            }
          }
        }
      }
      queued[next] = false;
    }
  }

  /** For each axis, which of its possible levels occur in a non-zero entry. */
  private boolean[][] seenLevels(Factor factor) {
    int[] variables = factor.variables();
    boolean[][] seen = new boolean[variables.length][];
    for (int axis = 0; axis < variables.length; axis++) {
      seen[axis] = new boolean[possible[variables[axis]].length];
    }
    double[] values = factor.restrict(levels, possible).logValues();
    int[] position = new int[variables.length];
    for (double value : values) {
      for (int axis = 0; value != Double.NEGATIVE_INFINITY && axis < position.length; axis++) {
        seen[axis][position[axis]] = true;
      }
      for (int axis = position.length - 1; axis >= 0 && ++position[axis] == seen[axis].length; ) {
        position[axis--] = 0;
      }
    }
    return seen;
  }

  private boolean keep(int variable, boolean[] seen) {
    int[] kept = new int[seen.length];
    int count = 0;
    for (int i = 0; i < seen.length; i++) {
      if (seen[i]) {
        kept[count++] = possible[variable][i];
      }
    }
    possible[variable] = Arrays.copyOf(kept, count);
    return count < seen.length;
  }
}
