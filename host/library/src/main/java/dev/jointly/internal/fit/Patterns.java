package dev.jointly.internal.fit;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The distinct rows of some data, as levels, with how often each occurs. */
record Patterns(List<Pattern> list) {
  record Pattern(int[] state, int count) {
    boolean isComplete() {
      return IntStream.of(state).allMatch(level -> level != Pairwise.MISSING);
    }
  }

  /** Rows that are wholly missing say nothing, and are left out. */
  static Patterns of(int[][] rows) {
    Map<int[], Integer> counts = new TreeMap<>(Arrays::compare);
    for (int[] row : rows) {
      if (IntStream.of(row).anyMatch(level -> level != Pairwise.MISSING)) {
        counts.merge(row, 1, Integer::sum);
      }
    }
    return new Patterns(
        counts.entrySet().stream().map(e -> new Pattern(e.getKey(), e.getValue())).toList());
  }

  /** The complete rows, or else the others. */
  Patterns only(boolean complete) {
    return new Patterns(list.stream().filter(p -> p.isComplete() == complete).toList());
  }

  int rows() {
    return list.stream().mapToInt(Pattern::count).sum();
  }

  /** How many rows have each level of a variable. */
  double[] counts(int v, int levels) {
    double[] counts = new double[levels];
    for (Pattern pattern : list) {
      if (pattern.state[v] != Pairwise.MISSING) {
        counts[pattern.state[v]] += pattern.count;
      }
    }
    return counts;
  }
}
