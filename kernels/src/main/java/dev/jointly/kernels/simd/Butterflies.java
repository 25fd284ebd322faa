package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;

/**
 * The commonest passes, each as a loop with no choices left in it. With 16 registers, the branches
 * and moves of {@link GeneralPass} would slow them by a fifth or more.
 *
 * <p>A loop ends when its step carries into the sign. Tested at the bottom, a body without branches
 * is parsed twice, and the second slice stays a call.
 */
final class Butterflies {
  private Butterflies() {}

  /**
   * Only weighs, as {@link GeneralPass} does. A lattice ends on this, and it is quick to compile.
   */
  static void weigh(
      Pass pass, MemorySegment memory, long from, long to, long walk, int first, int cycle) {
    long[] corners = new long[1 << Pass.RADIX_AXES];
    for (int corner = 1; corner < corners.length; corner++) {
      long axis = pass.axes()[Integer.numberOfTrailingZeros(corner)];
      corners[corner] = corners[corner & (corner - 1)] + axis * Double.BYTES;
    }
    double[] weights = pass.weights();
    long mask = walk | Long.MIN_VALUE;
    int turn = 0;
    for (long step = 0; step >= 0; step = (step - mask) & mask) {
      for (int corner = 0; corner < 1 << Pass.RADIX_AXES; corner++) {
        fromMemorySegment(SPECIES, memory, from + step + corners[corner], ORDER)
            .mul(fromArray(SPECIES, weights, first + turn + corner * COUNT))
            .intoMemorySegment(memory, to + step + corners[corner], ORDER);
      }
      turn = (turn + Pass.CORNER_ENTRIES) & cycle;
    }
  }

  /** Mixes all three axes, in place. */
  static void mix(Pass pass, MemorySegment memory, long start, long walk) {
    long a = pass.axes()[0] * Double.BYTES;
    long b = pass.axes()[1] * Double.BYTES;
    long c = pass.axes()[2] * Double.BYTES;
    double[] ratios = pass.ratios();
    long extent = a + b + c + BYTES;
    long mask = walk | Long.MIN_VALUE;
    for (long step = 0; step >= 0; step = (step - mask) & mask) {
      MemorySegment corners = memory.asSlice(start + step, extent, 1);
      DoubleVector x0 = fromMemorySegment(SPECIES, corners, 0, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, corners, a, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, corners, b, ORDER);
      DoubleVector x3 = fromMemorySegment(SPECIES, corners, b + a, ORDER);
      DoubleVector x4 = fromMemorySegment(SPECIES, corners, c, ORDER);
      DoubleVector x5 = fromMemorySegment(SPECIES, corners, c + a, ORDER);
      DoubleVector x6 = fromMemorySegment(SPECIES, corners, c + b, ORDER);
      DoubleVector x7 = fromMemorySegment(SPECIES, corners, c + b + a, ORDER);
      DoubleVector ratio = broadcast(SPECIES, ratios[0]);
      DoubleVector sum = x0.add(x1);
      x1 = x1.fma(ratio, x0);
      x0 = sum;
      sum = x2.add(x3);
      x3 = x3.fma(ratio, x2);
      x2 = sum;
      sum = x4.add(x5);
      x5 = x5.fma(ratio, x4);
      x4 = sum;
      sum = x6.add(x7);
      x7 = x7.fma(ratio, x6);
      x6 = sum;
      ratio = broadcast(SPECIES, ratios[1]);
      sum = x0.add(x2);
      x2 = x2.fma(ratio, x0);
      x0 = sum;
      sum = x1.add(x3);
      x3 = x3.fma(ratio, x1);
      x1 = sum;
      sum = x4.add(x6);
      x6 = x6.fma(ratio, x4);
      x4 = sum;
      sum = x5.add(x7);
      x7 = x7.fma(ratio, x5);
      x5 = sum;
      ratio = broadcast(SPECIES, ratios[2]);
      sum = x0.add(x4);
      x4 = x4.fma(ratio, x0);
      x0 = sum;
      sum = x1.add(x5);
      x5 = x5.fma(ratio, x1);
      x1 = sum;
      sum = x2.add(x6);
      x6 = x6.fma(ratio, x2);
      x2 = sum;
      sum = x3.add(x7);
      x7 = x7.fma(ratio, x3);
      x3 = sum;
      x0.intoMemorySegment(corners, 0, ORDER);
      x1.intoMemorySegment(corners, a, ORDER);
      x2.intoMemorySegment(corners, b, ORDER);
      x3.intoMemorySegment(corners, b + a, ORDER);
      x4.intoMemorySegment(corners, c, ORDER);
      x5.intoMemorySegment(corners, c + a, ORDER);
      x6.intoMemorySegment(corners, c + b, ORDER);
      x7.intoMemorySegment(corners, c + b + a, ORDER);
    }
  }

