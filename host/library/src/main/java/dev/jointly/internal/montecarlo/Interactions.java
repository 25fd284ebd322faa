package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.model.Tables;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A graph's factors of several variables, without their main effects. These make its modes, however
 * its levels are numbered. Immutable.
 */
final class Interactions {
  /** For each factor, its variables. */
  final int[][] scopes;

  /** For each factor, the range of its logs. */
  final double[] strengths;

  private final int[] levels;
  private final List<Factor> factors;

  /** For each variable, the ranks of its factors; the strongest is 0. */
  private final int[][] factorsOf;

  Interactions(FactorGraph graph, Runnable checkLimits) {
    record Ranked(Factor factor, double strength) {}
    levels = graph.levels();
    int[] scratch = new int[levels.length];
    List<Ranked> ranked =
        graph.factors().stream()
            .filter(factor -> factor.variables().length > 1)
            .map(factor -> {
              checkLimits.run();
              return centred(factor, scratch);
            })
            .map(factor -> new Ranked(factor, range(factor.logValues())))
            .filter(own -> own.strength > 0)
            .sorted(Comparator.comparingDouble(own -> -own.strength))
            .toList();
    factors = ranked.stream().map(Ranked::factor).toList();
    strengths = ranked.stream().mapToDouble(Ranked::strength).toArray();
    scopes = factors.stream().map(Factor::variables).toArray(int[][]::new);
    factorsOf = Incidence.invert(levels.length, scopes);
  }

  private Factor centred(Factor factor, int[] state) {
    double[] logs = factor.logValues().clone();
    for (int v : factor.variables()) {
      double[] means = new double[levels[v]];
      for (int cell = 0; cell < logs.length; cell++) {
        Tables.locate(cell, factor.variables(), levels, state);
        means[state[v]] += logs[cell] * levels[v] / logs.length;
      }
      for (int cell = 0; cell < logs.length; cell++) {
        Tables.locate(cell, factor.variables(), levels, state);
        logs[cell] -= means[state[v]];
      }
    }
    return new Factor(factor.variables(), logs);
  }

  private static double range(double[] values) {
    double low = values[0];
    double high = low;
    for (double value : values) {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
    return high - low;
  }

  /** For each variable, the sum of its factors' strengths. */
  double[] totals() {
    return Arrays.stream(factorsOf)
        .mapToDouble(own -> Arrays.stream(own).mapToDouble(i -> strengths[i]).sum())
        .toArray();
  }

  /** A variable of the strongest factor. */
  int hub() {
    return scopes.length == 0 ? 0 : scopes[0][0];
  }

  /**
   * A state that is grown from a root along a maximum spanning tree: the strongest factor at the
   * edge takes its best entry that agrees with the levels so far.
   *
   * @param level the root's level, or -1 to leave that to its strongest factor
   */
  double[] spanningTreeState(int root, int level, SplittableRandom random) {
    int[] state = new int[levels.length];
    Arrays.fill(state, -1);
    state[root] = level;
    int[] entry = new int[levels.length];
    BitSet edge = new BitSet();
    Arrays.stream(factorsOf[root]).forEach(edge::set);
    for (int next = edge.nextSetBit(0); next >= 0; ) {
      edge.clear(next);
      int from = next;
      if (hasUnset(scopes[next], state)) {
        Tables.locate(
            bestCell(factors.get(next), state, entry, random), scopes[next], levels, entry);
        for (int v : scopes[next]) {
          if (state[v] < 0) {
            state[v] = entry[v];
            for (int factor : factorsOf[v]) {
              edge.set(factor);
            }
            from = Math.min(from, factorsOf[v][0]);
          }
        }
      }
      next = edge.nextSetBit(from);
    }
    return IntStream.range(0, state.length)
        .mapToDouble(v -> state[v] < 0 ? random.nextInt(levels[v]) : state[v])
        .toArray();
  }

  private static boolean hasUnset(int[] scope, int[] state) {
    for (int v : scope) {
      if (state[v] < 0) {
        return true;
      }
    }
    return false;
  }

  /** Ties are broken at random. */
  private int bestCell(Factor factor, int[] state, int[] entry, SplittableRandom random) {
    int best = 0;
    double top = Double.NEGATIVE_INFINITY;
    for (int cell = 0; cell < factor.logValues().length; cell++) {
      Tables.locate(cell, factor.variables(), levels, entry);
      boolean agrees = true;
      for (int v : factor.variables()) {
        agrees &= state[v] < 0 || state[v] == entry[v];
      }
      double value = factor.logValues()[cell] * (1 + 0.2 * random.nextDouble());
      if (agrees && value > top) {
        top = value;
        best = cell;
      }
    }
    return best;
  }
}
