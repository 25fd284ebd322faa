package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.util.List;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;
import org.jspecify.annotations.Nullable;

/**
 * Moves a block's outputs from scratch to their table, where they do not fill their vectors. Masked
 * stores are very slow, so whole vectors are stored in ascending order, and each covers the spare
 * lanes of the one before. Only the end of a run goes entry by entry.
 */
final class OutputScatter {
  static final int MAX_VECTORS = 1024;

  private final long widthBytes;
  private final List<VectorShuffle<Double>> folds;

  /** Where each vector goes, or the complement of that if it must not be stored whole. */
  private final long[] places;

  private OutputScatter(int width, List<VectorShuffle<Double>> folds, long[] places) {
    widthBytes = (long) width * Double.BYTES;
    this.folds = folds;
    this.places = places;
    long end = 0;
    long next = Long.MAX_VALUE;
    for (int i = places.length - 1; i >= 0; i--) {
      end = next > places[i] + widthBytes ? places[i] + widthBytes : end;
      next = places[i];
      places[i] = next + BYTES <= end ? next : ~next;
    }
  }

  /**
   * Points a block's loops, which are fastest first, into scratch if the outputs need a scatter.
   *
   * @param adding whether to add up the lanes that belong to one entry, too
   */
  static @Nullable OutputScatter of(ProductLanes lanes, List<StridedLoop> loops, boolean adding) {
    return lanes.width == COUNT
        ? null
        : new OutputScatter(
            lanes.width,
            adding ? lanes.folds : List.of(),
            StridedLoop.pack(loops, StridedLoop.OUT));
  }

  void run(MemorySegment memory, long from, long out) {
    if (folds.size() == COUNT) {
      addUp(memory, from, out);
      return;
    }
    if (!folds.isEmpty()) {
      fold(memory, from);
    }
    store(memory, from, out);
  }

  /** The commonest fold, of all the lanes into one entry, is quicker without shuffles. */
  private void addUp(MemorySegment memory, long from, long out) {
    for (int i = 0; i < places.length; i++) {
      double sum = 0;
      for (int lane = 0; lane < COUNT; lane++) {
        sum += memory.get(JAVA_DOUBLE_UNALIGNED, from + (long) i * BYTES + lane * 8L);
      }
      memory.set(JAVA_DOUBLE_UNALIGNED, out + Math.max(places[i], ~places[i]), sum);
    }
  }

  private void fold(MemorySegment memory, long from) {
    for (long at = from; at < from + (long) places.length * BYTES; at += BYTES) {
      DoubleVector lanes = fromMemorySegment(SPECIES, memory, at, ORDER);
      DoubleVector sum = DoubleVector.zero(SPECIES);
      for (int f = 0; f < folds.size(); f++) {
        sum = lanes.rearrange(folds.get(f)).add(sum);
      }
      sum.intoMemorySegment(memory, at, ORDER);
    }
  }

  private void store(MemorySegment memory, long from, long out) {
    for (int i = 0; i < places.length; i++, from += BYTES) {
      if (places[i] >= 0) {
        fromMemorySegment(SPECIES, memory, from, ORDER)
            .intoMemorySegment(memory, out + places[i], ORDER);
      } else {
        for (long at = 0; at < widthBytes; at += Double.BYTES) {
          double entry = memory.get(JAVA_DOUBLE_UNALIGNED, from + at);
          memory.set(JAVA_DOUBLE_UNALIGNED, out + ~places[i] + at, entry);
        }
      }
    }
  }
}