  /** Mixes all three axes and one lane axis, in place. */
  static void mixWithLane(Pass pass, MemorySegment memory, long start, long walk) {
    long a = pass.axes()[0] * Double.BYTES;
    long b = pass.axes()[1] * Double.BYTES;
    long c = pass.axes()[2] * Double.BYTES;
    double[] ratios = pass.ratios();
    long extent = a + b + c + BYTES;
    long mask = walk | Long.MIN_VALUE;
    int lane = Long.numberOfTrailingZeros(pass.lanes());
    VectorShuffle<Double> partner = GeneralPass.partner(lane);
    DoubleVector self = fromArray(SPECIES, pass.own(), lane * COUNT);
    for (long step = 0; step >= 0; step = (step - mask) & mask) {
      MemorySegment corners = memory.asSlice(start + step, extent, 1);
      DoubleVector x0 = fromMemorySegment(SPECIES, corners, 0, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, corners, a, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, corners, b, ORDER);
      DoubleVector x3 = fromMemorySegment(SPECIES, corners, b + a, ORDER);
      DoubleVector x4 = fromMemorySegment(SPECIES, corners, c, ORDER);
      DoubleVector x5 = fromMemorySegment(SPECIES, corners, c + a, ORDER);
      DoubleVector x6 = fromMemorySegment(SPECIES, corners, c + b, ORDER);
      DoubleVector x7 = fromMemorySegment(SPECIES, corners, c + b + a, ORDER);
      x0 = x0.fma(self, x0.rearrange(partner));
      x1 = x1.fma(self, x1.rearrange(partner));
      x2 = x2.fma(self, x2.rearrange(partner));
      x3 = x3.fma(self, x3.rearrange(partner));
      x4 = x4.fma(self, x4.rearrange(partner));
      x5 = x5.fma(self, x5.rearrange(partner));
      x6 = x6.fma(self, x6.rearrange(partner));
      x7 = x7.fma(self, x7.rearrange(partner));
      DoubleVector ratio = broadcast(SPECIES, ratios[0]);
      DoubleVector sum = x0.add(x1);
      x1 = x1.fma(ratio, x0);
      x0 = sum;
      sum = x2.add(x3);
      x3 = x3.fma(ratio, x2);
      x2 = sum;
      sum = x4.add(x5);
      x5 = x5.fma(ratio, x4);
      x4 = sum;
      sum = x6.add(x7);
      x7 = x7.fma(ratio, x6);
      x6 = sum;
      ratio = broadcast(SPECIES, ratios[1]);
      sum = x0.add(x2);
      x2 = x2.fma(ratio, x0);
      x0 = sum;
      sum = x1.add(x3);
      x3 = x3.fma(ratio, x1);
      x1 = sum;
      sum = x4.add(x6);
      x6 = x6.fma(ratio, x4);
      x4 = sum;
      sum = x5.add(x7);
      x7 = x7.fma(ratio, x5);
      x5 = sum;
      ratio = broadcast(SPECIES, ratios[2]);
      sum = x0.add(x4);
      x4 = x4.fma(ratio, x0);
      x0 = sum;
      sum = x1.add(x5);
      x5 = x5.fma(ratio, x1);
      x1 = sum;
      sum = x2.add(x6);
      x6 = x6.fma(ratio, x2);
      x2 = sum;
      sum = x3.add(x7);
      x7 = x7.fma(ratio, x3);
      x3 = sum;
      x0.intoMemorySegment(corners, 0, ORDER);
      x1.intoMemorySegment(corners, a, ORDER);
      x2.intoMemorySegment(corners, b, ORDER);
      x3.intoMemorySegment(corners, b + a, ORDER);
      x4.intoMemorySegment(corners, c, ORDER);
      x5.intoMemorySegment(corners, c + a, ORDER);
      x6.intoMemorySegment(corners, c + b, ORDER);
      x7.intoMemorySegment(corners, c + b + a, ORDER);
    }
  }

