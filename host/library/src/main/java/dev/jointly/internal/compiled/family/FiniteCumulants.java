package dev.jointly.internal.compiled.family;

import dev.jointly.internal.engine.batch.GraphBatch;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Monomial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cumulant function of finite variables, from a factor graph with a table for each scope. */
final class FiniteCumulants implements CumulantFunction {
  /** A statistic's value at an entry of the tables, where that is not 0. */
  private record Entry(int index, int statistic, double value) {}

  private final List<Entry> entries = new ArrayList<>();
  private final CompiledGraph graph;
  private final SufficientStatistics statistics;

  FiniteCumulants(
      Variables variables, int[] summed, List<Monomial> monomials, ContractionEngine engine) {
    int[] levels = variables.levels();
    Map<int[], Integer> offsets = new TreeMap<>(Arrays::compare);
    List<int[]> scopes = new ArrayList<>();
    int[] state = new int[levels.length];
    double[] point = new double[levels.length];
    int size = 0;
    for (int m = 0; m < monomials.size(); m++) {
      int[] scope = monomials.get(m).variables();
      double cells = Tables.cells(scope, levels);
      if (offsets.putIfAbsent(scope, size) == null) {
        LogMass.requireTabulable(scope, variables, Tabulator.MAX_CELLS);
        scopes.add(IntStream.of(scope).map(v -> Arrays.binarySearch(summed, v)).toArray());
        size = Math.addExact(size, (int) cells);
      }
      int offset = offsets.getOrDefault(scope, 0);
      for (int cell = 0; cell < cells; cell++) {
        Tables.locate(cell, scope, levels, state);
        for (int v : scope) {
          point[v] = state[v];
        }
        double value = monomials.get(m).at(point);
        if (value != 0) {
          entries.add(new Entry(offset + cell, m, value));
        }
      }
    }
    int[] own = IntStream.of(summed).map(v -> levels[v]).toArray();
    graph = CompiledGraph.of(GraphStructure.untied(own, scopes.toArray(int[][]::new)), engine);
    SufficientStatistics.Builder builder = SufficientStatistics.builder(size, monomials.size());
    entries.forEach(entry -> builder.add(entry.index, entry.statistic, entry.value));
    statistics = builder.build();
  }

  @Override
  public Moments at(double[] c, Tape tape, double weight, @Nullable Scores scores) {
    double[] logValues = new double[statistics.entries()];
    statistics.addLogValues(c, logValues);
    boolean plain = tape.order() == Tape.Order.VALUE;
    CompiledGraph.Evaluation sum =
        plain ? graph.logZ(logValues) : graph.logZAndMarginals(logValues);
    tape.ranOn(sum.backend());
    if (scores != null) {
      SufficientStatistics.Builder score =
          SufficientStatistics.builder(statistics.entries(), tape.dimension());
      for (Entry entry : entries) {
        SparseVector row = scores.jacobian()[entry.statistic];
        for (int i = 0; i < row.indices().length; i++) {
          score.add(entry.index, row.indices()[i], entry.value * row.values()[i]);
        }
      }
      scores.add(weight, StatisticCovariance.of(graph, logValues, score.build()));
    }
    return new Moments(
        sum.logZ(), plain ? new double[0] : statistics.means(sum.marginals()), sum.error());
  }

  /** A at each of many coefficient vectors, as one batch. {@code means} gets E[T] for each. */
  double[] at(double[][] coefficients, double @Nullable [][] means) {
    return GraphBatch.of(graph)
        .logZ(new double[statistics.entries()], statistics, coefficients, means);
  }

  @Override
  public void requireFinite(double[] c, double[] point) {}
}
