package dev.jointly.internal.engine.run;

import dev.jointly.kernels.Workspace;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** For each draw, the entries of one table among which it has to choose. */
final class Fibres {
  /** Copying this many entries costs about as much as asking the workspace for one. */
  private static final int ENTRIES_PER_CALL = 16;

  private static final int MAX_COPIED = 1 << 22;
  private static final int DIGIT = 11;

  private final Workspace workspace;
  private final ScaledTable table;
  private final long[] starts;
  private final long[] offsets;
  private final boolean contiguous;
  private final double @Nullable [] copy;

  /** Takes where each draw's entries start, and how far from there each state lies. */
  Fibres(Workspace workspace, ScaledTable table, long[] starts, long[] offsets) {
    this.workspace = workspace;
    this.table = table;
    this.starts = starts;
    this.offsets = offsets;
    contiguous = IntStream.range(0, offsets.length).allMatch(s -> offsets[s] == s);
    long calls = (long) starts.length * (contiguous ? 1 : offsets.length);
    copy = table.size <= Math.min(MAX_COPIED, ENTRIES_PER_CALL * calls) ? table.read() : null;
  }

  boolean same(int draw, int other) {
    return starts[draw] == starts[other];
  }

  void read(int draw, double[] into) {
    long start = starts[draw];
    double[] entries = copy;
    if (entries != null && contiguous) {
      System.arraycopy(entries, (int) start, into, 0, into.length);
    } else if (entries != null) {
      for (int s = 0; s < into.length; s++) {
        into[s] = entries[(int) (start + offsets[s])];
      }
    } else if (contiguous) {
      workspace.read(table.start + start, into, into.length);
    } else {
      // A read lands in the first place, so that one is filled last.
      for (int s = into.length - 1; s >= 0; s--) {
        workspace.read(table.start + start + offsets[s], into, 1);
        into[s] = into[0];
      }
    }
  }

  /** Some draws in the order of their starts, by a radix sort, which keeps ties as they were. */
  int[] sorted(int[] draws) {
    int[] order = draws;
    for (int shift = 0;
        (table.size - 1) >> shift != 0 && order.length > 1 << (DIGIT - 3);
        shift += DIGIT) {
      int[] firsts = new int[(1 << DIGIT) + 1];
      for (long start : starts) {
        firsts[digit(start, shift) + 1]++;
      }
      for (int d = 1; d < firsts.length; d++) {
        firsts[d] += firsts[d - 1];
      }
      int[] next = new int[order.length];
      for (int draw : order) {
        next[firsts[digit(starts[draw], shift)]++] = draw;
      }
      order = next;
    }
    return order;
  }

  private static int digit(long start, int shift) {
    return (int) (start >> shift) & ((1 << DIGIT) - 1);
  }
}
