package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.ScaledLayout.Group;
import java.util.Arrays;

/** The weight of each state of one group in the current slice: all that is not in a cross table. */
final class GroupWeights {
  final Group group;
  private final int[] levels;
  private final LeafTables leaves;
  private final double[][] mainEffects;
  private final double[] fixed;

  /** By state. One that is in the tables both itself and as a mirror image has half its weight. */
  final double[] weights;

  /** The log of the unit of the weights. */
  CompensatedSum logScale = CompensatedSum.ZERO;

  /** A bound on the relative error in the weights. */
  double rounding;

  /** Whether a weight was too small to be held, and became zero. */
  boolean dropped;

  GroupWeights(Group group, int[] levels, LeafTables leaves, double[][] mainEffects) {
    this.group = group;
    this.levels = levels;
    this.leaves = leaves;
    this.mainEffects = mainEffects;
    int states = (int) Slices.count(group.variables(), levels);
    fixed = Arrays.copyOf(leaves.sum(group.variables(), 0, states, group.fixed()), states);
    weights = new double[states];
  }

  /** Reads the current slice, and leaves the weights between e^−span and e^span, or zero. */
  void update(double span, int parities) {
    double[] logs = weights;
    int[] variables = group.variables();
    double size = 0;
    logs[0] = 0;
    for (int axis = variables.length - 1, filled = 1; axis >= 0; axis--) {
      int v = variables[axis];
      double[] own = leaves.sum(new int[] {v}, 0, levels[v], group.single()[axis]);
      double largest = 0;
      for (int level = levels[v] - 1; level >= 0; level--) {
        double log = own[level] + mainEffects[v][level];
        largest = Math.max(largest, size(log));
        for (int i = 0; i < filled; i++) {
          logs[level * filled + i] = logs[i] + log;
        }
      }
      filled *= levels[v];
      size += largest;
    }
    size += add(fixed);
    if (group.varying().length > 0) {
      size += add(leaves.sum(variables, 0, logs.length, group.varying()));
    }
    rounding = (variables.length + 2) * Math.ulp(size) + 0x1p-52;
    exponentiate(span);
    int slow = weights.length / group.fast();
    for (int i = 0; parities == 2 && slow % 2 == 1 && i < group.fast(); i++) {
      weights[slow / 2 * group.fast() + i] /= 2;
    }
  }

  private static double size(double log) {
    return log == Double.NEGATIVE_INFINITY ? 0 : Math.abs(log);
  }

  private double add(double[] logs) {
    double largest = 0;
    for (int i = 0; i < weights.length; i++) {
      weights[i] += logs[i];
      largest = Math.max(largest, size(logs[i]));
    }
    return largest;
  }

  /** The top is a power of two, and so costs no digit. */
  private void exponentiate(double span) {
    double top = Double.NEGATIVE_INFINITY;
    for (double log : weights) {
      top = Math.max(top, log);
    }
    top = top == Double.NEGATIVE_INFINITY ? 0 : top;
    int doublings = (int) (span / ScaledTable.LN2);
    double unit = Math.scalb(1.0, doublings);
    dropped = false;
    for (int i = 0; i < weights.length; i++) {
      double log = weights[i] - top;
      dropped |= log < -2 * span && log != Double.NEGATIVE_INFINITY;
      weights[i] = log < -2 * span ? 0 : StrictMath.exp(log) * unit;
    }
    logScale = ScaledTable.doubled(CompensatedSum.ZERO.plus(top), -doublings);
  }

  /** The mirror image of a state. */
  int mirror(int state) {
    return weights.length - 1 - state;
  }

  /** Writes w(a) + w(−a) or w(a) − w(−a) for each state of the tables; unsplit, w(a). */
  void fold(int parities, int parity, double[] into, int at) {
    double sign = parities == 1 ? 0 : 1 - 2 * parity;
    for (int i = 0; i < group.side(); i++) {
      into[at + i] = weights[i] + sign * weights[mirror(i)];
    }
  }
}
