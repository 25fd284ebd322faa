package dev.jointly.internal.engine.run;

import dev.jointly.kernels.Workspace;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** For each draw, the entries of one table among which it has to choose. */
final class Fibres {
  /** About so many entries are gathered at a time, which a device does in one launch. */
  private static final int GATHERED = 1 << 15;

  private static final int MAX_COPIED = 1 << 22;
  private static final int DIGIT = 11;

  private final Workspace workspace;
  private final ScaledTable table;
  private final long[] starts;
  private final long[] offsets;
  private final boolean contiguous;

  /** The whole table, if it has no more entries than the draws would gather. */
  private final double @Nullable [] copy;

  /** The first {@code count} of these starts, in the workspace, have had their entries gathered. */
  private final long[] listed;

  private final double[] gathered;
  private int count;
  private int current;

  /** Takes where each draw's entries start, and how far from there each state lies. */
  Fibres(Workspace workspace, ScaledTable table, long[] starts, long[] offsets) {
    this.workspace = workspace;
    this.table = table;
    this.starts = starts;
    this.offsets = offsets;
    contiguous = IntStream.range(0, offsets.length).allMatch(s -> offsets[s] == s);
    long wanted = (long) starts.length * offsets.length;
    copy = table.size <= Math.min(MAX_COPIED, wanted) ? table.read() : null;
    int room = Math.min(Math.ceilDiv(GATHERED, offsets.length), starts.length);
    listed = new long[copy == null ? room : 0];
    gathered = new double[listed.length * offsets.length];
  }

  boolean same(int draw, int other) {
    return starts[draw] == starts[other];
  }

  /** Reads the entries of the draw {@code order[place]}, and looks ahead to those that follow. */
  void read(int[] order, int place, double[] into) {
    long start = starts[order[place]];
    double[] entries = copy;
    if (entries == null) {
      while (current < count && listed[current] != table.start + start) {
        current++;
      }
      if (current == count) {
        gather(order, place);
      }
      System.arraycopy(gathered, current * into.length, into, 0, into.length);
    } else if (contiguous) {
      System.arraycopy(entries, (int) start, into, 0, into.length);
    } else {
      for (int s = 0; s < into.length; s++) {
        into[s] = entries[(int) (start + offsets[s])];
      }
    }
  }

  private void gather(int[] order, int first) {
    count = 0;
    current = 0;
    for (int place = first; place < order.length && count < listed.length; place++) {
      if (place == first || !same(order[place], order[place - 1])) {
        listed[count++] = table.start + starts[order[place]];
      }
    }
    workspace.gather(listed, count, offsets, gathered);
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
