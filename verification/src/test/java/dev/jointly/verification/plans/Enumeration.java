package dev.jointly.verification.plans;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The true sums of a small graph, from the log weight of every state. */
final class Enumeration {
  private final int[] levels;
  private final List<List<Factor>> endingAt;
  private final int[] state;

  /** Each log weight is a multiple of 2⁻²⁰, which adds exactly, plus a small remainder. */
  private final double[] coarse;

  private final double[] fine;
  private int visited;

  private Enumeration(FactorGraph graph) {
    levels = graph.levels();
    endingAt = Graphs.byLastVariable(graph);
    state = new int[levels.length];
    coarse = new double[Arrays.stream(levels).reduce(1, Math::multiplyExact)];
    fine = new double[coarse.length];
  }

  /** The case that keeps up to four variables at random. */
  static Case of(FactorGraph graph, SplittableRandom random) {
    int count = graph.levels().length;
    int[] kept = Graphs.choose(random, count, Math.min(count, random.nextInt(1, 5)));
    return of(graph, Arrays.stream(kept).boxed().toList());
  }

  static Case of(FactorGraph graph, List<Integer> kept) {
    Enumeration states = new Enumeration(graph);
    states.visit(0, graph.logConstant(), 0);
    return states.sum(graph, kept);
  }

  private void visit(int variable, double coarseSum, double fineSum) {
    if (variable == levels.length) {
      coarse[visited] = coarseSum;
      fine[visited++] = fineSum;
      return;
    }
    for (state[variable] = 0; state[variable] < levels[variable]; state[variable]++) {
      double high = coarseSum;
      double low = fineSum;
      for (Factor factor : endingAt.get(variable)) {
        double log = factor.logValueAt(state, levels);
        double rounded = Math.rint(log * 0x1p20) * 0x1p-20;
        high += rounded;
        low += log == rounded ? 0 : log - rounded;
      }
      visit(variable + 1, high, low);
    }
  }

  private Case sum(FactorGraph graph, List<Integer> kept) {
    double top = Arrays.stream(coarse).max().orElseThrow();
    double[] weights = new double[coarse.length];
    if (top != Double.NEGATIVE_INFINITY) {
      Arrays.setAll(weights, i -> Math.exp((coarse[i] - top) + fine[i]));
    }
    // The JDK's sums of streams are compensated.
    double total = Arrays.stream(weights).sum();
    double[][] marginals = new double[levels.length][];
    Arrays.setAll(marginals, v -> margin(weights, total, List.of(v)));
    return new Case(graph, top + Math.log(total), marginals, kept, margin(weights, total, kept));
  }

  private double[] margin(double[] weights, double total, List<Integer> kept) {
    int[] sizes = kept.stream().mapToInt(v -> levels[v]).toArray();
    int[] strides =
        kept.stream()
            .mapToInt(v -> Arrays.stream(levels).skip(v + 1L).reduce(1, (a, b) -> a * b))
            .toArray();
    List<DoubleSummaryStatistics> cells =
        Stream.generate(DoubleSummaryStatistics::new)
            .limit(Arrays.stream(sizes).reduce(1, (a, b) -> a * b))
            .toList();
    for (int i = 0; i < weights.length; i++) {
      int cell = 0;
      for (int axis = 0; axis < sizes.length; axis++) {
        cell = cell * sizes[axis] + i / strides[axis] % sizes[axis];
      }
      cells.get(cell).accept(weights[i]);
    }
    return cells.stream().mapToDouble(cell -> cell.getSum() / total).toArray();
  }
}
