package dev.jointly.internal.engine.graph;

import java.util.Arrays;

/**
 * A table of log weights over a few variables. The arrays are shared, not copied, and must not
 * change.
 *
 * @param variables distinct indices into the graph's variables, in any order
 * @param logValues natural logs in row-major order (the last variable runs fastest); negative
 *     infinity is a true zero, and NaN and positive infinity never occur
 */
public record Factor(int[] variables, double[] logValues) {
  /** The log weight at a state of the whole graph, whose variables have these level counts. */
  public double logValueAt(int[] state, int[] levels) {
    int index = 0;
    for (int variable : variables) {
      index = index * levels[variable] + state[variable];
    }
    return logValues[index];
  }

  /** Whether any entry is a true zero. */
  public boolean hasZero() {
    for (double value : logValues) {
      if (value == Double.NEGATIVE_INFINITY) {
        return true;
      }
    }
    return false;
  }

  /** Whether a 2 × 2 table has a finite odds ratio, which may be zero. */
  public boolean hasOddsRatio() {
    return Double.isFinite(logValues[0] + logValues[1] + logValues[2]);
  }

  /** The same variables, each cut down to the listed levels. */
  Factor restrict(int[] levels, int[][] kept) {
    int size = 1;
    for (int variable : variables) {
      size *= kept[variable].length;
    }
    if (size == logValues.length) {
      return this;
    }
    double[] values = new double[size];
    for (int entry = 0; entry < size; entry++) {
      int index = 0;
      for (int axis = variables.length - 1, rest = entry, stride = 1; axis >= 0; axis--) {
        int[] own = kept[variables[axis]];
        index += own[rest % own.length] * stride;
        rest /= own.length;
        stride *= levels[variables[axis]];
      }
      values[entry] = logValues[index];
    }
    return new Factor(variables, values);
  }

  /** The same table, without the variables that have only one level. */
  Factor squeezed(int[] levels) {
    return new Factor(Arrays.stream(variables).filter(v -> levels[v] > 1).toArray(), logValues);
  }

  /** The same function, without the variables along which it is constant. */
  Factor essential(int[] levels) {
    for (int axis = variables.length - 1, run = 1; axis >= 0; axis--) {
      int block = run * levels[variables[axis]];
      if (repeats(run, block)) {
        int[] fewer = Arrays.copyOf(variables, variables.length - 1);
        System.arraycopy(variables, axis + 1, fewer, axis, fewer.length - axis);
        double[] values = new double[logValues.length / block * run];
        for (int i = 0; i < values.length / run; i++) {
          System.arraycopy(logValues, i * block, values, i * run, run);
        }
        return new Factor(fewer, values).essential(levels);
      }
      run = block;
    }
    return this;
  }

  /** Whether each block of entries is its first run over and over. */
  private boolean repeats(int run, int block) {
    for (int start = logValues.length - block; start >= 0; start -= block) {
      for (int i = start + block - 1; i >= start + run; i--) {
        if (logValues[i] != logValues[i - run]) {
          return false;
        }
      }
    }
    return true;
  }
}
