package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Transfer.Update;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Cuts a table into <em>panels</em> for some updates of a transfer. A panel has one vector for each
 * state of a window of neighbouring axes. Its lanes run along axes that are neither updated nor
 * read, so no update needs a shuffle. A <em>tile</em> is the panels that are packed together, so
 * that memory is read in long runs.
 */
final class PanelLayout {
  /** So a tile takes at most one more panel, and 32 KB of padding, than its entries. */
  private static final int MAX_RUN = 1024;

  private static final long[] SQUARE = LongStream.range(0, COUNT).map(i -> i * BYTES).toArray();

  final long tiles;
  final int panels;
  final int panelBytes;

  /** From one packed panel to the next. A spare cache line keeps them in different cache sets. */
  final long apart;

  private final MemorySegment memory;
  private final int[] levels;
  private final long[] strides;
  private final long window;
  private final int states;
  private final long stateBytes;

  /** How many lanes a tile has. */
  private final int run;

  /** Where each panel's lanes start; empty if they are the table's fastest axes. */
  private final long[][] lanes;

  /** The axes that are fixed within a tile. */
  private final long outer;

  PanelLayout(
      MemorySegment memory, int[] levels, long window, List<Update> updates, int tileEntries) {
    this.memory = memory;
    this.levels = levels;
    this.window = window;
    strides = new long[levels.length + 1];
    strides[0] = 1;
    for (int axis = 0; axis < levels.length; axis++) {
      strides[axis + 1] = strides[axis] * levels[axis];
    }
    int first = Long.numberOfTrailingZeros(window);
    states = (int) (strides[first + Long.bitCount(window)] / strides[first]);
    stateBytes = strides[first] * Double.BYTES;
    panelBytes = states * BYTES;
    apart = panelBytes + 64L;
    long busy = window;
    for (Update update : updates) {
      busy |= update.controlMask();
    }
    int least = 0;
    while (least < Long.numberOfTrailingZeros(busy) && strides[least] < COUNT) {
      least++;
    }
    boolean contiguous = strides[least] >= COUNT && strides[least] * states <= tileEntries;
    long size = strides[levels.length];
    long room = Math.min(Math.min(tileEntries, size / 8) / states, MAX_RUN);
    long all = (1L << levels.length) - 1;
    long spread = 0;
    int length = 1;
    for (long rest = contiguous ? (busy & -busy) - 1 : all & ~busy; rest != 0; rest &= rest - 1) {
      int more = length * levels[Long.numberOfTrailingZeros(rest)];
      if (length >= COUNT && more > room) {
        break;
      }
      spread |= rest & -rest;
      length = more;
    }
    run = length;
    outer = all & ~window & ~spread;
    tiles = size / states / run;
    panels = Math.ceilDiv(run, COUNT);
    // Spare lanes repeat the last, and store the same bits.
    lanes = new long[contiguous ? 0 : panels][COUNT];
    for (int lane = 0; lane < lanes.length * COUNT; lane++) {
      lanes[lane / COUNT][lane % COUNT] = place(Math.min(lane, run - 1), spread) * Double.BYTES;
    }
  }

  /** How many panels are packed at once: a whole tile, or one that has to be transposed. */
  int batch() {
    return lanes.length == 0 ? panels : 1;
  }

  /** A tile's first entry. */
  long corner(long tile) {
    return place(tile, outer);
  }

  /** The entry at which some axes have their n-th state, and the others their first. */
  private long place(long n, long axes) {
    long entry = 0;
    for (long rest = axes; rest != 0; rest &= rest - 1) {
      int axis = Long.numberOfTrailingZeros(rest);
      entry += n % levels[axis] * strides[axis];
      n /= levels[axis];
    }
    return entry;
  }

  /** An update's fibres in a panel. */
  Fibres fibres(Update update) {
    int q = levels[update.axis()];
    int[] starts = new int[states / q];
    long control = update.controlMask() & window;
    int filled = 1;
    for (long axes : new long[] {window & ~control & ~(1L << update.axis()), control}) {
      for (; axes != 0; axes &= axes - 1) {
        int axis = Long.numberOfTrailingZeros(axes);
        int step = step(axis);
        int end = filled * levels[axis];
        for (int i = filled; i < end; i++) {
          starts[i] = starts[i - filled] + step;
        }
        filled = end;
      }
    }
    return new Fibres(
        memory, q, step(update.axis()), starts, control == 0 ? 1 : levels[update.control()]);
  }

