package dev.jointly.internal.engine.run;

/** Counts through the states of some variables. */
final class Slices {
  private Slices() {}

  /** How many states the variables have. */
  static long count(int[] variables, int[] levels) {
    long count = 1;
    for (int variable : variables) {
      count *= levels[variable];
    }
    return count;
  }

  /** Puts the variables in the state that this many advances from zero would reach. */
  static void seek(int[] state, int[] variables, int[] levels, long index) {
    for (int axis = variables.length - 1; axis >= 0; axis--) {
      state[variables[axis]] = (int) (index % levels[variables[axis]]);
      index /= levels[variables[axis]];
    }
  }

  /**
   * Moves the first {@code count} variables to their next state, the last of them fastest. After
   * the final state, puts them back at zero and returns false.
   */
  static boolean advance(int[] state, int[] variables, int count, int[] levels) {
    for (int axis = count - 1; axis >= 0; axis--) {
      if (++state[variables[axis]] < levels[variables[axis]]) {
        return true;
      }
      state[variables[axis]] = 0;
    }
    return false;
  }
}
