package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.GraphStructure;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A connected set of missing variables whose neighbours are all observed. Given a row, it is a
 * graph of its own: a table for each variable, and one for each larger set that a factor leaves
 * free. Variables are renumbered and tables sorted, so that components of one shape share a plan.
 */
final class Component {
  /** Ascending. */
  final int[] variables;

  /** The factors of the whole graph that hold any of them, ascending. */
  final int[] factors;

  /** For each factor, where the table of its free variables starts among the component's. */
  final int[] offsets;

  /** For each factor and state of its free variables, the distance from the row's own entry. */
  final int[][] displacements;

  /** The component's graph. Its first tables are those of the single variables, in order. */
  final Shape shape;

  /** The levels and scopes of an untied graph, as a key. */
  record Shape(int[] levels, int[][] scopes, int hash) {
    GraphStructure structure() {
      return GraphStructure.untied(levels, scopes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Shape that
          && Arrays.equals(levels, that.levels)
          && Arrays.deepEquals(scopes, that.scopes);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  Component(int[] variables, int[] levels, int[][] scopes, int[][] factorsOf) {
    this.variables = variables;
    factors =
        Arrays.stream(variables)
            .flatMap(v -> Arrays.stream(factorsOf[v]))
            .sorted()
            .distinct()
            .toArray();
    Map<int[], Integer> starts =
        new TreeMap<>((a, b) -> a.length != b.length ? a.length - b.length : Arrays.compare(a, b));
    int[] ownLevels = new int[variables.length];
    for (int v = 0; v < variables.length; v++) {
      ownLevels[v] = levels[variables[v]];
      starts.put(new int[] {v}, 0);
    }
    int[][] free = new int[factors.length][];
    displacements = new int[factors.length][];
    for (int i = 0; i < factors.length; i++) {
      free[i] = local(scopes[factors[i]]);
      starts.put(free[i], 0);
      int[] global = new int[free[i].length];
      for (int axis = 0; axis < global.length; axis++) {
        global[axis] = variables[free[i][axis]];
      }
      displacements[i] = Strides.indices(levels, global, scopes[factors[i]], 0);
    }
    int entries = 0;
    for (Map.Entry<int[], Integer> table : starts.entrySet()) {
      table.setValue(entries);
      entries += Strides.states(ownLevels, table.getKey());
    }
    offsets = new int[factors.length];
    Arrays.setAll(offsets, i -> starts.getOrDefault(free[i], 0));
    int[][] ownScopes = starts.keySet().toArray(int[][]::new);
    shape =
        new Shape(
            ownLevels, ownScopes, 31 * Arrays.deepHashCode(ownScopes) + Arrays.hashCode(ownLevels));
  }

  /** The component's numbers for those of a scope's variables that it has, ascending. */
  private int[] local(int[] scope) {
    int[] local = new int[scope.length];
    int count = 0;
    for (int variable : scope) {
      local[count] = Arrays.binarySearch(variables, variable);
      count += local[count] < 0 ? 0 : 1;
    }
    Arrays.sort(local, 0, count);
    return Arrays.copyOf(local, count);
  }
}
