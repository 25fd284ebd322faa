package dev.jointly.kernels.simd;

import java.util.ArrayList;
import java.util.List;

/**
 * An axis of a product, walked in {@code count} steps, of which the last may be short. Tables are
 * numbered as in the lists of offsets.
 *
 * @param strides each table's stride in bytes
 * @param packed a bit for each table whose stride is for a step, and not for a position
 */
record StridedLoop(long count, long step, long last, long[] strides, int packed) {
  static final int LEFT = 0;
  static final int RIGHT = 1;
  static final int OUT = 2;

  static StridedLoop over(long size, long step, long... strides) {
    return new StridedLoop(Math.ceilDiv(size, step), step, size - step, strides, 0);
  }

  long offset(int table, long index) {
    return strides[table] * ((packed >> table & 1) != 0 ? index : Math.min(index * step, last));
  }

  /** The fewest bytes that a step moves by in any table that it moves. */
  long shortestStep() {
    long shortest = Long.MAX_VALUE;
    for (long stride : strides) {
      shortest = stride == 0 ? shortest : Math.min(shortest, stride * step);
    }
    return shortest;
  }

  boolean moves(int table) {
    return strides[table] != 0;
  }

  /**
   * Points some loops into a panel, where one table's vectors lie side by side.
   *
   * @return where each of those vectors lies in the table
   */
  static long[] pack(List<StridedLoop> loops, int table) {
    List<StridedLoop> own = new ArrayList<>();
    long stride = Lanes.BYTES;
    for (int i = 0; i < loops.size(); i++) {
      StridedLoop loop = loops.get(i);
      if (loop.moves(table)) {
        own.add(loop);
        long[] strides = loop.strides.clone();
        strides[table] = stride;
        loops.set(
            i,
            new StridedLoop(loop.count, loop.step, loop.last, strides, loop.packed | 1 << table));
        stride *= loop.count;
      }
    }
    long[] offsets = offsets(own, 1);
    long[] places = new long[offsets.length / 3];
    for (int i = 0; i < places.length; i++) {
      places[i] = offsets[3 * i + table];
    }
    return places;
  }

  /**
   * Puts as many steps inside a block as there is room for, and the rest outside.
   *
   * @return the room that is left
   */
  long divide(long capacity, List<StridedLoop> inner, List<StridedLoop> outer) {
    if (count <= capacity) {
      inner.add(this);
      return capacity / count;
    }
    if (capacity > 1) {
      long length = evenShare(capacity) * step;
      inner.add(over(length, step, strides));
      outer.add(over(last + step, length, strides));
    } else {
      outer.add(this);
    }
    return 0;
  }

  /** The run of half of {@code capacity} steps or more, up to all of it, that repeats the least. */
  private long evenShare(long capacity) {
    long best = capacity;
    for (long share = capacity - 1; 2 * share >= capacity && count % best != 0; share--) {
      if (Math.ceilDiv(count, share) * share < Math.ceilDiv(count, best) * best) {
        best = share;
      }
    }
    return best;
  }

  static long count(List<StridedLoop> loops) {
    long count = 1;
    for (StridedLoop loop : loops) {
      count *= loop.count;
    }
    return count;
  }

  /**
   * The offsets into the left, right and output tables, in threes, of every step of some loops. The
   * first loop is the fastest, and the last three are repeated up to a multiple of so many.
   */
  static long[] offsets(List<StridedLoop> loops, int multiple) {
    long[] offsets = new long[3 * Math.ceilDiv(Math.toIntExact(count(loops)), multiple) * multiple];
    int filled = 3;
    for (StridedLoop loop : loops) {
      int run = filled;
      for (long index = 1; index < loop.count; index++, filled += run) {
        long left = loop.offset(LEFT, index);
        long right = loop.offset(RIGHT, index);
        long out = loop.offset(OUT, index);
        for (int i = 0; i < run; i += 3) {
          offsets[filled + i] = offsets[i] + left;
          offsets[filled + i + 1] = offsets[i + 1] + right;
          offsets[filled + i + 2] = offsets[i + 2] + out;
        }
      }
    }
    for (; filled < offsets.length; filled++) {
      offsets[filled] = offsets[filled - 3];
    }
    return offsets;
  }
}
