package dev.jointly.verification.plans;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The true log Z of a graph and each factor's marginal, found on logs without the engine. */
final class Gradient {
  private static final double ZERO = Graphs.ZERO;

  final FactorGraph graph;
  final double[][] marginals;
  double logZ = ZERO;
  private final int[][] endingAt;
  private final int[] state;

  private Gradient(FactorGraph graph) {
    this.graph = graph;
    List<Factor> factors = graph.factors();
    marginals =
        factors.stream().map(f -> new double[f.logValues().length]).toArray(double[][]::new);
    state = new int[graph.levels().length];
    int[] lasts =
        factors.stream().mapToInt(f -> Arrays.stream(f.variables()).max().orElse(0)).toArray();
    endingAt = new int[state.length][];
    Arrays.setAll(
        endingAt, v -> IntStream.range(0, lasts.length).filter(f -> lasts[f] == v).toArray());
  }

  /** By visiting every state. */
  static Gradient enumerated(FactorGraph graph) {
    Gradient truth = new Gradient(graph);
    double top = truth.visit(0, 0, Double.NaN);
    if (top != ZERO) {
      double total = truth.visit(0, 0, top);
      truth.logZ = top + Math.log(total);
      for (double[] marginal : truth.marginals) {
        Arrays.setAll(marginal, i -> marginal[i] / total);
      }
    }
    return truth;
  }

  /** The greatest log weight from here on, or with that given, the mass in units of it. */
  private double visit(int v, double log, double top) {
    if (v == state.length) {
      return Double.isNaN(top) ? log : Math.exp(log - top);
    }
    double result = Double.isNaN(top) ? ZERO : 0;
    for (state[v] = 0; state[v] < graph.levels()[v]; state[v]++) {
      double below = visit(v + 1, log + logWeight(v), top);
      if (Double.isNaN(top)) {
        result = Math.max(result, below);
      } else {
        result += below;
        credit(v, below);
      }
    }
    return result;
  }

  /**
   * By the forward and backward recursions, for a possible graph whose factors span at most {@code
   * band} places. Digit k of a window is the variable k places back.
   */
  static Gradient banded(FactorGraph graph, int band) {
    Gradient truth = new Gradient(graph);
    int count = graph.levels().length;
    int radix = Arrays.stream(graph.levels()).max().orElseThrow();
    int size = Math.powExact(radix, band);
    double[][] logs = new double[count][radix * size];
    double[][] forward = new double[count + 1][size];
    double shift = 0;
    Arrays.fill(forward[0], 1, size, ZERO);
    for (int v = 0; v < count; v++) {
      Arrays.fill(forward[v + 1], ZERO);
      for (int window = 0; window < radix * size; window++) {
        logs[v][window] = truth.enter(v, window, band, radix) ? truth.logWeight(v) : ZERO;
        forward[v + 1][window % size] =
            add(forward[v + 1][window % size], forward[v][window / radix] + logs[v][window]);
      }
      // Logs near zero have the most digits.
      double top = Math.rint(Arrays.stream(forward[v + 1]).max().orElseThrow());
      for (double[] table : List.of(forward[v + 1], logs[v])) {
        Arrays.setAll(table, i -> table[i] - top);
      }
      shift += top;
    }
    double rest = Math.log(Arrays.stream(forward[count]).map(Math::exp).sum());
    truth.logZ = shift + rest;
    double[] backward = new double[size];
    for (int v = count - 1; v >= 0; v--) {
      double[] earlier = new double[size];
      Arrays.fill(earlier, ZERO);
      for (int window = 0; window < radix * size; window++) {
        double onward = logs[v][window] + backward[window % size];
        earlier[window / radix] = add(earlier[window / radix], onward);
        if (truth.enter(v, window, band, radix)) {
          truth.credit(v, Math.exp(forward[v][window / radix] + onward - rest));
        }
      }
      backward = earlier;
    }
    return truth;
  }

  /** Returns whether every digit is a level of its variable. */
  private boolean enter(int v, int window, int band, int radix) {
    for (int k = 0; k <= Math.min(band, v); k++, window /= radix) {
      state[v - k] = window % radix;
      if (state[v - k] >= graph.levels()[v - k]) {
        return false;
      }
    }
    return true;
  }

  private static double add(double a, double b) {
    return a == ZERO ? b : Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
  }

  private double logWeight(int v) {
    double log = 0;
    for (int f : endingAt[v]) {
      log += graph.factors().get(f).logValues()[entry(f)];
    }
    return log;
  }

  private void credit(int v, double mass) {
    for (int f : endingAt[v]) {
      marginals[f][entry(f)] += mass;
    }
  }

  private int entry(int factor) {
    int entry = 0;
    for (int v : graph.factors().get(factor).variables()) {
      entry = entry * graph.levels()[v] + state[v];
    }
    return entry;
  }
}
