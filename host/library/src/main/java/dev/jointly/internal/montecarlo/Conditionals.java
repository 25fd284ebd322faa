package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Incidence;
import java.util.Arrays;

/**
 * A graph, indexed so that each variable's conditional is quick to read off.
 *
 * @param factorsOf for each variable, the indices of its factors
 */
record Conditionals(FactorGraph graph, int[][] factorsOf) {
  static Conditionals of(FactorGraph graph) {
    return new Conditionals(graph, Incidence.invert(graph.levels().length, scopes(graph)));
  }

  static int[][] scopes(FactorGraph graph) {
    return graph.factors().stream().map(Factor::variables).toArray(int[][]::new);
  }

  /** Writes the log weight of each level of a variable, with the rest of a state held. */
  void logs(int variable, int[] state, double[] logs) {
    Arrays.fill(logs, 0);
    int[] levels = graph.levels();
    for (int index : factorsOf[variable]) {
      Factor factor = graph.factors().get(index);
      int cell = 0;
      int stride = 0;
      for (int v : factor.variables()) {
        cell = cell * levels[v] + (v == variable ? 0 : state[v]);
        stride = v == variable ? 1 : stride * levels[v];
      }
      for (int level = 0; level < logs.length; level++) {
        logs[level] += factor.logValues()[cell + level * stride];
      }
    }
  }
}
