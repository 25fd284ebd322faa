package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;

/**
 * One block of a product of log tables, by log-sum-exp. It works through three rows of scratch with
 * a vector per output: the largest term so far, the current term, and the sum of exp(term −
 * largest).
 */
final class LogProducts {
  private static final long ROW = (long) ProductLayout.MAX_OUTPUTS * BYTES;
  private static final long MAXIMA = 0;
  private static final long TERM = ROW;
  private static final long SUM = 2 * ROW;
  private static final double NEGLIGIBLE = -700;

  private LogProducts() {}

  static void block(
      MemorySegment memory, ProductLayout layout, long left, long right, long out, long scratch) {
    long length = (long) layout.outputs().length / 3 * BYTES;
    long[] terms = layout.terms();
    if (terms.length == 3 && layout.lanes().folds.isEmpty()) {
      fill(memory, scratch + MAXIMA, length, 0);
      term(memory, layout, left, right, scratch);
      store(memory, layout, scratch + TERM, scratch + MAXIMA, out);
      return;
    }
    // A finite start keeps term − maximum a number where every term stands for zero.
    fill(memory, scratch + MAXIMA, length, -Double.MAX_VALUE);
    fill(memory, scratch + SUM, length, 0);
    for (int t = 0; t < terms.length; t += 3) {
      updateMaxima(memory, layout, left + terms[t], right + terms[t + 1], scratch);
    }
    if (!layout.lanes().folds.isEmpty()) {
      foldMaxima(memory, layout, scratch + MAXIMA, length);
    }
    for (int t = 0; t < terms.length; t += 3) {
      term(memory, layout, left + terms[t], right + terms[t + 1], scratch);
      Entrywise.exp(memory, scratch + TERM, scratch + TERM + length, 0, NEGLIGIBLE);
      add(memory, layout, scratch, length, t < 3 * layout.lanes().overlapping);
    }
    if (!layout.lanes().folds.isEmpty()) {
      foldSum(memory, layout, scratch, length);
    }
    Entrywise.log(memory, scratch + SUM, scratch + SUM + length);
    store(memory, layout, scratch + SUM, scratch + MAXIMA, out);
  }

  private static void fill(MemorySegment memory, long row, long length, double value) {
    for (long at = row; at < row + length; at += BYTES) {
      DoubleVector.broadcast(SPECIES, value).intoMemorySegment(memory, at, ORDER);
    }
  }

  private static void updateMaxima(
      MemorySegment memory, ProductLayout layout, long left, long right, long scratch) {
    long[] outputs = layout.outputs();
    long at = scratch + MAXIMA;
    for (int o = 0; o < outputs.length; o += 3, at += BYTES) {
      DoubleVector l = fromMemorySegment(SPECIES, memory, left + outputs[o], ORDER);
      DoubleVector r = fromMemorySegment(SPECIES, memory, right + outputs[o + 1], ORDER);
      DoubleVector term = l.add(r);
      DoubleVector top = fromMemorySegment(SPECIES, memory, at, ORDER);
      top.blend(term, top.lt(term)).intoMemorySegment(memory, at, ORDER);
    }
  }

  /** Gives each lane the largest of all the lanes that add into the same entry. */
  private static void foldMaxima(
      MemorySegment memory, ProductLayout layout, long row, long length) {
    VectorShuffle<Double> spread = VectorShuffle.fromArray(SPECIES, layout.lanes().out, 0);
    for (long at = row; at < row + length; at += BYTES) {
      DoubleVector lanes = fromMemorySegment(SPECIES, memory, at, ORDER);
      DoubleVector top = DoubleVector.broadcast(SPECIES, -Double.MAX_VALUE);
      for (int f = 0; f < layout.lanes().folds.size(); f++) {
        top = lanes.rearrange(layout.lanes().folds.get(f)).max(top);
      }
      top.rearrange(spread).intoMemorySegment(memory, at, ORDER);
    }
  }

  private static void term(
      MemorySegment memory, ProductLayout layout, long left, long right, long scratch) {
    long[] outputs = layout.outputs();
    long at = scratch;
    for (int o = 0; o < outputs.length; o += 3, at += BYTES) {
      fromMemorySegment(SPECIES, memory, left + outputs[o], ORDER)
          .add(fromMemorySegment(SPECIES, memory, right + outputs[o + 1], ORDER))
          .sub(fromMemorySegment(SPECIES, memory, at + MAXIMA, ORDER))
          .intoMemorySegment(memory, at + TERM, ORDER);
    }
  }

  private static void add(
      MemorySegment memory, ProductLayout layout, long scratch, long length, boolean overlapping) {
    DoubleVector counts =
        overlapping
            ? DoubleVector.fromArray(SPECIES, layout.lanes().fresh, 0)
            : DoubleVector.broadcast(SPECIES, 1);
    for (long at = scratch; at < scratch + length; at += BYTES) {
      fromMemorySegment(SPECIES, memory, at + TERM, ORDER)
          .fma(counts, fromMemorySegment(SPECIES, memory, at + SUM, ORDER))
          .intoMemorySegment(memory, at + SUM, ORDER);
    }
  }

  /** Moves both the sums and their maxima from the lanes' order into the output's. */
  private static void foldSum(
      MemorySegment memory, ProductLayout layout, long scratch, long length) {
    VectorShuffle<Double> first = layout.lanes().folds.getFirst();
    for (long at = scratch; at < scratch + length; at += BYTES) {
      DoubleVector lanes = fromMemorySegment(SPECIES, memory, at + SUM, ORDER);
      DoubleVector sum = DoubleVector.zero(SPECIES);
      for (int f = 0; f < layout.lanes().folds.size(); f++) {
        sum = lanes.rearrange(layout.lanes().folds.get(f)).add(sum);
      }
      sum.intoMemorySegment(memory, at + SUM, ORDER);
      fromMemorySegment(SPECIES, memory, at + MAXIMA, ORDER)
          .rearrange(first)
          .intoMemorySegment(memory, at + MAXIMA, ORDER);
    }
  }

  private static void store(
      MemorySegment memory, ProductLayout layout, long logs, long tops, long out) {
    long[] outputs = layout.outputs();
    long at = 0;
    for (int o = 0; o < outputs.length; o += 3, at += BYTES) {
      fromMemorySegment(SPECIES, memory, logs + at, ORDER)
          .add(fromMemorySegment(SPECIES, memory, tops + at, ORDER))
          .intoMemorySegment(memory, out + outputs[o + 2], ORDER);
    }
  }
}
