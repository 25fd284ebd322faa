package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;
import org.jspecify.annotations.Nullable;

/**
 * The vectors of one input that a block of a product needs, spread over the lanes and side by side
 * in scratch. A shuffle costs several multiply-adds, and this way each is done once.
 */
final class PackedPanel {
  /** The most vectors in a panel. Two panels and a few rows fit in a thread's scratch. */
  static final int MAX_VECTORS = (256 << 10) / BYTES;

  static final long MAX_BYTES = (long) MAX_VECTORS * BYTES;

  private static final long[] ONCE = {0};

  private final long[] sources;
  private final long[] targets;
  private final long[] starts;
  private final long stride;
  private final boolean contiguous;
  private final @Nullable VectorShuffle<Double> spread;

  /** A panel that holds these runs in order. */
  public PackedPanel(int[] lanes, long[] sources) {
    this(lanes, sources, inOrder(sources.length), ONCE, 0);
  }

  /**
   * Lays a panel out.
   *
   * @param lanes the entry of a run that each lane holds
   * @param sources where each run starts in the table
   * @param targets where its vector goes in the panel
   * @param starts the places in the table from which all that is repeated
   * @param stride how far the targets move each time
   */
  public PackedPanel(int[] lanes, long[] sources, long[] targets, long[] starts, long stride) {
    this.sources = sources;
    this.targets = targets;
    this.starts = starts;
    this.stride = stride;
    contiguous = isContiguous(lanes);
    boolean single = lanes[lanes.length - 1] == 0;
    spread =
        contiguous || single
            ? null
            : VectorShuffle.fromArray(SPECIES, Arrays.copyOf(lanes, COUNT), 0);
  }

  private static long[] inOrder(int count) {
    long[] targets = new long[count];
    for (int i = 0; i < count; i++) {
      targets[i] = (long) i * BYTES;
    }
    return targets;
  }

  /** Whether a plain load puts each entry in its lane. */
  static boolean isContiguous(int[] lanes) {
    return lanes[lanes.length - 1] == lanes.length - 1;
  }

  void fill(MemorySegment memory, long from, long to) {
    for (long start : starts) {
      if (contiguous) {
        copy(memory, sources, targets, from + start, to);
      } else if (spread == null) {
        broadcast(memory, sources, targets, from + start, to);
      } else {
        shuffle(memory, sources, targets, spread, from + start, to);
      }
      to += stride;
    }
  }

  private static void copy(
      MemorySegment memory, long[] sources, long[] targets, long from, long to) {
    for (int i = 0; i < sources.length; i++) {
      fromMemorySegment(SPECIES, memory, from + sources[i], ORDER)
          .intoMemorySegment(memory, to + targets[i], ORDER);
    }
  }

  private static void broadcast(
      MemorySegment memory, long[] sources, long[] targets, long from, long to) {
    for (int i = 0; i < sources.length; i++) {
      DoubleVector.broadcast(SPECIES, memory.get(JAVA_DOUBLE_UNALIGNED, from + sources[i]))
          .intoMemorySegment(memory, to + targets[i], ORDER);
    }
  }

  private static void shuffle(
      MemorySegment memory,
      long[] sources,
      long[] targets,
      VectorShuffle<Double> spread,
      long from,
      long to) {
    for (int i = 0; i < sources.length; i++) {
      fromMemorySegment(SPECIES, memory, from + sources[i], ORDER)
          .rearrange(spread)
          .intoMemorySegment(memory, to + targets[i], ORDER);
    }
  }
}
