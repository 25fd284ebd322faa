package dev.jointly.internal.model;

import dev.jointly.internal.engine.graph.Factor;
import java.util.Arrays;

/** Arithmetic on row-major tables whose axes are variables. A scope is a list of variables. */
public final class Tables {
  private Tables() {}

  /** How many cells a table over this scope has, as a double so that it cannot overflow. */
  public static double cells(int[] scope, int[] levels) {
    double cells = 1;
    for (int variable : scope) {
      cells *= levels[variable];
    }
    return cells;
  }

  /** A table of zeros. */
  public static Factor zeros(int[] scope, int[] levels) {
    return new Factor(scope, new double[(int) cells(scope, levels)]);
  }

  /** A new table over {@code scope}, with the source's other variables held at {@code state}. */
  public static Factor restrict(Factor source, int[] scope, int[] state, int[] levels) {
    if (Arrays.equals(scope, source.variables())) {
      return new Factor(scope, source.logValues().clone());
    }
    Factor result = zeros(scope, levels);
    add(result, 1, source, scope, state, levels);
    return result;
  }

  /**
   * Adds {@code sign * source} to {@code target} at every value of the variables {@code over}, with
   * all others held at {@code state}. This one loop slices, broadcasts, scatters and transposes.
   */
  public static void add(
      Factor target, double sign, Factor source, int[] over, int[] state, int[] levels) {
    int[] targetSteps = strides(target.variables(), over, levels);
    int[] sourceSteps = strides(source.variables(), over, levels);
    int to = offset(target.variables(), over, state, levels);
    int from = offset(source.variables(), over, state, levels);
    double[] out = target.logValues();
    double[] in = source.logValues();
    int last = over.length - 1;
    if (last < 0) {
      out[to] += sign * in[from];
      return;
    }
    int run = levels[over[last]];
    int[] position = new int[last];
    int axis;
    do {
      for (int i = 0; i < run; i++) {
        out[to + i * targetSteps[last]] += sign * in[from + i * sourceSteps[last]];
      }
      for (axis = last - 1; axis >= 0; axis--) {
        int move = ++position[axis] < levels[over[axis]] ? 1 : 1 - position[axis];
        to += move * targetSteps[axis];
        from += move * sourceSteps[axis];
        if (move == 1) {
          break;
        }
        position[axis] = 0;
      }
    } while (axis >= 0);
  }

  /** How far a table over {@code scope} moves per level of each of {@code over}; 0 if absent. */
  public static int[] strides(int[] scope, int[] over, int[] levels) {
    int[] strides = new int[over.length];
    int stride = 1;
    for (int axis = scope.length - 1; axis >= 0; axis--) {
      int place = indexOf(over, scope[axis]);
      if (place >= 0) {
        strides[place] = stride;
      }
      stride *= levels[scope[axis]];
    }
    return strides;
  }

  /** Writes the levels of one cell of a table over {@code scope} into {@code state}. */
  public static void locate(int cell, int[] scope, int[] levels, int[] state) {
    int rest = cell;
    for (int axis = scope.length - 1; axis >= 0; axis--) {
      state[scope[axis]] = rest % levels[scope[axis]];
      rest /= levels[scope[axis]];
    }
  }

  /** The place of a variable in a scope, or -1. */
  public static int indexOf(int[] scope, int variable) {
    for (int axis = 0; axis < scope.length; axis++) {
      if (scope[axis] == variable) {
        return axis;
      }
    }
    return -1;
  }

  /** The variables of {@code scope} that are also in {@code other}. */
  public static int[] shared(int[] scope, int[] other) {
    return filter(scope, other, true);
  }

  /** The variables of {@code scope} that are not in {@code other}. */
  public static int[] without(int[] scope, int[] other) {
    return filter(scope, other, false);
  }

  /** The variables of a scope that have more than one level, in ascending order. */
  public static int[] varying(int[] scope, int[] levels) {
    int[] kept = new int[scope.length];
    int count = 0;
    for (int variable : scope) {
      if (levels[variable] > 1) {
        kept[count++] = variable;
      }
    }
    Arrays.sort(kept, 0, count);
    return Arrays.copyOf(kept, count);
  }

  /** Whether any entry is a true zero. */
  public static boolean hasZero(Factor table) {
    for (double value : table.logValues()) {
      if (value == Double.NEGATIVE_INFINITY) {
        return true;
      }
    }
    return false;
  }

  /** Whether every log is 0, so that the table has no effect. */
  public static boolean isNeutral(Factor table) {
    for (double value : table.logValues()) {
      if (value != 0) {
        return false;
      }
    }
    return true;
  }

  private static int offset(int[] scope, int[] over, int[] state, int[] levels) {
    int offset = 0;
    for (int variable : scope) {
      offset = offset * levels[variable] + (indexOf(over, variable) < 0 ? state[variable] : 0);
    }
    return offset;
  }

  private static int[] filter(int[] scope, int[] other, boolean present) {
    int[] kept = new int[scope.length];
    int count = 0;
    for (int variable : scope) {
      if ((indexOf(other, variable) >= 0) == present) {
        kept[count++] = variable;
      }
    }
    return Arrays.copyOf(kept, count);
  }
}
