package dev.jointly.internal.engine.graph;

import java.util.Arrays;
import java.util.SplittableRandom;

/** A search for a state of great weight, one variable at a time. */
public final class CoordinateAscent {
  private static final int STARTS = 16;
  private static final int MAX_SWEEPS = 30;

  private final FactorGraph graph;
  final int[][] factorsOf;

  /** Prepares a search of a graph. */
  public CoordinateAscent(FactorGraph graph) {
    this.graph = graph;
    factorsOf =
        Incidence.invert(
            graph.levels().length,
            graph.factors().stream().map(Factor::variables).toArray(int[][]::new));
  }

  /** The best end of some seeded ascents. */
  public int[] peak() {
    int[] levels = graph.levels();
    SplittableRandom random = new SplittableRandom(0);
    int[] best = new int[levels.length];
    for (int start = 0; start < STARTS; start++) {
      int[] state = Arrays.stream(levels).map(random::nextInt).toArray();
      boolean moved = true;
      for (int sweep = 0; moved && sweep < MAX_SWEEPS; sweep++) {
        moved = false;
        for (int v = 0; v < state.length; v++) {
          double[] totals = totals(changes(v, state), levels[v]);
          for (int level = 0; level < totals.length; level++) {
            if (totals[level] > totals[state[v]]) {
              state[v] = level;
              moved = true;
            }
          }
        }
      }
      best = graph.logWeight(state) > graph.logWeight(best) ? state : best;
    }
    return best;
  }

  /** For each of a variable's factors, its log at each level, with the rest of a state held. */
  double[][] changes(int v, int[] state) {
    int[] factors = factorsOf[v];
    int held = state[v];
    double[][] logs = new double[factors.length][graph.levels()[v]];
    for (int level = 0; level < graph.levels()[v]; level++) {
      state[v] = level;
      for (int k = 0; k < factors.length; k++) {
        logs[k][level] = graph.factors().get(factors[k]).logValueAt(state, graph.levels());
      }
    }
    state[v] = held;
    return logs;
  }

  static double[] totals(double[][] logs, int levels) {
    double[] totals = new double[levels];
    for (int level = 0; level < levels; level++) {
      CompensatedSum total = CompensatedSum.ZERO;
      for (double[] own : logs) {
        total = total.plus(own[level]);
      }
      totals[level] = total.value();
    }
    return totals;
  }
}
