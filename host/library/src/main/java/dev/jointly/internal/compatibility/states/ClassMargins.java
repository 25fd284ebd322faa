package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.engine.graph.LogSumExp;
import java.util.Arrays;

/** What the live groups put in each cell of a partial conditional. */
final class ClassMargins {
  /** The owner of a cell that several groups reach. */
  static final int SHARED = -2;

  /**
   * The one group that reaches each cell, or {@link CommunicatingClasses#NONE}, or {@link #SHARED}.
   */
  final int[] owners;

  /** Comparable only among the cells of one owner. */
  final double[] logMasses;

  /** How far the rounding of other tables can move a log mass. */
  final double[] reach;

  private final int width;

  ClassMargins(Lines lines, CommunicatingClasses groups) {
    width = lines.width();
    owners = new int[lines.count() * width];
    reach = new double[owners.length];
    logMasses =
        LogSumExp.byGroup(
            groups.logWeights,
            state -> groups.live(state) == CommunicatingClasses.NONE ? -1 : lines.cellOf(state),
            owners.length);
    Arrays.fill(owners, CommunicatingClasses.NONE);
    for (int state = 0; state < groups.of.length; state++) {
      int group = groups.live(state);
      if (group != CommunicatingClasses.NONE) {
        int cell = lines.cellOf(state);
        owners[cell] =
            owners[cell] == CommunicatingClasses.NONE || owners[cell] == group ? group : SHARED;
        reach[cell] = Math.max(reach[cell], groups.reach[state]);
      }
    }
  }

  /** Whether a line asks more than ratios between groups can say. */
  boolean isOpen(int line) {
    for (int cell = line * width; cell < (line + 1) * width; cell++) {
      if (owners[cell] == SHARED) {
        return true;
      }
    }
    return false;
  }
}
