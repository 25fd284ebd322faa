package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Transfer.Update;
import dev.jointly.kernels.TransferPass;
import dev.jointly.kernels.TransferPass.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * One pass of the transfer kernel. It packs <em>panels</em>, which have one vector for each state
 * of the window and stay in the nearest caches through all the pass's updates. The lanes run along
 * axes that the pass neither updates nor reads, so no update needs a shuffle.
 */
final class TransferKernel {
  private static final int MAX_STATES = (64 << 10) / BYTES;

  /** Panels are packed together up to this many entries, so that memory is read in long runs. */
  private static final int TILE_ENTRIES = 1 << 16;

  /** With at least so many entries for the lanes, few are wasted in the last vector. */
  private static final int MIN_RUN = 2 * COUNT;

  /**
   * A tile, a panel to round it up, and a cache line for each panel of such a run fit the scratch.
   */
  private static final int MAX_RUN = 1024;

  private static final int MIN_SHARED_ENTRIES = 1 << 15;

  /** The panels come after this much room for one fibre. */
  private static final int FIBRE_BYTES = Transfer.MAX_LEVELS * BYTES;

  private static final long[] SQUARE = LongStream.range(0, COUNT).map(i -> i * BYTES).toArray();

  private final MemorySegment memory;
  private final Transfer transfer;
  private final List<Update> updates;
  private final int states;
  private final long stateBytes;

  /** Where each lane starts, unless the lanes are the table's fastest axes. */
  private final long[] lanes;

  private final boolean contiguous;
  private final int run;

  /** The axes that are fixed within a tile. */
  private final long outer;

  private final long tiles;
  private final long[] strides;

  /** For each update, where its fibres start in a panel, by the level of a control there. */
  private final int[][] fibres;

  private final long window;

  private TransferKernel(MemorySegment memory, Transfer transfer, TransferPass pass) {
    this.memory = memory;
    this.transfer = transfer;
    updates = pass.updates();
    window = pass.window().axes();
    int[] levels = transfer.levels();
    strides = new long[levels.length + 1];
    strides[0] = 1;
    for (int axis = 0; axis < levels.length; axis++) {
      strides[axis + 1] = strides[axis] * levels[axis];
    }
    int first = Long.numberOfTrailingZeros(window);
    states = (int) (strides[first + Long.bitCount(window)] / strides[first]);
    stateBytes = strides[first] * Double.BYTES;
    long busy = window;
    fibres = new int[updates.size()][];
    for (int i = 0; i < fibres.length; i++) {
      busy |= updates.get(i).controlMask();
      fibres[i] = fibres(updates.get(i));
    }
    long size = strides[levels.length];
    int least = 0;
    while (least < Long.numberOfTrailingZeros(busy) && strides[least] < COUNT) {
      least++;
    }
    contiguous = strides[least] >= COUNT && strides[least] * states <= TILE_ENTRIES;
    long room = Math.min(Math.min(TILE_ENTRIES, size / 8) / states, MAX_RUN);
    long free = ~busy & ((1L << levels.length) - 1);
    long spread = 0;
    int length = 1;
    for (long rest = contiguous ? (busy & -busy) - 1 : free; rest != 0; rest &= rest - 1) {
      int more = length * levels[Long.numberOfTrailingZeros(rest)];
      if (length >= COUNT && more > room) {
        break;
      }
      spread |= rest & -rest;
      length = more;
    }
    run = length;
    outer = ((1L << levels.length) - 1) & ~window & ~spread;
    tiles = size / states / run;
    // Spare lanes repeat the last, and store the same bits.
    lanes = new long[contiguous ? 0 : Math.ceilDiv(run, COUNT) * COUNT];
    for (int lane = 0; lane < lanes.length; lane++) {
      lanes[lane] = place(Math.min(lane, run - 1), spread) * Double.BYTES;
    }
  }

  static void run(StepResources resources, Transfer transfer, long from, long to) {
    for (TransferPass pass :
        TransferPass.schedule(transfer.updates(), windows(transfer), Integer.MAX_VALUE)) {
      TransferKernel kernel = new TransferKernel(resources.memory(), transfer, pass);
      long source = from;
      resources.run(
          kernel.tiles,
          transfer.size() >= MIN_SHARED_ENTRIES,
          (worker, tile) -> kernel.tile(tile, source, to, resources.scratch(worker)));
      from = to;
    }
  }

  /** The fastest axes have one window, which is transposed as it is packed. */
  private static List<Window> windows(Transfer transfer) {
    int[] levels = transfer.levels();
    int low = 0;
    while (low < levels.length && transfer.stride(low) < MIN_RUN) {
      low++;
    }
    List<Window> windows = new ArrayList<>();
    for (int first = low; first < levels.length; first++) {
      windows.add(new Window(axesFrom(levels, first, MAX_STATES), (1L << low) - 1));
    }
    long most = Math.min(MAX_STATES, transfer.size() / MIN_RUN / levels[levels.length / 2]);
    windows.add(new Window(axesFrom(levels, 0, most), 0));
    return windows;
  }