  /** Weighs as {@link GeneralPass} does, and then mixes all three axes, in place. */
  static void weighAndMix(
      Pass pass, MemorySegment memory, long start, long walk, int first, int cycle) {
    long a = pass.axes()[0] * Double.BYTES;
    long b = pass.axes()[1] * Double.BYTES;
    long c = pass.axes()[2] * Double.BYTES;
    double[] weights = pass.weights();
    double[] ratios = pass.ratios();
    long extent = a + b + c + BYTES;
    long mask = walk | Long.MIN_VALUE;
    int turn = 0;
    for (long step = 0; step >= 0; step = (step - mask) & mask) {
      int at = first + turn;
      turn = (turn + Pass.CORNER_ENTRIES) & cycle;
      // The first and last weights go first, so that their bounds checks hold no addresses alive.
      DoubleVector x0 = fromArray(SPECIES, weights, at);
      DoubleVector x7 = fromArray(SPECIES, weights, at + 7 * COUNT);
      MemorySegment corners = memory.asSlice(start + step, extent, 1);
      DoubleVector x1 = fromArray(SPECIES, weights, at + COUNT);
      DoubleVector x2 = fromArray(SPECIES, weights, at + 2 * COUNT);
      DoubleVector x3 = fromArray(SPECIES, weights, at + 3 * COUNT);
      DoubleVector x4 = fromArray(SPECIES, weights, at + 4 * COUNT);
      DoubleVector x5 = fromArray(SPECIES, weights, at + 5 * COUNT);
      DoubleVector x6 = fromArray(SPECIES, weights, at + 6 * COUNT);
      x0 = fromMemorySegment(SPECIES, corners, 0, ORDER).mul(x0);
      x1 = fromMemorySegment(SPECIES, corners, a, ORDER).mul(x1);
      x2 = fromMemorySegment(SPECIES, corners, b, ORDER).mul(x2);
      x3 = fromMemorySegment(SPECIES, corners, b + a, ORDER).mul(x3);
      x4 = fromMemorySegment(SPECIES, corners, c, ORDER).mul(x4);
      x5 = fromMemorySegment(SPECIES, corners, c + a, ORDER).mul(x5);
      x6 = fromMemorySegment(SPECIES, corners, c + b, ORDER).mul(x6);
      x7 = fromMemorySegment(SPECIES, corners, c + b + a, ORDER).mul(x7);
      DoubleVector ratio = broadcast(SPECIES, ratios[0]);
      DoubleVector sum = x0.add(x1);
      x1 = x1.fma(ratio, x0);
      x0 = sum;
      sum = x2.add(x3);
      x3 = x3.fma(ratio, x2);
      x2 = sum;
      sum = x4.add(x5);
      x5 = x5.fma(ratio, x4);
      x4 = sum;
      sum = x6.add(x7);
      x7 = x7.fma(ratio, x6);
      x6 = sum;
      ratio = broadcast(SPECIES, ratios[1]);
      sum = x0.add(x2);
      x2 = x2.fma(ratio, x0);
      x0 = sum;
      sum = x1.add(x3);
      x3 = x3.fma(ratio, x1);
      x1 = sum;
      sum = x4.add(x6);
      x6 = x6.fma(ratio, x4);
      x4 = sum;
      sum = x5.add(x7);
      x7 = x7.fma(ratio, x5);
      x5 = sum;
      ratio = broadcast(SPECIES, ratios[2]);
      sum = x0.add(x4);
      x4 = x4.fma(ratio, x0);
      x0 = sum;
      sum = x1.add(x5);
      x5 = x5.fma(ratio, x1);
      x1 = sum;
      sum = x2.add(x6);
      x6 = x6.fma(ratio, x2);
      x2 = sum;
      sum = x3.add(x7);
      x7 = x7.fma(ratio, x3);
      x3 = sum;
      x0.intoMemorySegment(corners, 0, ORDER);
      x1.intoMemorySegment(corners, a, ORDER);
      x2.intoMemorySegment(corners, b, ORDER);
      x3.intoMemorySegment(corners, b + a, ORDER);
      x4.intoMemorySegment(corners, c, ORDER);
      x5.intoMemorySegment(corners, c + a, ORDER);
      x6.intoMemorySegment(corners, c + b, ORDER);
      x7.intoMemorySegment(corners, c + b + a, ORDER);
    }
  }
}
