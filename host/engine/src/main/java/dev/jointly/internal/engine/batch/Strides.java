package dev.jointly.internal.engine.batch;

/** Index arithmetic on row-major tables. */
final class Strides {
  private Strides() {}

  /** How many states some variables have together. */
  static int states(int[] levels, int[] variables) {
    int states = 1;
    for (int variable : variables) {
      states = Math.multiplyExact(states, levels[variable]);
    }
    return states;
  }

  /** The place of a variable in a scope, or -1. */
  static int indexOf(int[] scope, int variable) {
    int place = scope.length - 1;
    while (place >= 0 && scope[place] != variable) {
      place--;
    }
    return place;
  }

  /**
   * For each state of some variables, its index in a table over {@code scope} that starts at {@code
   * offset}. The scope's other variables are at their first levels.
   */
  static int[] indices(int[] levels, int[] variables, int[] scope, int offset) {
    int[] indices = new int[states(levels, variables)];
    indices[0] = offset;
    for (int axis = variables.length - 1, run = 1; axis >= 0; axis--) {
      int place = indexOf(scope, variables[axis]);
      int stride = place < 0 ? 0 : 1;
      for (int faster = place + 1; faster < scope.length; faster++) {
        stride *= levels[scope[faster]];
      }
      int end = run * levels[variables[axis]];
      for (int i = run; i < end; i++) {
        indices[i] = indices[i - run] + stride;
      }
      run = end;
    }
    return indices;
  }
}
