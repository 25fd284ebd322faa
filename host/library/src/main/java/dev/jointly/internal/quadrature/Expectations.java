package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Expectations over one set of nodes. The derivative of log Z by the log of a table's entry is that
 * entry's marginal probability, so one backward pass gives the mean of every function whose
 * variables share a table. A function with no such table gets one of zeros.
 */
final class Expectations {
  /** A monomial's values over a table of the graph, with its mean and mean absolute deviation. */
  private record Tabulated(int table, double[] values, double mean, double deviation) {}

  /** A negative tail of more mean deviations than this would cost a covariance too many digits. */
  private static final double LONG_TAIL = 1e4;

  private final NodeEvaluator evaluator;
  private final Map<int[], Integer> tableOf = new TreeMap<>(Arrays::compare);
  private final Map<Monomial, Tabulated> functions = new HashMap<>();
  private final List<Factor> factors;
  private final int[] levels;
  private final double[][] marginals;
  private final QuadratureEstimate estimate;
  private @Nullable CompiledGraph compiled;
  private double[] logValues = {};

  /**
   * Makes the pass.
   *
   * @param scopes further sets of the model's variables whose joint marginals are wanted
   * @param covariances whether {@link #covariance} will be called
   */
  Expectations(
      NodeEvaluator evaluator,
      Nodes[] nodes,
      Collection<Monomial> wanted,
      List<int[]> scopes,
      boolean covariances) {
    this.evaluator = evaluator;
    FactorGraph graph = evaluator.graph(nodes);
    levels = graph.levels();
    factors = new ArrayList<>(graph.factors());
    for (int f = 0; f < factors.size(); f++) {
      tableOf.putIfAbsent(factors.get(f).variables(), f);
    }
    int[] singles = IntStream.range(0, nodes.length).map(index -> table(index)).toArray();
    scopes.forEach(scope -> table(indices(scope)));
    Tabulation tabulation = evaluator.tabulation(nodes);
    Map<Monomial, Factor> tables = new LinkedHashMap<>();
    for (Monomial monomial : wanted) {
      if (monomial.size() > 0) {
        Factor values = tabulation.values(monomial);
        tables.put(monomial, values);
        table(values.variables());
      }
    }
    marginals = new double[factors.size()][];
    if (nodes.length == 0
        || (!covariances
            && scopes.isEmpty()
            && tables.values().stream().allMatch(table -> table.variables().length == 1))) {
      estimate = evaluator.estimate(nodes, evaluator.sum(graph, Goal.MARGINALS));
      for (int index = 0; index < nodes.length; index++) {
        marginals[singles[index]] = estimate.marginals()[index];
      }
    } else {
      estimate = backwardPass(nodes, graph.logConstant(), singles);
    }
    tables.forEach((monomial, values) -> functions.put(monomial, tabulated(values)));
  }

  private int[] indices(int[] scope) {
    return Arrays.stream(scope).map(evaluator::indexOf).toArray();
  }

  private int table(int... scope) {
    return tableOf.computeIfAbsent(
        scope,
        _ -> {
          factors.add(Tables.zeros(scope, levels));
          return factors.size() - 1;
        });
  }

  private QuadratureEstimate backwardPass(Nodes[] nodes, double logConstant, int[] singles) {
    GraphStructure structure =
        GraphStructure.untied(
            levels, factors.stream().map(Factor::variables).toArray(int[][]::new));
    logValues = new double[structure.entries()];
    for (int f = 0; f < factors.size(); f++) {
      double[] own = factors.get(f).logValues();
      System.arraycopy(own, 0, logValues, structure.offset(f), own.length);
    }
    compiled = evaluator.compile(structure);
    CompiledGraph.Evaluation sums = compiled.logZAndMarginals(logValues);

    for (int f = 0; f < factors.size(); f++) {
      int from = structure.offset(f);
      marginals[f] =
          Arrays.copyOfRange(sums.marginals(), from, from + factors.get(f).logValues().length);
    }
    return evaluator.estimate(
        nodes,
        sums.logZ() + logConstant,
        sums.error(),
        sums.backend(),
        Arrays.stream(singles).mapToObj(f -> marginals[f]).toArray(double[][]::new));
  }

  private Tabulated tabulated(Factor function) {
    int table = table(function.variables());
    double[] values = function.logValues();
    double mean = mean(values, marginals[table]);
    if (!Double.isFinite(mean)) {
      throw new NoAnswerException("a mean or a standard deviation overflows, and may not exist");
    }
    double deviation = 0;
    for (int i = 0; i < values.length; i++) {
      deviation += marginals[table][i] == 0 ? 0 : marginals[table][i] * Math.abs(values[i] - mean);
    }
    return new Tabulated(table, values, mean, deviation);
  }

  /** The pass that they came from. */
  QuadratureEstimate estimate() {
    return estimate;
  }

  /** The joint marginal of one of the scopes, in row-major order. */
  double[] marginal(int[] scope) {
    return marginals[table(indices(scope))];
  }

  /** The mean of a sum, all of whose monomials were wanted. */
  double of(Polynomial sum) {
    double mean = 0;
    for (Term term : sum.terms()) {
      mean += term.coefficient() * (term.monomial().size() == 0 ? 1 : function(term).mean);
    }
    return mean;
  }

