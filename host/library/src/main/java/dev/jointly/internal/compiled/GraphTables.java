package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.batch.GraphBatch;
import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.Tables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A factor graph with fixed numbers, compiled for questions about many rows or many tables. */
public final class GraphTables {
  /**
   * The marginals of all variables and of all pairs that share a factor.
   *
   * @param pairs by the two variables, the earlier first, their table in row-major order
   */
  public record PairMarginals(
      CompiledGraph.Evaluation sum,
      double[][] singles,
      SortedMap<int[], double[]> pairs,
      double entropy) {}

  private final FactorGraph graph;
  private final ContractionEngine engine;

  /** Plans nothing until it is asked. */
  public GraphTables(FactorGraph graph, ContractionEngine engine) {
    this.graph = graph;
    this.engine = engine;
  }

  /** Some tables, one after another. */
  static double[] logValues(List<Factor> factors) {
    return factors.stream().flatMapToDouble(factor -> Arrays.stream(factor.logValues())).toArray();
  }

  /** For each row of levels, with −1 for a missing one, the log of its states' total weight. */
  public double[] logMasses(int[][] evidence) {
    double[] masses =
        GraphBatch.of(compile(graph.factors())).logMasses(logValues(graph.factors()), evidence);
    Arrays.setAll(masses, row -> masses[row] + graph.logConstant());
    return masses;
  }

  /** As {@link GraphBatch#posteriors}. */
  public double[][][] posteriors(int[][] evidence) {
    return GraphBatch.of(compile(graph.factors())).posteriors(logValues(graph.factors()), evidence);
  }

  /**
   * One backward pass gives each factor's marginal μ, and the entropy is log Z − Σ μ·log(factor).
   * Nothing is returned if Z is 0.
   */
  public Optional<PairMarginals> pairMarginals() {
    int[] levels = graph.levels();
    List<Factor> factors = new ArrayList<>();
    for (int v = 0; v < levels.length; v++) {
      factors.add(Tables.zeros(new int[] {v}, levels));
    }
    factors.addAll(graph.factors());
    double[] logValues = logValues(factors);
    CompiledGraph compiled = compile(factors);
    CompiledGraph.Evaluation sum = compiled.logZAndMarginals(logValues);
    if (sum.logZ() + graph.logConstant() == Double.NEGATIVE_INFINITY) {
      return Optional.empty();
    }
    double[][] singles = new double[levels.length][];
    SortedMap<int[], double[]> pairs = new TreeMap<>(Arrays::compare);
    CompensatedSum entropy = CompensatedSum.ZERO.plus(sum.logZ());
    for (int f = 0; f < factors.size(); f++) {
      int from = compiled.structure().offset(f);
      double[] marginal =
          Arrays.copyOfRange(sum.marginals(), from, from + compiled.structure().size(f));
      Arrays.setAll(marginal, entry -> Math.min(marginal[entry], 1));
      if (f < levels.length) {
        singles[f] = marginal;
      } else {
        addPairs(factors.get(f).variables(), marginal, pairs);
        entropy = entropy.plus(-mean(marginal, factors.get(f).logValues()));
      }
    }
    return Optional.of(
        new PairMarginals(
            new CompiledGraph.Evaluation(
                sum.logZ() + graph.logConstant(), sum.marginals(), sum.error(), sum.backend()),
            singles,
            pairs,
            Math.max(entropy.value(), 0)));
  }

  private static double mean(double[] probabilities, double[] logValues) {
    return IntStream.range(0, probabilities.length)
        .filter(entry -> probabilities[entry] > 0)
        .mapToDouble(entry -> probabilities[entry] * logValues[entry])
        .sum();
  }

  private void addPairs(int[] scope, double[] marginal, Map<int[], double[]> pairs) {
    int[] levels = graph.levels();
    int[] strides = Tables.strides(scope, scope, levels);
    for (int a = 0; a < scope.length; a++) {
      for (int b = 0; b < scope.length; b++) {
        int[] pair = {scope[a], scope[b]};
        if (pair[0] < pair[1] && !pairs.containsKey(pair)) {
          int rows = levels[pair[0]];
          int columns = levels[pair[1]];
          double[] table = new double[rows * columns];
          for (int entry = 0; entry < marginal.length; entry++) {
            table[entry / strides[a] % rows * columns + entry / strides[b] % columns] +=
                marginal[entry];
          }
          pairs.put(pair, table);
        }
      }
    }
  }

  private CompiledGraph compile(List<Factor> factors) {
    int[][] scopes = factors.stream().map(Factor::variables).toArray(int[][]::new);
    return CompiledGraph.of(GraphStructure.untied(graph.levels(), scopes), engine);
  }
}
