package dev.jointly.internal.engine.graph;

import java.util.ArrayList;
import java.util.List;

/**
 * A graph with the same weights as another, whose factors agree about where the mass is.
 *
 * <p>Take a state that no change of one variable improves. What such a change costs is taken out of
 * the variable's factors, and shared among them again evenly. Any product of some factors then has
 * a local maximum at that state, so that the tops of several products add up to little more than
 * log Z.
 *
 * @param rounding a bound on how far any state's log weight has moved
 */
public record BalancedGraph(FactorGraph graph, double rounding) {
  /** Balances a graph. Levels that a zero rules out at that state are left as they are. */
  public static BalancedGraph of(FactorGraph graph) {
    int[] levels = graph.levels();
    CoordinateAscent ascent = new CoordinateAscent(graph);
    int[] peak = ascent.peak();
    List<Factor> factors = new ArrayList<>();
    graph.factors().forEach(f -> factors.add(new Factor(f.variables(), f.logValues().clone())));
    double rounding = 0;
    for (int v = 0; v < levels.length; v++) {
      double[][] costs = ascent.changes(v, peak);
      double[] totals = CoordinateAscent.totals(costs, levels[v]);
      for (int k = 0; k < costs.length; k++) {
        double[] shifts = new double[levels[v]];
        double largest = 0;
        for (int level = 0; level < shifts.length; level++) {
          if (Double.isFinite(totals[level])) {
            shifts[level] = totals[level] / costs.length - costs[k][level];
            largest = Math.max(largest, Math.abs(totals[level]) + Math.abs(costs[k][level]));
          }
        }
        rounding +=
            2 * Math.ulp(largest) + shift(factors.get(ascent.factorsOf[v][k]), levels, v, shifts);
      }
    }
    return new BalancedGraph(new FactorGraph(levels, factors, graph.logConstant()), rounding);
  }

  /** Adds a term in one variable to a factor, and returns a bound on the rounding. */
  private static double shift(Factor factor, int[] levels, int v, double[] shifts) {
    int stride = 0;
    for (int variable : factor.variables()) {
      stride = variable == v ? 1 : stride * levels[variable];
    }
    double[] logs = factor.logValues();
    double largest = 0;
    for (int i = 0; i < logs.length; i++) {
      logs[i] += shifts[i / stride % levels[v]];
      largest = Double.isFinite(logs[i]) ? Math.max(largest, Math.abs(logs[i])) : largest;
    }
    return Math.ulp(largest);
  }
}
