package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static dev.jointly.kernels.simd.Pass.LANE_AXES;
import static dev.jointly.kernels.simd.Pass.RADIX_AXES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.CrossMargins;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;

/**
 * The cross margins of two tables: one pass for the axes inside a vector, and one for every three
 * others. The tables are cut into parts by their size alone, and the parts' sums are added in
 * order, so the bits do not depend on the threads.
 */
final class CrossDots {
  /** A block of both tables stays in the second-level cache for all of its passes. */
  private static final int BLOCK_AXES = 13;

  private static final int MAX_PARTS = 1 << 10;
  private static final int CORNERS = 1 << RADIX_AXES;
  private static final VectorShuffle<Double> PARTNER_0 = GeneralPass.partner(0);
  private static final VectorShuffle<Double> PARTNER_1 = GeneralPass.partner(1);
  private static final VectorShuffle<Double> PARTNER_2 = GeneralPass.partner(2);

  private CrossDots() {}

  static double[] run(StepResources resources, CrossMargins shape, long left, long right) {
    long blockBytes = (long) Double.BYTES << Math.min(shape.axes(), BLOCK_AXES);
    long blocks = 1L << Math.max(shape.axes() - BLOCK_AXES, 0);
    double[][] parts = new double[(int) Math.min(blocks, MAX_PARTS)][4 * shape.axes()];
    long partBytes = blocks / parts.length * blockBytes;
    resources.run(
        parts.length,
        blocks > 4,
        (worker, part) -> {
          for (long at = part * partBytes; at < (part + 1) * partBytes; at += blockBytes) {
            block(
                resources.memory(),
                shape,
                left,
                right,
                at,
                blockBytes,
                resources.scratch(worker),
                parts[(int) part]);
          }
        });
    for (int part = 1; part < parts.length; part++) {
      for (int i = 0; i < parts[0].length; i++) {
        parts[0][i] += parts[part][i];
      }
    }
    return parts[0];
  }

  private static void block(
      MemorySegment memory,
      CrossMargins shape,
      long left,
      long right,
      long at,
      long length,
      long scratch,
      double[] sums) {
    if ((shape.wanted() & Pass.LANE_MASK) != 0) {
      lanes(memory, left + at, right + at, length, scratch);
      for (int axis = 0; axis < LANE_AXES; axis++) {
        for (int lane = 0; lane < COUNT; lane++) {
          int v = lane >> axis & 1;
          sums[4 * axis + 3 * v] += lane(memory, scratch, 0, lane);
          sums[4 * axis + 2 - v] += lane(memory, scratch, 1 + axis, lane);
        }
      }
    }
    for (int next = LANE_AXES; next < shape.axes(); next += RADIX_AXES) {
      if ((shape.wanted() >> next & (CORNERS - 1)) != 0) {
        // The last three axes may overlap those before.
        int first = Math.min(next, shape.axes() - RADIX_AXES);
        long stride = (long) Double.BYTES << first;
        corners(memory, left, right, stride, at / CORNERS, (at + length) / CORNERS, scratch);
        for (int corner = 0; corner < CORNERS; corner++) {
          double diagonal = total(memory, scratch, corner);
          for (int i = next - first; i < RADIX_AXES; i++) {
            sums[4 * (first + i) + 3 * (corner >> i & 1)] += diagonal;
          }
        }
        for (int i = next - first; i < RADIX_AXES; i++) {
          sums[4 * (first + i) + 1] += total(memory, scratch, CORNERS + 2 * i);
          sums[4 * (first + i) + 2] += total(memory, scratch, CORNERS + 2 * i + 1);
        }
      }
    }
  }

  private static double lane(MemorySegment memory, long scratch, int vector, int lane) {
    return memory.get(JAVA_DOUBLE, scratch + ((long) vector * COUNT + lane) * Double.BYTES);
  }

  private static double total(MemorySegment memory, long scratch, int vector) {
    double sum = 0;
    for (int lane = 0; lane < COUNT; lane++) {
      sum += lane(memory, scratch, vector, lane);
    }
    return sum;
  }

  /**
   * Leaves the sums of left · right, and then those with the left flipped on each lane axis. Two
   * vectors go into each sum at a time, since a chain of single multiply-adds took four times as
   * long.
   */
  private static void lanes(MemorySegment memory, long left, long right, long length, long out) {
    DoubleVector same = DoubleVector.zero(SPECIES);
    DoubleVector flipped0 = same;
    DoubleVector flipped1 = same;
    DoubleVector flipped2 = same;
    for (long at = 0; at < length; at += 2L * BYTES) {
      DoubleVector x = fromMemorySegment(SPECIES, memory, left + at, ORDER);
      DoubleVector y = fromMemorySegment(SPECIES, memory, right + at, ORDER);
      DoubleVector u = fromMemorySegment(SPECIES, memory, left + at + BYTES, ORDER);
      DoubleVector v = fromMemorySegment(SPECIES, memory, right + at + BYTES, ORDER);
      same = x.fma(y, u.mul(v)).add(same);
      flipped0 = x.rearrange(PARTNER_0).fma(y, u.rearrange(PARTNER_0).mul(v)).add(flipped0);
      flipped1 = x.rearrange(PARTNER_1).fma(y, u.rearrange(PARTNER_1).mul(v)).add(flipped1);
      flipped2 = x.rearrange(PARTNER_2).fma(y, u.rearrange(PARTNER_2).mul(v)).add(flipped2);
    }
    DoubleVector zero = DoubleVector.zero(SPECIES);
    zero.add(same).intoMemorySegment(memory, out, ORDER);
    zero.add(flipped0).intoMemorySegment(memory, out + BYTES, ORDER);
    zero.add(flipped1).intoMemorySegment(memory, out + 2L * BYTES, ORDER);
    zero.add(flipped2).intoMemorySegment(memory, out + 3L * BYTES, ORDER);
  }

