package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Consecutive slices that are all the states of one graph, so that any plan can sum them.
 *
 * @param graph the job's graph, with the other states made impossible
 * @param slices how many slices it covers
 */
public record SliceRange(FactorGraph graph, long slices) {
  /**
   * The largest box that starts at slice {@code from} and ends by {@code to}. A range takes at most
   * two for each sliced variable.
   */
  public static SliceRange at(FactorGraph graph, int[] sliced, long from, long to) {
    int[] levels = graph.levels();
    int[] state = new int[levels.length];
    Slices.seek(state, sliced, levels, from);
    List<Factor> factors = new ArrayList<>(graph.factors());
    long stride = Slices.count(sliced, levels);
    long count = 1;
    for (int variable : sliced) {
      stride /= levels[variable];
      long whole = from % stride == 0 ? (to - from) / stride : 0;
      count = Math.clamp(whole, 1, levels[variable] - state[variable]);
      double[] mask = new double[levels[variable]];
      Arrays.fill(mask, Double.NEGATIVE_INFINITY);
      Arrays.fill(mask, state[variable], state[variable] + (int) count, 0);
      factors.add(new Factor(new int[] {variable}, mask));
      if (whole > 0) {
        break;
      }
    }
    return new SliceRange(new FactorGraph(levels, factors, graph.logConstant()), count * stride);
  }
}
