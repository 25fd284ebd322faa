package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static dev.jointly.kernels.simd.Lanes.WIDE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;

/** The GEMM micro-kernel: a tile of a matrix product whose accumulators stay in registers. */
final class MicroKernel {
  static final int ROWS = 6;

  /** With 32 registers a row has room for four vectors; 16 allow two. */
  static final int COLUMNS = (WIDE ? 4 : 2) * COUNT;

  static final long ROW_BYTES = (long) COLUMNS * Double.BYTES;

  /** The most terms in a sum, and the distance between the rows of the left operand. */
  static final int DEPTH = 256;

  /**
   * The columns in a strip of tiles, and the distance between the rows of the output. A strip's
   * panels take 512 KB: a narrower one fits more caches, but packs the left rows twice as often.
   */
  static final int STRIP = 256;

  static final long STRIP_BYTES = (long) STRIP * Double.BYTES;

  private MicroKernel() {}

  /**
   * Multiplies the rows in {@code left} by a panel of {@code depth} packed rows.
   *
   * <p>Java has no prefetch, so the loop also reads {@code depth} entries from each of two places
   * that will be needed soon, and the wait for them overlaps the arithmetic.
   *
   * @return bits of those entries, which the caller must keep for the reads to happen
   */
  static long wide(
      MemorySegment memory, double[] left, long panel, int depth, long out, long soon, long next) {
    long seen = 0;
    DoubleVector s00 = DoubleVector.zero(SPECIES);
    DoubleVector s01 = s00;
    DoubleVector s02 = s00;
    DoubleVector s03 = s00;
    DoubleVector s10 = s00;
    DoubleVector s11 = s00;
    DoubleVector s12 = s00;
    DoubleVector s13 = s00;
    DoubleVector s20 = s00;
    DoubleVector s21 = s00;
    DoubleVector s22 = s00;
    DoubleVector s23 = s00;
    DoubleVector s30 = s00;
    DoubleVector s31 = s00;
    DoubleVector s32 = s00;
    DoubleVector s33 = s00;
    DoubleVector s40 = s00;
    DoubleVector s41 = s00;
    DoubleVector s42 = s00;
    DoubleVector s43 = s00;
    DoubleVector s50 = s00;
    DoubleVector s51 = s00;
    DoubleVector s52 = s00;
    DoubleVector s53 = s00;
    for (int k = 0; k < depth; k++) {
      long at = panel + k * ROW_BYTES;
      seen |=
          memory.get(JAVA_LONG_UNALIGNED, soon + k * 8L)
              | memory.get(JAVA_LONG_UNALIGNED, next + k * 8L);
      DoubleVector b0 = fromMemorySegment(SPECIES, memory, at, ORDER);
      DoubleVector b1 = fromMemorySegment(SPECIES, memory, at + BYTES, ORDER);
      DoubleVector b2 = fromMemorySegment(SPECIES, memory, at + 2L * BYTES, ORDER);
      DoubleVector b3 = fromMemorySegment(SPECIES, memory, at + 3L * BYTES, ORDER);
      DoubleVector a = broadcast(SPECIES, left[k]);
      s00 = a.fma(b0, s00);
      s01 = a.fma(b1, s01);
      s02 = a.fma(b2, s02);
      s03 = a.fma(b3, s03);
      a = broadcast(SPECIES, left[k + DEPTH]);
      s10 = a.fma(b0, s10);
      s11 = a.fma(b1, s11);
      s12 = a.fma(b2, s12);
      s13 = a.fma(b3, s13);
      a = broadcast(SPECIES, left[k + 2 * DEPTH]);
      s20 = a.fma(b0, s20);
      s21 = a.fma(b1, s21);
      s22 = a.fma(b2, s22);
      s23 = a.fma(b3, s23);
      a = broadcast(SPECIES, left[k + 3 * DEPTH]);
      s30 = a.fma(b0, s30);
      s31 = a.fma(b1, s31);
      s32 = a.fma(b2, s32);
      s33 = a.fma(b3, s33);
      a = broadcast(SPECIES, left[k + 4 * DEPTH]);
      s40 = a.fma(b0, s40);
      s41 = a.fma(b1, s41);
      s42 = a.fma(b2, s42);
      s43 = a.fma(b3, s43);
      a = broadcast(SPECIES, left[k + 5 * DEPTH]);
      s50 = a.fma(b0, s50);
      s51 = a.fma(b1, s51);
      s52 = a.fma(b2, s52);
      s53 = a.fma(b3, s53);
    }
    s00.intoMemorySegment(memory, out, ORDER);
    s01.intoMemorySegment(memory, out + BYTES, ORDER);
    s10.intoMemorySegment(memory, out + STRIP_BYTES, ORDER);
    s11.intoMemorySegment(memory, out + STRIP_BYTES + BYTES, ORDER);
    s20.intoMemorySegment(memory, out + 2 * STRIP_BYTES, ORDER);
    s21.intoMemorySegment(memory, out + 2 * STRIP_BYTES + BYTES, ORDER);
    s30.intoMemorySegment(memory, out + 3 * STRIP_BYTES, ORDER);
    s31.intoMemorySegment(memory, out + 3 * STRIP_BYTES + BYTES, ORDER);
    s40.intoMemorySegment(memory, out + 4 * STRIP_BYTES, ORDER);
    s41.intoMemorySegment(memory, out + 4 * STRIP_BYTES + BYTES, ORDER);
    s50.intoMemorySegment(memory, out + 5 * STRIP_BYTES, ORDER);
    s51.intoMemorySegment(memory, out + 5 * STRIP_BYTES + BYTES, ORDER);
    s02.intoMemorySegment(memory, out + 2L * BYTES, ORDER);
    s03.intoMemorySegment(memory, out + 3L * BYTES, ORDER);
    s12.intoMemorySegment(memory, out + STRIP_BYTES + 2L * BYTES, ORDER);
    s13.intoMemorySegment(memory, out + STRIP_BYTES + 3L * BYTES, ORDER);
    s22.intoMemorySegment(memory, out + 2 * STRIP_BYTES + 2L * BYTES, ORDER);
    s23.intoMemorySegment(memory, out + 2 * STRIP_BYTES + 3L * BYTES, ORDER);
    s32.intoMemorySegment(memory, out + 3 * STRIP_BYTES + 2L * BYTES, ORDER);
    s33.intoMemorySegment(memory, out + 3 * STRIP_BYTES + 3L * BYTES, ORDER);
    s42.intoMemorySegment(memory, out + 4 * STRIP_BYTES + 2L * BYTES, ORDER);
    s43.intoMemorySegment(memory, out + 4 * STRIP_BYTES + 3L * BYTES, ORDER);
    s52.intoMemorySegment(memory, out + 5 * STRIP_BYTES + 2L * BYTES, ORDER);
    s53.intoMemorySegment(memory, out + 5 * STRIP_BYTES + 3L * BYTES, ORDER);
    return seen;
  }