  /**
   * Leaves the sums of left · right at each corner of three neighbouring axes, and then D[0, 1] and
   * D[1, 0] for each axis. The range is of offsets into a table that lacks those axes.
   */
  private static void corners(
      MemorySegment memory, long left, long right, long stride, long from, long to, long out) {
    DoubleVector zero = DoubleVector.zero(SPECIES);
    DoubleVector d0 = zero;
    DoubleVector d1 = zero;
    DoubleVector d2 = zero;
    DoubleVector d3 = zero;
    DoubleVector d4 = zero;
    DoubleVector d5 = zero;
    DoubleVector d6 = zero;
    DoubleVector d7 = zero;
    DoubleVector a01 = zero;
    DoubleVector a10 = zero;
    DoubleVector b01 = zero;
    DoubleVector b10 = zero;
    DoubleVector c01 = zero;
    DoubleVector c10 = zero;
    long extent = 7 * stride + BYTES;
    for (long step = from; step < to; step += BYTES) {
      long at = (step & -stride) * CORNERS + (step & (stride - 1));
      MemorySegment x = memory.asSlice(left + at, extent, 1);
      MemorySegment y = memory.asSlice(right + at, extent, 1);
      DoubleVector y0 = fromMemorySegment(SPECIES, y, 0, ORDER);
      DoubleVector y1 = fromMemorySegment(SPECIES, y, stride, ORDER);
      DoubleVector y2 = fromMemorySegment(SPECIES, y, 2 * stride, ORDER);
      DoubleVector y3 = fromMemorySegment(SPECIES, y, 3 * stride, ORDER);
      DoubleVector y4 = fromMemorySegment(SPECIES, y, 4 * stride, ORDER);
      DoubleVector y5 = fromMemorySegment(SPECIES, y, 5 * stride, ORDER);
      DoubleVector y6 = fromMemorySegment(SPECIES, y, 6 * stride, ORDER);
      DoubleVector y7 = fromMemorySegment(SPECIES, y, 7 * stride, ORDER);
      DoubleVector x0 = fromMemorySegment(SPECIES, x, 0, ORDER);
      d0 = x0.fma(y0, d0);
      a01 = x0.fma(y1, a01);
      b01 = x0.fma(y2, b01);
      c01 = x0.fma(y4, c01);
      DoubleVector x1 = fromMemorySegment(SPECIES, x, stride, ORDER);
      d1 = x1.fma(y1, d1);
      a10 = x1.fma(y0, a10);
      b01 = x1.fma(y3, b01);
      c01 = x1.fma(y5, c01);
      DoubleVector x2 = fromMemorySegment(SPECIES, x, 2 * stride, ORDER);
      d2 = x2.fma(y2, d2);
      a01 = x2.fma(y3, a01);
      b10 = x2.fma(y0, b10);
      c01 = x2.fma(y6, c01);
      DoubleVector x3 = fromMemorySegment(SPECIES, x, 3 * stride, ORDER);
      d3 = x3.fma(y3, d3);
      a10 = x3.fma(y2, a10);
      b10 = x3.fma(y1, b10);
      c01 = x3.fma(y7, c01);
      DoubleVector x4 = fromMemorySegment(SPECIES, x, 4 * stride, ORDER);
      d4 = x4.fma(y4, d4);
      a01 = x4.fma(y5, a01);
      b01 = x4.fma(y6, b01);
      c10 = x4.fma(y0, c10);
      DoubleVector x5 = fromMemorySegment(SPECIES, x, 5 * stride, ORDER);
      d5 = x5.fma(y5, d5);
      a10 = x5.fma(y4, a10);
      b01 = x5.fma(y7, b01);
      c10 = x5.fma(y1, c10);
      DoubleVector x6 = fromMemorySegment(SPECIES, x, 6 * stride, ORDER);
      d6 = x6.fma(y6, d6);
      a01 = x6.fma(y7, a01);
      b10 = x6.fma(y4, b10);
      c10 = x6.fma(y2, c10);
      DoubleVector x7 = fromMemorySegment(SPECIES, x, 7 * stride, ORDER);
      d7 = x7.fma(y7, d7);
      a10 = x7.fma(y6, a10);
      b10 = x7.fma(y5, b10);
      c10 = x7.fma(y3, c10);
    }
    zero.add(d0).intoMemorySegment(memory, out, ORDER);
    zero.add(d1).intoMemorySegment(memory, out + BYTES, ORDER);
    zero.add(d2).intoMemorySegment(memory, out + 2L * BYTES, ORDER);
    zero.add(d3).intoMemorySegment(memory, out + 3L * BYTES, ORDER);
    zero.add(d4).intoMemorySegment(memory, out + 4L * BYTES, ORDER);
    zero.add(d5).intoMemorySegment(memory, out + 5L * BYTES, ORDER);
    zero.add(d6).intoMemorySegment(memory, out + 6L * BYTES, ORDER);
    zero.add(d7).intoMemorySegment(memory, out + 7L * BYTES, ORDER);
    zero.add(a01).intoMemorySegment(memory, out + 8L * BYTES, ORDER);
    zero.add(a10).intoMemorySegment(memory, out + 9L * BYTES, ORDER);
    zero.add(b01).intoMemorySegment(memory, out + 10L * BYTES, ORDER);
    zero.add(b10).intoMemorySegment(memory, out + 11L * BYTES, ORDER);
    zero.add(c01).intoMemorySegment(memory, out + 12L * BYTES, ORDER);
    zero.add(c10).intoMemorySegment(memory, out + 13L * BYTES, ORDER);
  }
}
