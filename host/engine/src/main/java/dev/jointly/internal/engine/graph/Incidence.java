package dev.jointly.internal.engine.graph;

/** Turns "which variables has each factor" into "which factors has each variable". */
public final class Incidence {
  private Incidence() {}

  /** For each of the variables, the indices of the scopes that hold it, ascending. */
  public static int[][] invert(int variables, int[][] scopes) {
    int[] counts = new int[variables];
    for (int[] scope : scopes) {
      for (int variable : scope) {
        counts[variable]++;
      }
    }
    int[][] inverse = new int[variables][];
    for (int variable = 0; variable < variables; variable++) {
      inverse[variable] = new int[counts[variable]];
    }
    for (int index = scopes.length - 1; index >= 0; index--) {
      for (int variable : scopes[index]) {
        inverse[variable][--counts[variable]] = index;
      }
    }
    return inverse;
  }
}
