package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.Tables;
import java.util.Arrays;

/** The mean-field fit to one mode of a graph, by coordinate ascent from a state in that mode. */
final class MeanField {
  private static final int MAX_ROUNDS = 40;

  /** The change in a probability that counts as none. */
  private static final double TOLERANCE = 1e-3;

  private final FactorGraph graph;
  private final double[][] probabilities;
  private final int[] scratch;
  private final ProductDistribution fit;

  /** The log probability of the state after one round, which is near its pseudo-likelihood. */
  private double firstSweepLogDensity;

  MeanField(Conditionals conditionals, double[] state, Runnable checkLimits) {
    graph = conditionals.graph();
    scratch = new int[state.length];
    probabilities = Arrays.stream(graph.levels()).mapToObj(double[]::new).toArray(double[][]::new);
    for (int v = 0; v < state.length; v++) {
      probabilities[v][(int) state[v]] = 1;
    }
    double[][] logs = new double[state.length][];
    double change = 1;
    for (int round = 0; round < MAX_ROUNDS && change > TOLERANCE; round++) {
      checkLimits.run();
      change = 0;
      for (int v = 0; v < state.length; v++) {
        double[] means = new double[graph.levels()[v]];
        for (int factor : conditionals.factorsOf()[v]) {
          addMeans(graph.factors().get(factor), v, means);
        }
        logs[v] = LogSumExp.logSoftmax(means);
        for (int level = 0; level < means.length; level++) {
          double probability = StrictMath.exp(logs[v][level]);
          change = Math.max(change, Math.abs(probability - probabilities[v][level]));
          probabilities[v][level] = probability;
        }
        firstSweepLogDensity += round == 0 ? logs[v][(int) state[v]] : 0;
      }
    }
    fit = ProductDistribution.of(logs);
  }

  ProductDistribution fit() {
    return fit;
  }

  /**
   * The fit's log probability of the state that it began from. A state that was still on its way to
   * a mode lies outside the fit, and is allowed a generous multiple of its own negative log
   * pseudo-likelihood instead.
   */
  double logDensityAtStart(double[] state) {
    return Math.max(fit.logDensity(state), 3 * firstSweepLogDensity - 5);
  }

  /**
   * The evidence lower bound: the mean log weight plus the entropy, which by Jensen's inequality is
   * at most log Z.
   */
  double lowerBound() {
    double[] sum = {graph.logConstant()};
    graph.factors().forEach(factor -> addMeans(factor, -1, sum));
    return sum[0]
        - Arrays.stream(probabilities)
            .flatMapToDouble(Arrays::stream)
            .map(p -> p == 0 ? 0 : p * StrictMath.log(p))
            .sum();
  }

  /** Adds a factor's mean log at each level of a variable; with -1 for that, its plain mean. */
  private void addMeans(Factor factor, int held, double[] means) {
    int[] scope = factor.variables();
    if (scope.length == 2 && held >= 0) {
      boolean first = scope[0] == held;
      double[] other = probabilities[scope[first ? 1 : 0]];
      for (int level = 0; level < means.length; level++) {
        for (int k = 0; k < other.length; k++) {
          means[level] +=
              other[k]
                  * factor.logValues()[first ? level * other.length + k : k * means.length + level];
        }
      }
      return;
    }
    for (int cell = 0; cell < factor.logValues().length; cell++) {
      Tables.locate(cell, factor.variables(), graph.levels(), scratch);
      double term = factor.logValues()[cell];
      for (int v : factor.variables()) {
        term *= v == held ? 1 : probabilities[v][scratch[v]];
      }
      means[held < 0 ? 0 : scratch[held]] += term;
    }
  }
}
