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
final class Panel {
  /** The most vectors in a panel. Two panels and a few rows fit in a thread's scratch. */
  static final int MOST_VECTORS = 4096;

  static final long MOST_BYTES = (long) MOST_VECTORS * BYTES;

  private final long[] sources;
  private final boolean straight;
  private final @Nullable VectorShuffle<Double> spread;

  /**
   * Lays a panel out.
   *
   * @param lanes the entry of a run that each lane holds
   * @param sources where each vector's run starts
   */
  Panel(int[] lanes, long[] sources) {
    this.sources = sources;
    straight = isStraight(lanes);
    boolean single = lanes[lanes.length - 1] == 0;
    spread =
        straight || single
            ? null
            : VectorShuffle.fromArray(SPECIES, Arrays.copyOf(lanes, COUNT), 0);
  }

  /** Whether a plain load puts each entry in its lane. */
  static boolean isStraight(int[] lanes) {
    return lanes[lanes.length - 1] == lanes.length - 1;
  }

  void fill(MemorySegment memory, long from, long to) {
    if (straight) {
      copy(memory, sources, from, to);
    } else if (spread == null) {
      broadcast(memory, sources, from, to);
    } else {
      shuffle(memory, sources, spread, from, to);
    }
  }

  private static void copy(MemorySegment memory, long[] sources, long from, long to) {
    for (int i = 0; i < sources.length; i++) {
      fromMemorySegment(SPECIES, memory, from + sources[i], ORDER)
          .intoMemorySegment(memory, to + (long) i * BYTES, ORDER);
    }
  }

  private static void broadcast(MemorySegment memory, long[] sources, long from, long to) {
    for (int i = 0; i < sources.length; i++) {
      DoubleVector.broadcast(SPECIES, memory.get(JAVA_DOUBLE_UNALIGNED, from + sources[i]))
          .intoMemorySegment(memory, to + (long) i * BYTES, ORDER);
    }
  }

  private static void shuffle(
      MemorySegment memory, long[] sources, VectorShuffle<Double> spread, long from, long to) {
    for (int i = 0; i < sources.length; i++) {
      fromMemorySegment(SPECIES, memory, from + sources[i], ORDER)
          .rearrange(spread)
          .intoMemorySegment(memory, to + (long) i * BYTES, ORDER);
    }
  }
}