  /** The level in a tile of each update's control, or 0 if that varies or there is none. */
  int[] choices(List<Update> updates, long corner) {
    int[] choices = new int[updates.size()];
    for (int i = 0; i < choices.length; i++) {
      int control = updates.get(i).control();
      if (control != Transfer.NONE && (outer >> control & 1) != 0) {
        choices[i] = (int) (corner / strides[control] % levels[control]);
      }
    }
    return choices;
  }

  private int step(int axis) {
    return (int) (strides[axis] * Double.BYTES / stateBytes) * BYTES;
  }

  /** Packs the batch that starts at a panel of the tile at {@code from}. */
  void pack(long from, int panel, long to) {
    if (lanes.length > 0) {
      transpose(from, lanes[panel], to, true);
      return;
    }
    for (long s = 0; s < states; s++) {
      packRun(from + s * stateBytes, to + s * BYTES);
    }
  }

  /** The reverse of {@link #pack}. */
  void unpack(long from, int panel, long to) {
    if (lanes.length > 0) {
      transpose(to, lanes[panel], from, false);
      return;
    }
    for (long s = 0; s < states; s++) {
      unpackRun(from + s * BYTES, to + s * stateBytes);
    }
  }

  /** Zeroes the lanes of a tile's last panel that repeat others, so that a sum counts each once. */
  void clearRepeats(long panel) {
    int repeats = panels * COUNT - run;
    int first = lanes.length == 0 ? 0 : COUNT - repeats;
    for (int lane = first; lane < first + repeats; lane++) {
      for (long s = 0; s < states; s++) {
        memory.set(JAVA_DOUBLE_UNALIGNED, panel + s * BYTES + lane * 8L, 0);
      }
    }
  }

  /** The last panel overlaps the one before it, if the run is not a whole number of vectors. */
  private void packRun(long from, long to) {
    MemorySegment own = memory;
    long last = (long) (run - COUNT) * Double.BYTES;
    long step = apart;
    for (int p = 0, count = panels; p < count; p++) {
      fromMemorySegment(SPECIES, own, from + Math.min((long) p * BYTES, last), ORDER)
          .intoMemorySegment(own, to + p * step, ORDER);
    }
  }

  private void unpackRun(long from, long to) {
    MemorySegment own = memory;
    long last = (long) (run - COUNT) * Double.BYTES;
    long step = apart;
    for (int p = 0, count = panels; p < count; p++) {
      fromMemorySegment(SPECIES, own, from + p * step, ORDER)
          .intoMemorySegment(own, to + Math.min((long) p * BYTES, last), ORDER);
    }
  }

  /** Moves a panel whose lanes are apart in the table, into the scratch or out of it. */
  private void transpose(long table, long[] own, long panel, boolean inwards) {
    if (Transposes.AVAILABLE && stateBytes == Double.BYTES && states >= COUNT) {
      for (int s = 0; s < states; s += COUNT) {
        long state = Math.min(s, states - COUNT);
        if (inwards) {
          Transposes.square(
              memory, table + state * Double.BYTES, own, panel + state * BYTES, SQUARE);
        } else {
          Transposes.square(
              memory, panel + state * BYTES, SQUARE, table + state * Double.BYTES, own);
        }
      }
      return;
    }
    for (int lane = 0; lane < COUNT; lane++) {
      if (inwards) {
        copy(table + own[lane], stateBytes, panel + lane * 8L, BYTES);
      } else {
        copy(panel + lane * 8L, BYTES, table + own[lane], stateBytes);
      }
    }
  }

  private void copy(long from, long fromStep, long to, long toStep) {
    for (int s = 0; s < states; s++, from += fromStep, to += toStep) {
      memory.set(JAVA_DOUBLE_UNALIGNED, to, memory.get(JAVA_DOUBLE_UNALIGNED, from));
    }
  }
}
