package dev.jointly.internal.engine.graph;

import java.util.ArrayList;
import java.util.List;

/**
 * A part of a graph that shares no factor with the rest. Each of its variables has two levels or
 * more.
 *
 * @param graph the part, with its variables numbered from zero and no constant
 * @param variables for each of them, its number in the whole graph, ascending
 * @param factors the same for its factors
 */
public record ConnectedComponent(FactorGraph graph, int[] variables, int[] factors) {
  /** The same part of another graph with the same declared structure. */
  ConnectedComponent within(FactorGraph whole) {
    List<Factor> own = whole.factors();
    if (variables.length < whole.levels().length || factors.length < own.size()) {
      own = new ArrayList<>(factors.length);
      for (int f = 0; f < factors.length; f++) {
        double[] logValues = whole.factors().get(factors[f]).logValues();
        own.add(new Factor(graph.factors().get(f).variables(), logValues));
      }
    }
    return new ConnectedComponent(
        new FactorGraph(graph.levels(), own, 0, graph.declared()), variables, factors);
  }
}