  /**
   * The same for 16 registers, reading ahead in one place. One loop for both widths would keep all
   * 24 sums alive for the interpreter's sake, and spill them.
   *
   * <p>There is no register to spare, so the compiler must not move the loads to the top. The exits
   * are never taken, but it moves no load across one. Slices of a fixed length, and a plain limit
   * on the steps, let it drop the bounds checks, for which the processor has no time.
   */
  static long narrow(
      MemorySegment memory, double[] left, long panel, int depth, long out, long soon) {
    MemorySegment right = memory.asSlice(panel, DEPTH * ROW_BYTES, 1);
    MemorySegment ahead = memory.asSlice(soon, DEPTH * 8L, 1);
    int steps = Math.min(depth, DEPTH);
    long seen = 0;
    DoubleVector s00 = DoubleVector.zero(SPECIES);
    DoubleVector s01 = s00;
    DoubleVector s10 = s00;
    DoubleVector s11 = s00;
    DoubleVector s20 = s00;
    DoubleVector s21 = s00;
    DoubleVector s30 = s00;
    DoubleVector s31 = s00;
    DoubleVector s40 = s00;
    DoubleVector s41 = s00;
    DoubleVector s50 = s00;
    DoubleVector s51 = s00;
    for (int k = 0; k < steps; k++) {
      long at = k * ROW_BYTES;
      seen |= ahead.get(JAVA_LONG_UNALIGNED, k * 8L);
      DoubleVector b0 = fromMemorySegment(SPECIES, right, at, ORDER);
      DoubleVector b1 = fromMemorySegment(SPECIES, right, at + BYTES, ORDER);
      DoubleVector a = broadcast(SPECIES, left[k]);
      s00 = a.fma(b0, s00);
      s01 = a.fma(b1, s01);
      a = broadcast(SPECIES, left[k + DEPTH]);
      s10 = a.fma(b0, s10);
      s11 = a.fma(b1, s11);
      if (k == depth) {
        break;
      }
      a = broadcast(SPECIES, left[k + 2 * DEPTH]);
      s20 = a.fma(b0, s20);
      s21 = a.fma(b1, s21);
      a = broadcast(SPECIES, left[k + 3 * DEPTH]);
      s30 = a.fma(b0, s30);
      s31 = a.fma(b1, s31);
      if (k == depth + 1) {
        break;
      }
      a = broadcast(SPECIES, left[k + 4 * DEPTH]);
      s40 = a.fma(b0, s40);
      s41 = a.fma(b1, s41);
      a = broadcast(SPECIES, left[k + 5 * DEPTH]);
      s50 = a.fma(b0, s50);
      s51 = a.fma(b1, s51);
      if (k == depth + 2) {
        break;
      }
    }
    s00.intoMemorySegment(memory, out, ORDER);
    s01.intoMemorySegment(memory, out + BYTES, ORDER);
    s10.intoMemorySegment(memory, out + STRIP_BYTES, ORDER);
    s11.intoMemorySegment(memory, out + STRIP_BYTES + BYTES, ORDER);
    s20.intoMemorySegment(memory, out + 2 * STRIP_BYTES, ORDER);
    s21.intoMemorySegment(memory, out + 2 * STRIP_BYTES + BYTES, ORDER);
    s30.intoMemorySegment(memory, out + 3 * STRIP_BYTES, ORDER);
    s31.intoMemorySegment(memory, out + 3 * STRIP_BYTES + BYTES, ORDER);
    s40.intoMemorySegment(memory, out + 4 * STRIP_BYTES, ORDER);
    s41.intoMemorySegment(memory, out + 4 * STRIP_BYTES + BYTES, ORDER);
    s50.intoMemorySegment(memory, out + 5 * STRIP_BYTES, ORDER);
    s51.intoMemorySegment(memory, out + 5 * STRIP_BYTES + BYTES, ORDER);
    return seen;
  }
}
