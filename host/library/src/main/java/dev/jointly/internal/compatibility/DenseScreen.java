package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Tables;
import java.util.Arrays;
import java.util.List;

/**
 * Proves large tables compatible in one pass, with no copy of them.
 *
 * <p>Let K be the assembled log kernel and L a conditional's log table. They agree when K − L does
 * not change along the conditional's block. A coefficient over k variables is a signed sum of 2^k
 * values, so changes below tolerance / 2^k keep any two conditionals within the tolerance.
 */
final class DenseScreen {
  private static final int MIN_CELLS = 1 << 12;

  private DenseScreen() {}

  /** True only if no term can be in conflict. False proves nothing. */
  static boolean provesAgreement(List<Conditional> conditionals, int[] levels, double tolerance) {
    if (conditionals.size() < 2
        || !conditionals.stream().allMatch(c -> c.isTable() && !c.hasZero())) {
      return false;
    }
    int[] scope = table(conditionals.getFirst()).variables();
    if (Tables.cells(scope, levels) < MIN_CELLS
        || !conditionals.stream().allMatch(c -> Arrays.equals(table(c).variables(), scope))) {
      return false;
    }
    double bound = Math.scalb(tolerance, -scope.length);
    Cursor[] cursors = new Cursor[conditionals.size()];
    for (int j = 0; j < cursors.length; j++) {
      cursors[j] = new Cursor(conditionals.get(j), scope, levels);
    }
    fillKernelOffset(cursors[0].offsets, conditionals, levels);
    int last = scope.length - 1;
    int[] position = new int[last];
    double[] kernel = new double[levels[scope[last]]];
    for (int row = 0; row < cursors[0].logs.length; row += kernel.length) {
      cursors[0].kernelRow(row, kernel);
      for (int j = 1; j < cursors.length; j++) {
        if (!cursors[j].agrees(row, kernel, bound)) {
          return false;
        }
      }
      for (int axis = last - 1; axis >= 0; axis--) {
        int move = ++position[axis] < levels[scope[axis]] ? 1 : 1 - position[axis];
        for (Cursor cursor : cursors) {
          cursor.move(axis, move);
        }
        if (move == 1) {
          break;
        }
        position[axis] = 0;
      }
    }
    return true;
  }

  /** K − L for the first conditional, which the assembly gives directly. */
  private static void fillKernelOffset(Factor offsets, List<Conditional> all, int[] levels) {
    int[] origin = new int[levels.length];
    int[] rest = offsets.variables();
    Tables.add(offsets, -1, table(all.getFirst()), rest, origin, levels);
    for (Factor factor : new OrderedKernel(levels, origin).factors(all, 1)) {
      Tables.add(offsets, 1, factor, rest, origin, levels);
    }
  }

  private static Factor table(Conditional conditional) {
    return conditional.pieces().getFirst().table();
  }

  /** One conditional's table, beside K − L at the first level of its block. */
  private static final class Cursor {
    final double[] logs;
    final Factor offsets;
    final int[] strides;
    final boolean rowIsInBlock;
    int at;

    /** The sum of the block's levels on the outer axes: 0 on the first visit to an offset. */
    int depth;

    Cursor(Conditional conditional, int[] scope, int[] levels) {
      logs = table(conditional).logValues();
      offsets = Tables.zeros(Tables.without(scope, conditional.block()), levels);
      strides = Tables.strides(offsets.variables(), scope, levels);
      rowIsInBlock = strides[scope.length - 1] == 0;
    }

    void move(int axis, int move) {
      at += move * strides[axis];
      depth += strides[axis] == 0 ? move : 0;
    }

    void kernelRow(int row, double[] kernel) {
      double[] offset = offsets.logValues();
      for (int i = 0; i < kernel.length; i++) {
        kernel[i] = logs[row + i] + offset[rowIsInBlock ? at : at + i];
      }
    }

    boolean agrees(int row, double[] kernel, double bound) {
      double[] offset = offsets.logValues();
      if (depth == 0) {
        for (int i = 0; i < (rowIsInBlock ? 1 : kernel.length); i++) {
          offset[at + i] = kernel[i] - logs[row + i];
        }
      }
      for (int i = 0; i < kernel.length; i++) {
        if (Math.abs(kernel[i] - logs[row + i] - offset[rowIsInBlock ? at : at + i]) > bound) {
          return false;
        }
      }
      return true;
    }
  }
}
