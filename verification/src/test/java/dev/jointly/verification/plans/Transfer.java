package dev.jointly.verification.plans;

import static dev.jointly.verification.Decimals.DIGITS;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.verification.Decimals;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The true sums of a long, banded graph of two-valued variables, by the forward and backward
 * recursions in decimals. Bit k of a window is the variable k places before the current one.
 */
final class Transfer {
  private final int count;
  private final int size;

  /** For each variable and window, the product of the factors that end at that variable. */
  private final BigDecimal[][] weights;

  private Transfer(FactorGraph graph) {
    count = graph.levels().length;
    int band = 1;
    for (Factor factor : graph.factors()) {
      var span = Arrays.stream(factor.variables()).summaryStatistics();
      band = Math.max(band, span.getMax() - span.getMin());
    }
    size = 1 << band;
    weights = new BigDecimal[count][2 * size];
    Map<Double, BigDecimal> exps = new HashMap<>();
    List<List<Factor>> endingAt = Graphs.byLastVariable(graph);
    for (int v = 0; v < count; v++) {
      Arrays.fill(weights[v], BigDecimal.ONE);
      for (Factor factor : endingAt.get(v)) {
        for (int window = 0; window < 2 * size; window++) {
          int entry = 0;
          for (int variable : factor.variables()) {
            entry = 2 * entry + (window >> (v - variable) & 1);
          }
          BigDecimal weight = exps.computeIfAbsent(factor.logValues()[entry], Decimals::exp);
          weights[v][window] = weights[v][window].multiply(weight, DIGITS);
        }
      }
    }
  }

  /** The case of a possible graph with no constant, which keeps one variable or two. */
  static Case of(FactorGraph graph, int... kept) {
    Transfer transfer = new Transfer(graph);
    BigDecimal[][] masses = transfer.masses();
    BigDecimal z = masses[0][0].add(masses[0][1], DIGITS);
    double[][] marginals = new double[masses.length][];
    Arrays.setAll(marginals, v -> shares(z, masses[v]));
    BigDecimal[] cells = kept.length == 1 ? masses[kept[0]] : transfer.masses(kept[0], kept[1]);
    return new Case(
        graph, Decimals.log(z), marginals, Arrays.stream(kept).boxed().toList(), shares(z, cells));
  }

  private static double[] shares(BigDecimal z, BigDecimal[] masses) {
    return Arrays.stream(masses).mapToDouble(m -> m.divide(z, DIGITS).doubleValue()).toArray();
  }

  /** The weight of all states in which each variable has each level. */
  private BigDecimal[][] masses() {
    BigDecimal[][] forward = new BigDecimal[count + 1][];
    forward[0] = filled(size, BigDecimal.ZERO);
    forward[0][0] = BigDecimal.ONE;
    for (int v = 0; v < count; v++) {
      forward[v + 1] = filled(size, BigDecimal.ZERO);
      for (int window = 0; window < 2 * size; window++) {
        add(forward[v + 1], window % size, forward[v][window / 2], weights[v][window]);
      }
    }
    BigDecimal[][] masses = new BigDecimal[count][];
    BigDecimal[] backward = filled(size, BigDecimal.ONE);
    for (int v = count - 1; v >= 0; v--) {
      masses[v] = filled(2, BigDecimal.ZERO);
      for (int window = 0; window < size; window++) {
        add(masses[v], window % 2, forward[v + 1][window], backward[window]);
      }
      BigDecimal[] earlier = filled(size, BigDecimal.ZERO);
      for (int window = 0; window < 2 * size; window++) {
        add(earlier, window / 2, backward[window % size], weights[v][window]);
      }
      backward = earlier;
    }
    return masses;
  }

  /** The weight of each state of two variables, by holding the first at each level in turn. */
  private BigDecimal[] masses(int first, int second) {
    BigDecimal[] free = weights[first].clone();
    BigDecimal[] cells = new BigDecimal[4];
    for (int level = 0; level < 2; level++) {
      for (int window = 0; window < free.length; window++) {
        weights[first][window] = window % 2 == level ? free[window] : BigDecimal.ZERO;
      }
      System.arraycopy(masses()[second], 0, cells, 2 * level, 2);
    }
    weights[first] = free;
    return cells;
  }

  private static void add(BigDecimal[] sums, int at, BigDecimal left, BigDecimal right) {
    if (left.signum() != 0 && right.signum() != 0) {
      BigDecimal product = left.multiply(right, DIGITS);
      sums[at] = sums[at].signum() == 0 ? product : sums[at].add(product, DIGITS);
    }
  }

  private static BigDecimal[] filled(int length, BigDecimal value) {
    BigDecimal[] values = new BigDecimal[length];
    Arrays.fill(values, value);
    return values;
  }
}
