package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Scan;
import dev.jointly.kernels.scalar.ScalarScan;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/**
 * The scans on vectors. Tiles are compared in squares of four rows, each transposed in registers;
 * the last square of a row or column overlaps the one before it. Wider vectors would gain little,
 * since the tables come from main memory.
 */
final class SimdScan implements Scan {
  private static final Scan SCALAR = new ScalarScan();
  private static final VectorSpecies<Double> FOUR = DoubleVector.SPECIES_256;
  private static final int SIDE = 4;
  private static final VectorShuffle<Double> SWAP_NEIGHBOURS =
      VectorShuffle.fromOp(FOUR, i -> i ^ 1);
  private static final VectorShuffle<Double> SWAP_HALVES = VectorShuffle.fromOp(FOUR, i -> i ^ 2);
  private static final VectorMask<Double> ODD = VectorMask.fromLong(FOUR, 0b1010);
  private static final VectorMask<Double> HIGH = VectorMask.fromLong(FOUR, 0b1100);

  @Override
  public boolean isStochastic(MemorySegment table, int width, double tolerance) {
    if (width < COUNT) {
      return SCALAR.isStochastic(table, width, tolerance);
    }
    long bytes = (long) width * Double.BYTES;
    for (long start = 0; start < table.byteSize(); start += bytes) {
      if (!sumsToOne(table, start, start + bytes, tolerance)) {
        return false;
      }
    }
    return true;
  }

  private static boolean sumsToOne(MemorySegment table, long start, long end, double tolerance) {
    DoubleVector sums = DoubleVector.zero(SPECIES);
    long at = start;
    for (; at + Lanes.BYTES <= end; at += Lanes.BYTES) {
      DoubleVector entries = fromMemorySegment(SPECIES, table, at, ORDER);
      sums = entries.blend(Double.POSITIVE_INFINITY, entries.lt(MIN_ENTRY)).add(sums);
    }
    double sum = DoubleVector.zero(SPECIES).add(sums).reduceLanes(VectorOperators.ADD);
    for (; at < end; at += Double.BYTES) {
      double entry = table.get(JAVA_DOUBLE_UNALIGNED, at);
      sum += entry >= MIN_ENTRY ? entry : Double.POSITIVE_INFINITY;
    }
    return Math.abs(sum - 1) <= tolerance;
  }

  @Override
  public boolean agree(Tiles first, Tiles second, double bound) {
    if (Math.min(COUNT, Math.min(first.width(), second.width())) < SIDE) {
      return SCALAR.agree(first, second, bound);
    }
    double[] top = new double[SIDE];
    double[] scales = new double[first.width()];
    for (int tile = 0; tile < first.starts().length; tile++) {
      long a = (long) first.starts()[tile] * Double.BYTES;
      long b = (long) second.starts()[tile] * Double.BYTES;
      double corner =
          second.table().get(JAVA_DOUBLE_UNALIGNED, b)
              / first.table().get(JAVA_DOUBLE_UNALIGNED, a);
      edge(second, b, first, a, corner, scales);
      // The first tile's rows may be far apart and share a cache set, so each is finished in turn.
      for (int next = 0; next < second.width(); next += SIDE) {
        long column = (long) Math.min(next, second.width() - SIDE) * Double.BYTES;
        edge(first, a + column * first.stride(), second, b + column, 1, top);
        if (!matches(first, a + column * first.stride(), second, b + column, top, scales, bound)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Divides the first row of one tile, times a factor, by the first column of the other. */
  private static void edge(
      Tiles down, long downAt, Tiles along, long alongAt, double factor, double[] ratios) {
    MemorySegment column = down.table();
    MemorySegment row = along.table();
    long step = (long) down.stride() * Double.BYTES;
    for (int i = 0; i < ratios.length; i++) {
      ratios[i] =
          factor
              * row.get(JAVA_DOUBLE_UNALIGNED, alongAt + (long) i * Double.BYTES)
              / column.get(JAVA_DOUBLE_UNALIGNED, downAt + i * step);
    }
  }

  /** Tests first·top = second·scale down four columns of the second tile. */
  private static boolean matches(
      Tiles first,
      long firstAt,
      Tiles second,
      long secondAt,
      double[] top,
      double[] scales,
      double bound) {
    MemorySegment left = first.table();
    MemorySegment right = second.table();
    long down = (long) first.stride() * Double.BYTES;
    long across = (long) second.stride() * Double.BYTES;
    DoubleVector tops = fromArray(FOUR, top, 0);
    for (int next = 0; next < scales.length; next += SIDE) {
      int row = Math.min(next, scales.length - SIDE);
      long a = firstAt + (long) row * Double.BYTES;
      DoubleVector r0 = fromMemorySegment(FOUR, left, a, ORDER);
      DoubleVector r1 = fromMemorySegment(FOUR, left, a + down, ORDER);
      DoubleVector r2 = fromMemorySegment(FOUR, left, a + 2 * down, ORDER);
      DoubleVector r3 = fromMemorySegment(FOUR, left, a + 3 * down, ORDER);
      DoubleVector t0 = r0.blend(r1.rearrange(SWAP_NEIGHBOURS), ODD);
      DoubleVector t1 = r0.rearrange(SWAP_NEIGHBOURS).blend(r1, ODD);
      DoubleVector t2 = r2.blend(r3.rearrange(SWAP_NEIGHBOURS), ODD);
      DoubleVector t3 = r2.rearrange(SWAP_NEIGHBOURS).blend(r3, ODD);
      long b = secondAt + row * across;
      DoubleVector f0 = fromMemorySegment(FOUR, right, b, ORDER).mul(scales[row]);
      DoubleVector f1 = fromMemorySegment(FOUR, right, b + across, ORDER).mul(scales[row + 1]);
      DoubleVector f2 = fromMemorySegment(FOUR, right, b + 2 * across, ORDER).mul(scales[row + 2]);
      DoubleVector f3 = fromMemorySegment(FOUR, right, b + 3 * across, ORDER).mul(scales[row + 3]);
      DoubleVector e0 = t0.blend(t2.rearrange(SWAP_HALVES), HIGH).mul(tops).sub(f0).abs();
      DoubleVector e1 = t1.blend(t3.rearrange(SWAP_HALVES), HIGH).mul(tops).sub(f1).abs();
      DoubleVector e2 = t0.rearrange(SWAP_HALVES).blend(t2, HIGH).mul(tops).sub(f2).abs();
      DoubleVector e3 = t1.rearrange(SWAP_HALVES).blend(t3, HIGH).mul(tops).sub(f3).abs();
      VectorMask<Double> upper = f0.mul(bound).lt(e0).or(f1.mul(bound).lt(e1));
      if (upper.or(f2.mul(bound).lt(e2)).or(f3.mul(bound).lt(e3)).anyTrue()) {
        return false;
      }
    }
    return true;
  }
}
