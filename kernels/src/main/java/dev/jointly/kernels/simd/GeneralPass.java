package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.util.List;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;

/**
 * The loop that can do any {@link Pass}.
 *
 * <p>Three things here look wasteful and are not. Both slices come first, since the compiler stops
 * inlining ordinary calls once a method has grown. No vector lives from one step to the next, since
 * compiling a way into the middle of such a loop can take seconds. And the stages seem to depend on
 * the step: a constant flag is hoisted as a guess, and one wrong guess ends all hoisting for good.
 */
final class GeneralPass {
  /** The bits of the stages that follow those of three lane axes and three others. */
  private static final long WEIGH_FIRST = 64;

  private static final long WEIGH_LAST = 128;

  private static final VectorShuffle<Double> PARTNER_0 = swap(1);
  private static final VectorShuffle<Double> PARTNER_1 = swap(2);
  private static final VectorShuffle<Double> PARTNER_2 = swap(4);
  private static final List<VectorShuffle<Double>> PARTNERS =
      List.of(PARTNER_0, PARTNER_1, PARTNER_2);

  private GeneralPass() {}

  /** Swaps the lanes along an axis. */
  static VectorShuffle<Double> partner(int axis) {
    return PARTNERS.get(axis);
  }

  private static VectorShuffle<Double> swap(int bit) {
    int[] lanes = new int[COUNT];
    for (int lane = 0; lane < COUNT; lane++) {
      lanes[lane] = (lane ^ bit) % COUNT;
    }
    return VectorShuffle.fromArray(SPECIES, lanes, 0);
  }

