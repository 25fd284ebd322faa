package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;

/** One block of a product of linear tables, from its lists of offsets. */
final class LinearProducts {
  private LinearProducts() {}

  /** One or two terms into whole vectors: most of the work on two-valued variables. */
  static void shallow(
      MemorySegment memory, long[] terms, long[] outputs, long left, long right, long out) {
    if (terms.length == 3) {
      for (int o = 0; o < outputs.length; o += 3) {
        fromMemorySegment(SPECIES, memory, left + outputs[o], ORDER)
            .mul(fromMemorySegment(SPECIES, memory, right + outputs[o + 1], ORDER))
            .intoMemorySegment(memory, out + outputs[o + 2], ORDER);
      }
      return;
    }
    long leftStep = terms[3];
    long rightStep = terms[4];
    for (int o = 0; o < outputs.length; o += 3) {
      long l = left + outputs[o];
      long r = right + outputs[o + 1];
      DoubleVector first =
          fromMemorySegment(SPECIES, memory, l, ORDER)
              .mul(fromMemorySegment(SPECIES, memory, r, ORDER));
      fromMemorySegment(SPECIES, memory, l + leftStep, ORDER)
          .fma(fromMemorySegment(SPECIES, memory, r + rightStep, ORDER), first)
          .intoMemorySegment(memory, out + outputs[o + 2], ORDER);
    }
  }

  /** Any number of terms, into four outputs at a time. */
  static void deep(MemorySegment memory, ProductLayout layout, long left, long right, long out) {
    ProductLanes lanes = layout.lanes();
    long[] outputs = layout.outputs();
    long[] terms = layout.terms();
    // With no overlap every lane is fresh, so the branch below is always taken, and always
    // compiled.
    int lastOverlapping = 3 * Math.max(lanes.overlapping - 1, 0);
    for (int o = 0; o < outputs.length; o += 3 * ProductLayout.UNROLL) {
      DoubleVector s0 = DoubleVector.zero(SPECIES);
      DoubleVector s1 = s0;
      DoubleVector s2 = s0;
      DoubleVector s3 = s0;
      for (int t = 0; t < terms.length; t += 3) {
        long l = left + terms[t];
        long r = right + terms[t + 1];
        s0 =
            fromMemorySegment(SPECIES, memory, l + outputs[o], ORDER)
                .fma(fromMemorySegment(SPECIES, memory, r + outputs[o + 1], ORDER), s0);
        s1 =
            fromMemorySegment(SPECIES, memory, l + outputs[o + 3], ORDER)
                .fma(fromMemorySegment(SPECIES, memory, r + outputs[o + 4], ORDER), s1);
        s2 =
            fromMemorySegment(SPECIES, memory, l + outputs[o + 6], ORDER)
                .fma(fromMemorySegment(SPECIES, memory, r + outputs[o + 7], ORDER), s2);
        s3 =
            fromMemorySegment(SPECIES, memory, l + outputs[o + 9], ORDER)
                .fma(fromMemorySegment(SPECIES, memory, r + outputs[o + 10], ORDER), s3);
        if (t == lastOverlapping) {
          DoubleVector fresh = DoubleVector.fromArray(SPECIES, lanes.fresh, 0);
          s0 = fresh.mul(s0);
          s1 = fresh.mul(s1);
          s2 = fresh.mul(s2);
          s3 = fresh.mul(s3);
        }
      }
      s0.intoMemorySegment(memory, out + outputs[o + 2], ORDER);
      s1.intoMemorySegment(memory, out + outputs[o + 5], ORDER);
      s2.intoMemorySegment(memory, out + outputs[o + 8], ORDER);
      s3.intoMemorySegment(memory, out + outputs[o + 11], ORDER);
    }
  }
}
