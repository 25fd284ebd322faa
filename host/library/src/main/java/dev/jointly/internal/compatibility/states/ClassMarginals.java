package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.engine.graph.LogSumExp;
import java.util.Arrays;

/** What the feasible classes put in each cell of a partial conditional. */
final class ClassMarginals {
  /** The owner of a cell that several classes reach. */
  static final int SHARED = -2;

  /**
   * The one class that reaches each cell, or {@link CommunicatingClasses#NONE}, or {@link #SHARED}.
   */
  final int[] owners;

  /** Comparable only among the cells of one owner. */
  final double[] logMasses;

  /** How far the rounding of other tables can move a log mass. */
  final double[] roundingBound;

  private final int width;

  ClassMarginals(ConditionalLayout layout, CommunicatingClasses classes) {
    width = layout.blockSize();
    owners = new int[layout.conditionCount() * width];
    roundingBound = new double[owners.length];
    logMasses =
        LogSumExp.byGroup(
            classes.logWeights,
            state ->
                classes.feasibleClass(state) == CommunicatingClasses.NONE
                    ? -1
                    : layout.cellOf(state),
            owners.length);
    Arrays.fill(owners, CommunicatingClasses.NONE);
    for (int state = 0; state < classes.of.length; state++) {
      int classIndex = classes.feasibleClass(state);
      if (classIndex != CommunicatingClasses.NONE) {
        int cell = layout.cellOf(state);
        owners[cell] =
            owners[cell] == CommunicatingClasses.NONE || owners[cell] == classIndex
                ? classIndex
                : SHARED;
        roundingBound[cell] = Math.max(roundingBound[cell], classes.roundingBound[state]);
      }
    }
  }

  /** Whether a condition constrains more than ratios between classes. */
  boolean hasSharedCell(int condition) {
    for (int cell = condition * width; cell < (condition + 1) * width; cell++) {
      if (owners[cell] == SHARED) {
        return true;
      }
    }
    return false;
  }
}