  private static long axesFrom(int[] levels, int first, long most) {
    int end = first + 1;
    for (long states = levels[first]; end < levels.length && states * levels[end] <= most; ) {
      states *= levels[end++];
    }
    return (1L << end) - (1L << first);
  }

  /** The entry at which some axes have their n-th state, and the others their first. */
  private long place(long n, long axes) {
    long entry = 0;
    for (long rest = axes; rest != 0; rest &= rest - 1) {
      int axis = Long.numberOfTrailingZeros(rest);
      entry += n % transfer.levels()[axis] * strides[axis];
      n /= transfer.levels()[axis];
    }
    return entry;
  }

  /** The bytes between the levels of one of the window's axes, in a panel. */
  private int step(int axis) {
    return (int) (strides[axis] * Double.BYTES / stateBytes) * BYTES;
  }

  private int[] fibres(Update update) {
    int[] starts = new int[states / transfer.levels()[update.axis()]];
    long control = update.controlMask() & window;
    int filled = 1;
    for (long axes : new long[] {window & ~control & ~(1L << update.axis()), control}) {
      for (; axes != 0; axes &= axes - 1) {
        int axis = Long.numberOfTrailingZeros(axes);
        int step = step(axis);
        int end = filled * transfer.levels()[axis];
        for (int i = filled; i < end; i++) {
          starts[i] = starts[i - filled] + step;
        }
        filled = end;
      }
    }
    return starts;
  }

  private void tile(long tile, long from, long to, long scratch) {
    long corner = place(tile, outer);
    from += corner * Double.BYTES;
    to += corner * Double.BYTES;
    int panels = Math.ceilDiv(run, COUNT);
    long first = scratch + FIBRE_BYTES;
    // A spare cache line keeps the panels in different cache sets.
    long apart = (long) states * BYTES + 64;
    if (!contiguous) {
      for (int p = 0; p < panels; p++) {
        long[] own = Arrays.copyOfRange(lanes, p * COUNT, (p + 1) * COUNT);
        transpose(from, own, first, true);
        update(corner, first, 1, apart, scratch);
        transpose(to, own, first, false);
      }
      return;
    }
    // The last panel overlaps the one before it, if the run is not a whole number of vectors.
    long last = (long) (run - COUNT) * Double.BYTES;
    for (long s = 0; s < states; s++) {
      pack(memory, from + s * stateBytes, last, first + s * BYTES, apart, panels);
    }
    update(corner, first, panels, apart, scratch);
    for (long s = 0; s < states; s++) {
      unpack(memory, to + s * stateBytes, last, first + s * BYTES, apart, panels);
    }
  }

  private void update(long corner, long first, int panels, long apart, long spare) {
    int[] chosen = new int[fibres.length];
    int[] steps = new int[fibres.length];
    for (int i = 0; i < chosen.length; i++) {
      Update update = updates.get(i);
      steps[i] = step(update.axis());
      if ((update.controlMask() & outer) != 0) {
        chosen[i] = (int) (corner / strides[update.control()] % transfer.choices(update));
      }
    }
    for (int p = 0; p < panels; p++) {
      long panel = first + p * apart;
      for (int i = 0; i < chosen.length; i++) {
        Update update = updates.get(i);
        int q = transfer.levels()[update.axis()];
        int choices = (update.controlMask() & window) == 0 ? 1 : transfer.choices(update);
        int[] starts = fibres[i];
        int count = starts.length / choices;
        for (int w = 0; w < choices; w++) {
          int at = (chosen[i] + w) * q * q;
          double[] m = update.matrices();
          int begin = w * count;
          int end = begin + count;
          switch (q) {
            case 3 -> Fibres.three(memory, panel, steps[i], starts, begin, end, m, at);
            case 4 -> Fibres.four(memory, panel, steps[i], starts, begin, end, m, at);
case 5 -> Fibres.five(memory, panel, steps[i], starts, begin, end, m, at);
case 6 -> Fibres.six(memory, panel, steps[i], starts, begin, end, m, at);
            default -> Fibres.any(memory, panel, steps[i], starts, begin, end, m, at, q, spare);
          }
        }
      }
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

  private static void pack(
      MemorySegment memory, long run, long last, long panel, long apart, int panels) {
    for (int p = 0; p < panels; p++) {
      fromMemorySegment(SPECIES, memory, run + Math.min((long) p * BYTES, last), ORDER)
          .intoMemorySegment(memory, panel + p * apart, ORDER);
    }
  }

  private static void unpack(
      MemorySegment memory, long run, long last, long panel, long apart, int panels) {
    for (int p = 0; p < panels; p++) {
      fromMemorySegment(SPECIES, memory, panel + p * apart, ORDER)
          .intoMemorySegment(memory, run + Math.min((long) p * BYTES, last), ORDER);
    }
  }
}