  /**
   * Visits every offset within the mask {@code walk}. The weights start at {@code first}, and move
   * on with each step within the mask {@code cycle}. Slicing the memory at each step leaves the
   * corners' own bounds checks the same each time, so they are hoisted.
   */
  static void run(
      Pass pass, MemorySegment memory, long from, long to, long walk, int first, int cycle) {
    long a = pass.axes()[0] * Double.BYTES;
    long b = pass.axes()[1] * Double.BYTES;
    long c = pass.axes()[2] * Double.BYTES;
    double[] weights = pass.weights();
    double[] ratios = pass.ratios();
    long extent = a + b + c + BYTES;
    double[] own = pass.own();
    long weighing = weights.length == 0 ? 0 : pass.weighFirst() ? WEIGH_FIRST : WEIGH_LAST;
    long stages = pass.lanes() | (((1L << pass.mixes()) - 1) << Pass.RADIX_AXES) | weighing;
    int turn = 0;
    long step = 0;
    do {
      MemorySegment in = memory.asSlice(from + step, extent, 1);
      MemorySegment out = memory.asSlice(to + step, extent, 1);
      long todo = stages ^ (step >> 63);
      int at = first + turn;
      turn = (turn + Pass.CORNER_ENTRIES) & cycle;
      DoubleVector x0 = fromMemorySegment(SPECIES, in, 0, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, in, a, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, in, b, ORDER);
      DoubleVector x3 = fromMemorySegment(SPECIES, in, b + a, ORDER);
      DoubleVector x4 = fromMemorySegment(SPECIES, in, c, ORDER);
      DoubleVector x5 = fromMemorySegment(SPECIES, in, c + a, ORDER);
      DoubleVector x6 = fromMemorySegment(SPECIES, in, c + b, ORDER);
      DoubleVector x7 = fromMemorySegment(SPECIES, in, c + b + a, ORDER);
      if ((todo & WEIGH_FIRST) != 0) {
        x0 = x0.mul(fromArray(SPECIES, weights, at));
        x1 = x1.mul(fromArray(SPECIES, weights, at + COUNT));
        x2 = x2.mul(fromArray(SPECIES, weights, at + 2 * COUNT));
        x3 = x3.mul(fromArray(SPECIES, weights, at + 3 * COUNT));
        x4 = x4.mul(fromArray(SPECIES, weights, at + 4 * COUNT));
        x5 = x5.mul(fromArray(SPECIES, weights, at + 5 * COUNT));
        x6 = x6.mul(fromArray(SPECIES, weights, at + 6 * COUNT));
        x7 = x7.mul(fromArray(SPECIES, weights, at + 7 * COUNT));
      }
      if ((todo & 1) != 0) {
        DoubleVector self = fromArray(SPECIES, own, 0);
        x0 = x0.fma(self, x0.rearrange(PARTNER_0));
        x1 = x1.fma(self, x1.rearrange(PARTNER_0));
        x2 = x2.fma(self, x2.rearrange(PARTNER_0));
        x3 = x3.fma(self, x3.rearrange(PARTNER_0));
        x4 = x4.fma(self, x4.rearrange(PARTNER_0));
        x5 = x5.fma(self, x5.rearrange(PARTNER_0));
        x6 = x6.fma(self, x6.rearrange(PARTNER_0));
        x7 = x7.fma(self, x7.rearrange(PARTNER_0));
      }
      if ((todo & 2) != 0) {
        DoubleVector self = fromArray(SPECIES, own, COUNT);
        x0 = x0.fma(self, x0.rearrange(PARTNER_1));
        x1 = x1.fma(self, x1.rearrange(PARTNER_1));
        x2 = x2.fma(self, x2.rearrange(PARTNER_1));
        x3 = x3.fma(self, x3.rearrange(PARTNER_1));
        x4 = x4.fma(self, x4.rearrange(PARTNER_1));
        x5 = x5.fma(self, x5.rearrange(PARTNER_1));
        x6 = x6.fma(self, x6.rearrange(PARTNER_1));
        x7 = x7.fma(self, x7.rearrange(PARTNER_1));
      }
      if ((todo & 4) != 0) {
        DoubleVector self = fromArray(SPECIES, own, 2 * COUNT);
        x0 = x0.fma(self, x0.rearrange(PARTNER_2));
        x1 = x1.fma(self, x1.rearrange(PARTNER_2));
        x2 = x2.fma(self, x2.rearrange(PARTNER_2));
        x3 = x3.fma(self, x3.rearrange(PARTNER_2));
        x4 = x4.fma(self, x4.rearrange(PARTNER_2));
        x5 = x5.fma(self, x5.rearrange(PARTNER_2));
        x6 = x6.fma(self, x6.rearrange(PARTNER_2));
        x7 = x7.fma(self, x7.rearrange(PARTNER_2));
      }
      if ((todo & 8) != 0) {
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
      }
      if ((todo & 16) != 0) {
        DoubleVector ratio = broadcast(SPECIES, ratios[1]);
        DoubleVector sum = x0.add(x2);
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
      }
      if ((todo & 32) != 0) {
        DoubleVector ratio = broadcast(SPECIES, ratios[2]);
        DoubleVector sum = x0.add(x4);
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
      }
      if ((todo & WEIGH_LAST) != 0) {
        x0 = x0.mul(fromArray(SPECIES, weights, at));
        x1 = x1.mul(fromArray(SPECIES, weights, at + COUNT));
        x2 = x2.mul(fromArray(SPECIES, weights, at + 2 * COUNT));
        x3 = x3.mul(fromArray(SPECIES, weights, at + 3 * COUNT));
        x4 = x4.mul(fromArray(SPECIES, weights, at + 4 * COUNT));
        x5 = x5.mul(fromArray(SPECIES, weights, at + 5 * COUNT));
        x6 = x6.mul(fromArray(SPECIES, weights, at + 6 * COUNT));
        x7 = x7.mul(fromArray(SPECIES, weights, at + 7 * COUNT));
      }
      x0.intoMemorySegment(out, 0, ORDER);
      x1.intoMemorySegment(out, a, ORDER);
      x2.intoMemorySegment(out, b, ORDER);
      x3.intoMemorySegment(out, b + a, ORDER);
      x4.intoMemorySegment(out, c, ORDER);
      x5.intoMemorySegment(out, c + a, ORDER);
      x6.intoMemorySegment(out, c + b, ORDER);
      x7.intoMemorySegment(out, c + b + a, ORDER);
      step = (step - walk) & walk;
    } while (step != 0);
  }
}
