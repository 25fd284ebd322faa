package dev.jointly.internal.engine.moments;

import dev.jointly.internal.engine.batch.GraphBatch;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Covariances from one gradient for each part that a statistic has in a factor. If s ≥ 0 is such a
 * part, and E′ is the mean once the weights are multiplied by 1 + c·s, then for any c
 *
 * <pre>Cov(s, T) = (E′[T] − E[T]) · (1/c + E[s])</pre>
 *
 * Taking c = 1/E[s] keeps the digits of a rare event's covariances. No zero is made or lost, so
 * every tilt has the same plan. A factor with more statistics than entries tilts its entries.
 */
final class FactorTilting {
  /** The largest c·s, which keeps a table's range from growing much. */
  private static final double MAX_TILT = 1e12;

  /** A batch has at most so many members, and so many log values in all. */
  private static final int MAX_MEMBERS = 256;

  private static final int MAX_VALUES = 1 << 20;

  /** A function s of one factor, and the multiple of it that each of some statistics holds. */
  private record Tilt(int factor, double[] part, int[] statistics, double[] multiples) {}

  private final UntiedModel model;
  private final GraphBatch batch;
  private final ExecutionContext context;
  private final double[] marginals;
  private final double[][] covariance;
  private final List<Tilt> pending = new ArrayList<>();

  private FactorTilting(UntiedModel model, CompiledGraph graph, ExecutionContext context) {
    this.model = model;
    batch = GraphBatch.of(graph);
    this.context = context;
    marginals = graph.logZAndMarginals(model.logValues).marginals();
    covariance = new double[model.statistics()][model.statistics()];
  }

  /** How many gradients it takes. */
  static double passes(GraphStructure structure, SufficientStatistics statistics) {
    int[] tableOf = new int[structure.entries()];
    int[] counts = new int[structure.tableCount()];
    for (int table = 0; table < counts.length; table++) {
      Arrays.fill(tableOf, structure.offset(table), structure.offset(table + 1), table);
    }
    for (int k = 0; k < statistics.parameters(); k++) {
      int[] entries = statistics.columnEntries(k);
      for (int i = 0; i < entries.length; i++) {
        counts[tableOf[entries[i]]] +=
            i > 0 && tableOf[entries[i]] == tableOf[entries[i - 1]] ? 0 : 1;
      }
    }
    double passes = 1;
    for (int table : structure.tables()) {
      passes += Math.min(counts[table], structure.size(table) - 1);
    }
    return passes;
  }

  /** The graph must have the model's structure. */
  static double[][] covariance(UntiedModel model, CompiledGraph graph, ExecutionContext context) {
    FactorTilting tilting = new FactorTilting(model, graph, context);
    for (int factor = 0; factor < model.factors(); factor++) {
      tilting.addFactor(factor);
    }
    tilting.flush();
    return UntiedModel.symmetric(tilting.covariance);
  }

  private void addFactor(int factor) {
    int[] statistics = model.statistics(factor);
    int at = model.structure.offset(factor);
    int size = model.structure.size(factor);
    if (statistics.length < size) {
      for (int k : statistics) {
        add(new Tilt(factor, model.excess(k, factor), new int[] {k}, new double[] {1}));
      }
      return;
    }
    // The indicators add up to 1, so the likeliest entry needs no tilt of its own.
    int base = model.mode(factor, marginals);
    for (int entry = at; entry < at + size; entry++) {
      int own = entry;
      int[] differing =
          IntStream.of(statistics)
              .filter(k -> model.value(k, own) != model.value(k, base))
              .toArray();
      double[] indicator = new double[size];
      indicator[entry - at] = 1;
      double[] multiples =
          IntStream.of(differing)
              .mapToDouble(k -> model.value(k, own) - model.value(k, base))
              .toArray();
      add(new Tilt(factor, indicator, differing, multiples));
    }
  }

  private void add(Tilt tilt) {
    if (tilt.statistics.length > 0 && model.mean(tilt.part, tilt.factor, marginals) > 0) {
      pending.add(tilt);
    }
    if (pending.size() >= Math.clamp(MAX_VALUES / marginals.length, 1, MAX_MEMBERS)) {
      flush();
    }
  }

  private void flush() {
    context.checkLimits(StatisticCovariance.WORK);
    double[][] logTilts = new double[pending.size()][marginals.length];
    double[] scales = new double[logTilts.length];
    for (int m = 0; m < logTilts.length; m++) {
      Tilt tilt = pending.get(m);
      double mean = model.mean(tilt.part, tilt.factor, marginals);
      double unit = mean;
      for (double value : tilt.part) {
        unit = Math.max(unit, value / MAX_TILT);
      }
      for (int i = 0; i < tilt.part.length; i++) {
        logTilts[m][model.structure.offset(tilt.factor) + i] =
            StrictMath.log1p(tilt.part[i] / unit);
      }
      scales[m] = unit + mean;
    }
    double[][] tilted = new double[logTilts.length][marginals.length];
    batch.logZ(model.logValues, SufficientStatistics.identity(marginals.length), logTilts, tilted);
    for (int m = 0; m < tilted.length; m++) {
      Tilt tilt = pending.get(m);
      double[] shift = model.shift(marginals, tilted[m]);
      for (int i = 0; i < tilt.statistics.length; i++) {
        double[] row = covariance[tilt.statistics[i]];
        for (int l = 0; l < row.length; l++) {
          row[l] += tilt.multiples[i] * scales[m] * shift[l];
        }
      }
    }
    pending.clear();
  }
}