  /**
   * What an error in the mean of a sum is measured against: the mean absolute deviations of its
   * terms, which exist whenever the means do, and some share of the sizes of their means.
   */
  double scale(Polynomial sum, double fraction) {
    double scale = 0;
    for (Term term : sum.terms()) {
      scale +=
          Math.abs(term.coefficient())
              * (term.monomial().size() == 0
                  ? fraction
                  : function(term).deviation + fraction * Math.abs(function(term).mean));
    }
    return scale;
  }

  private Tabulated function(Term term) {
    return Objects.requireNonNull(functions.get(term.monomial()));
  }

  /** The covariance matrix of some sums. */
  double[][] covariance(List<Polynomial> sums) {
    List<Map<Integer, double[]>> parts = sums.stream().map(this::centredParts).toList();
    if (compiled == null || parts.stream().allMatch(Map::isEmpty)) {
      return new double[sums.size()][sums.size()];
    }
    for (int table = 0; table < factors.size(); table++) {
      if (factors.get(table).variables().length == levels.length) {
        return covarianceWithin(table, parts);
      }
    }
    return covarianceOnGraph(compiled, parts);
  }

  /** By table, a sum's terms there less their means, so that no means cancel in a covariance. */
  private Map<Integer, double[]> centredParts(Polynomial sum) {
    Map<Integer, double[]> parts = new TreeMap<>();
    for (Term term : sum.only(own -> own.monomial().size() > 0).terms()) {
      Tabulated function = function(term);
      double[] probabilities = marginals[function.table];
      double[] part = parts.computeIfAbsent(function.table, _ -> new double[probabilities.length]);
      for (int i = 0; i < part.length; i++) {
        part[i] +=
            probabilities[i] > 0 ? term.coefficient() * (function.values[i] - function.mean) : 0;
      }
    }
    return parts;
  }

  /** Where one table has all the variables, its marginal is the whole joint. */
  private double[][] covarianceWithin(int table, List<Map<Integer, double[]>> sums) {
    int[] scope = factors.get(table).variables();
    double[][] values = new double[sums.size()][];
    double[][] covariance = new double[values.length][values.length];
    double[] weighted = new double[marginals[table].length];
    for (int j = 0; j < values.length; j++) {
      Factor whole = Tables.zeros(scope, levels);
      sums.get(j)
          .forEach((own, part) ->
              Tables.add(
                  whole,
                  1,
                  new Factor(factors.get(own).variables(), part),
                  scope,
                  new int[levels.length],
                  levels));
      values[j] = whole.logValues();
      Arrays.setAll(weighted, i -> marginals[table][i] * whole.logValues()[i]);
      for (int k = 0; k <= j; k++) {
        covariance[j][k] = mean(values[k], weighted);
        covariance[k][j] = covariance[j][k];
      }
    }
    return covariance;
  }

  /**
   * The engine measures each part from its least value, which would cost a sum with a long negative
   * tail its digits. Such a sum is passed as its positive part and its negative part.
   */
  private double[][] covarianceOnGraph(CompiledGraph graph, List<Map<Integer, double[]>> sums) {
    int count = sums.size();
    int[] split = IntStream.range(0, count).filter(k -> hasLongTail(sums.get(k))).toArray();
    GraphStructure structure = graph.structure();
    SufficientStatistics.Builder columns =
        SufficientStatistics.builder(structure.entries(), count + split.length);
    for (int k = 0; k < count; k++) {
      int negative = Arrays.binarySearch(split, k);
      for (Map.Entry<Integer, double[]> part : sums.get(k).entrySet()) {
        int entry = structure.offset(part.getKey());
        for (double value : part.getValue()) {
          boolean apart = negative >= 0 && value < 0;
          columns.add(entry++, apart ? count + negative : k, apart ? -value : value);
        }
      }
    }
    double[][] all = StatisticCovariance.of(graph, logValues, columns.build());
    for (int s = 0; s < split.length; s++) {
      for (double[] row : all) {
        row[split[s]] -= row[count + s];
      }
      for (int k = 0; k < all.length; k++) {
        all[split[s]][k] -= all[count + s][k];
      }
    }
    return Arrays.stream(all)
        .limit(count)
        .map(row -> Arrays.copyOf(row, count))
        .toArray(double[][]::new);
  }

  private boolean hasLongTail(Map<Integer, double[]> parts) {
    double depth = 0;
    double deviation = 0;
    for (Map.Entry<Integer, double[]> part : parts.entrySet()) {
      depth -= Arrays.stream(part.getValue()).min().orElse(0);
      deviation +=
          mean(Arrays.stream(part.getValue()).map(Math::abs).toArray(), marginals[part.getKey()]);
    }
    return depth > LONG_TAIL * deviation;
  }

  /** Σ weight·value, in which a value with no weight may be infinite or NaN. */
  static double mean(double[] values, double[] weights) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) {
      sum += weights[i] == 0 ? 0 : weights[i] * values[i];
    }
    return sum;
  }

  /** The squared distance of each value from their mean. */
  static double[] squaredDeviations(double[] values, double[] probabilities) {
    double mean = mean(values, probabilities);
    return Arrays.stream(values).map(value -> (value - mean) * (value - mean)).toArray();
  }
}
