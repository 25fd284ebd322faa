package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.Factor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds states of the finite variables that the tables' zeros allow. */
final class FeasibleStates {
  private static final int MAX_STEPS = 200_000;

  private final int[] levels;
  private final Map<Integer, List<Factor>> byLast = new TreeMap<>();
  private final int[] constrained;
  private boolean exhausted;

  FeasibleStates(List<Factor> tables, int[] levels) {
    this.levels = levels;
    Set<Integer> all = new TreeSet<>();
    for (Factor table : tables) {
      if (table.variables().length > 0 && table.hasZero()) {
        Arrays.stream(table.variables()).forEach(all::add);
        byLast
            .computeIfAbsent(
                Arrays.stream(table.variables()).max().orElseThrow(), _ -> new ArrayList<>())
            .add(table);
      }
    }
    constrained = all.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Whether a possible state is found that has these levels. */
  boolean allows(Map<Integer, Integer> fixed) {
    exhausted = false;
    if (constrained.length == 0) {
      return true;
    }
    int[] state = new int[levels.length];
    Arrays.fill(state, -1);
    int depth = 0;
    for (int step = 0; step < MAX_STEPS + 4L * constrained.length; step++) {
      int v = constrained[depth];
      Integer level = fixed.get(v);
      state[v] = level == null ? state[v] + 1 : state[v] < 0 ? level : levels[v];
      if (state[v] == levels[v]) {
        state[v] = -1;
        depth--;
      } else if (byLast.getOrDefault(v, List.of()).stream()
          .allMatch(table -> table.logValueAt(state, levels) > Double.NEGATIVE_INFINITY)) {
        depth++;
      }
      if (depth < 0 || depth == constrained.length) {
        exhausted = depth < 0;
        return !exhausted;
      }
    }
    return false;
  }

  /** Whether no possible state has these levels. */
  boolean excludes(Map<Integer, Integer> fixed) {
    return !allows(fixed) && exhausted;
  }
}
