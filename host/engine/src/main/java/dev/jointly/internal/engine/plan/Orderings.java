package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.graph.GraphStructure;
import java.util.List;
import java.util.Optional;

/** The planner's ways through a whole graph, for recursions that are not programs. */
public final class Orderings {
  private Orderings() {}

  /** An order of elimination, or nothing if every order is hopelessly wide. */
  public static Optional<int[]> elimination(int[] levels, int[][] scopes) {
    return Planner.order(structure(levels, scopes)).map(EliminationOrder::variables);
  }

  /**
   * The sweep of a binary pairwise graph that writes the fewest entries, if any is narrow enough.
   */
  public static Optional<List<SweepColumn>> sweep(int[] levels, int[][] scopes) {
    InteractionGraph graph = new InteractionGraph(structure(levels, scopes));
    boolean[] kept = new boolean[levels.length];
    List<EliminationOrder> fronts = FrontalOrders.of(graph, kept);
    double narrowest = fronts.stream().mapToDouble(EliminationOrder::width).min().orElseThrow();
    Optional<List<SweepColumn>> best = Optional.empty();
    for (EliminationOrder front : fronts) {
      // A front has one variable more than its sweep has tracks, and no track can be fuller than
      // full.
      boolean unbeatable =
          entries(best) * (narrowest - 1) <= levels.length * StrictMath.pow(2, narrowest - 1);
      if (front.width() < narrowest + 2.5 && !unbeatable) {
        Optional<List<SweepColumn>> own = Tracks.columns(graph, front.variables(), kept);
        best = entries(own) < entries(best) ? own : best;
      }
    }
    return best;
  }

  private static double entries(Optional<List<SweepColumn>> sweep) {
    return sweep
        .map(columns -> Math.scalb((double) columns.size(), columns.getFirst().heads().length))
        .orElse(Double.POSITIVE_INFINITY);
  }

  private static Structure structure(int[] levels, int[][] scopes) {
    GraphStructure untied = GraphStructure.untied(levels, scopes);
    return new Structure(untied.with(new double[untied.entries()]));
  }
}
