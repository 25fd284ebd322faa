package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.ScaledLayout.Group;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The weight of each state of one group in the current slice: all that is not in a cross table. */
final class GroupWeights {
  final Group group;
  private final int[] levels;
  private final LeafTables leaves;
  private final double[][] mainEffects;
  private final Part fixed;

  /** By state. One that is in the tables both itself and as a mirror image has half its weight. */
  final double[] weights;

  /** The log of the unit of the weights. */
  CompensatedSum logScale = CompensatedSum.ZERO;

  /** A bound on the relative error in the weights. */
  double rounding;

  /** Whether a weight was too small to be held, and became zero. */
  boolean dropped;

  /** A factor of the weights, as its top and the logs below that. */
  private static final class Part {
    final double[] logs;
    final double top;

    /** How far below the top the least weight is that is not zero. */
    final double range;

    private double @Nullable [] linear;

    /** Takes the array over. */
    Part(double[] logs) {
      this.logs = logs;
      double greatest = Double.NEGATIVE_INFINITY;
      for (double log : logs) {
        greatest = Math.max(greatest, log);
      }
      top = greatest == Double.NEGATIVE_INFINITY ? 0 : greatest;
      double least = 0;
      for (int i = 0; i < logs.length; i++) {
        logs[i] -= top;
        least = logs[i] == Double.NEGATIVE_INFINITY ? least : Math.min(least, logs[i]);
      }
      range = -least;
    }

    double[] linear() {
      if (linear == null) {
        linear = new double[logs.length];
        for (int i = 0; i < logs.length; i++) {
          linear[i] = StrictMath.exp(logs[i]);
        }
      }
      return linear;
    }
  }

  GroupWeights(Group group, int[] levels, LeafTables leaves, double[][] mainEffects) {
    this.group = group;
    this.levels = levels;
    this.leaves = leaves;
    this.mainEffects = mainEffects;
    weights = new double[(int) Slices.count(group.variables(), levels)];
    fixed = new Part(read(group.variables(), weights.length, group.fixed()));
  }

  private double[] read(int[] variables, int states, int[] factors) {
    return Arrays.copyOf(leaves.sum(variables, 0, states, factors), states);
  }

  /** Reads the current slice, and leaves the weights between e^−span and e^span, or zero. */
  void update(double span, int parities) {
    int[] variables = group.variables();
    List<Part> parts = new ArrayList<>();
    for (int axis = variables.length - 1; axis >= 0; axis--) {
      int v = variables[axis];
      double[] own = read(new int[] {v}, levels[v], group.single()[axis]);
      for (int level = 0; level < own.length; level++) {
        own[level] += mainEffects[v][level];
      }
      parts.add(new Part(own));
    }
    parts.add(fixed);
    if (group.varying().length > 0) {
      parts.add(new Part(read(variables, weights.length, group.varying())));
    }
    // The unit is a power of two, and so costs no digit.
    int doublings = (int) (span / ScaledTable.LN2);
    logScale = ScaledTable.doubled(CompensatedSum.ZERO, -doublings);
    rounding = 0;
    double range = 0;
    for (Part part : parts) {
      logScale = logScale.plus(part.top);
      range += part.range;
      rounding += Math.ulp(Math.abs(part.top) + part.range) + 0x1p-51;
    }
    dropped = false;
    if (range <= 2 * span) {
      combine(parts, true, Math.scalb(1.0, doublings));
    } else {
      combine(parts, false, 0);
      rounding += parts.size() * Math.ulp(range);
      exponentiate(2 * span, Math.scalb(1.0, doublings));
    }
    int slow = weights.length / group.fast();
    for (int i = 0; parities == 2 && slow % 2 == 1 && i < group.fast(); i++) {
      weights[slow / 2 * group.fast() + i] /= 2;
    }
  }

  /** The outer product of the variables' own parts, times the others; or the same on logs. */
  private void combine(List<Part> parts, boolean linear, double start) {
    weights[0] = start;
    int filled = 1;
    for (Part part : parts) {
      double[] own = linear ? part.linear() : part.logs;
      if (filled == weights.length) {
        for (int i = 0; i < filled; i++) {
          weights[i] = linear ? weights[i] * own[i] : weights[i] + own[i];
        }
        continue;
      }
      for (int level = own.length - 1; level >= 0; level--) {
        for (int i = 0; i < filled; i++) {
          weights[level * filled + i] = linear ? weights[i] * own[level] : weights[i] + own[level];
        }
      }
      filled *= own.length;
    }
  }

  private void exponentiate(double window, double unit) {
    logScale = logScale.plus(new Part(weights).top);
    for (int i = 0; i < weights.length; i++) {
      dropped |= weights[i] < -window && weights[i] != Double.NEGATIVE_INFINITY;
      weights[i] = weights[i] < -window ? 0 : StrictMath.exp(weights[i]) * unit;
    }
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
