package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.model.Tables;
import java.util.Arrays;

/**
 * Maps a cell of one row-major table to a cell of another. The map is linear in the levels, so it
 * is the sum of two short look-up tables, one for the outer axes and one for the inner.
 */
public final class IndexProjection {
  private final int[] outer;
  private final int[] inner;

  /** Variables of {@code to} that {@code from} lacks stay at their first level. */
  IndexProjection(int[] from, int[] to, int[] levels) {
    double root = Math.sqrt(Tables.cells(from, levels));
    int split = from.length;
    for (double cells = 1; split > 0 && cells < root; ) {
      cells *= levels[from[--split]];
    }
    outer = offsets(Arrays.copyOf(from, split), to, levels);
    inner = offsets(Arrays.copyOfRange(from, split, from.length), to, levels);
  }

  /** The whole map, as one list. */
  public static int[] offsets(int[] from, int[] to, int[] levels) {
    int[] strides = Tables.strides(to, from, levels);
    int[] offsets = new int[(int) Tables.cells(from, levels)];
    for (int axis = from.length - 1, filled = 1; axis >= 0; filled *= levels[from[axis--]]) {
      for (int i = filled; i < filled * levels[from[axis]]; i++) {
        offsets[i] = offsets[i - filled] + strides[axis];
      }
    }
    return offsets;
  }

  /** Where a cell goes. */
  public int at(int cell) {
    return outer[cell / inner.length] + inner[cell % inner.length];
  }
}
