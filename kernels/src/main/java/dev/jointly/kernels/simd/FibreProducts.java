package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;

/**
 * Multiplies fibres of a panel, in place, by the matrix that starts at {@code m[at]}. Fibre f, from
 * {@code begin} up to {@code end}, has its vectors at {@code panel + starts[f] + u·step}. Up to six
 * levels the matrix stays in registers or on the stack.
 */
final class FibreProducts {
  private FibreProducts() {}

  static void three(
      MemorySegment memory,
      long panel,
      long step,
      int[] starts,
      int begin,
      int end,
      double[] m,
      int at) {
    DoubleVector m00 = broadcast(SPECIES, m[at]);
    DoubleVector m01 = broadcast(SPECIES, m[at + 1]);
    DoubleVector m02 = broadcast(SPECIES, m[at + 2]);
    DoubleVector m10 = broadcast(SPECIES, m[at + 3]);
    DoubleVector m11 = broadcast(SPECIES, m[at + 4]);
    DoubleVector m12 = broadcast(SPECIES, m[at + 5]);
    DoubleVector m20 = broadcast(SPECIES, m[at + 6]);
    DoubleVector m21 = broadcast(SPECIES, m[at + 7]);
    DoubleVector m22 = broadcast(SPECIES, m[at + 8]);
    for (int f = begin; f < end; f++) {
      long first = panel + starts[f];
      DoubleVector x0 = fromMemorySegment(SPECIES, memory, first, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, memory, first + step, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, memory, first + 2 * step, ORDER);
      x2.fma(m02, x1.fma(m01, x0.mul(m00))).intoMemorySegment(memory, first, ORDER);
      x2.fma(m12, x1.fma(m11, x0.mul(m10))).intoMemorySegment(memory, first + step, ORDER);
      x2.fma(m22, x1.fma(m21, x0.mul(m20))).intoMemorySegment(memory, first + 2 * step, ORDER);
    }
  }

  static void four(
      MemorySegment memory,
      long panel,
      long step,
      int[] starts,
      int begin,
      int end,
      double[] m,
      int at) {
    DoubleVector m00 = broadcast(SPECIES, m[at]);
    DoubleVector m01 = broadcast(SPECIES, m[at + 1]);
    DoubleVector m02 = broadcast(SPECIES, m[at + 2]);
    DoubleVector m03 = broadcast(SPECIES, m[at + 3]);
    DoubleVector m10 = broadcast(SPECIES, m[at + 4]);
    DoubleVector m11 = broadcast(SPECIES, m[at + 5]);
    DoubleVector m12 = broadcast(SPECIES, m[at + 6]);
    DoubleVector m13 = broadcast(SPECIES, m[at + 7]);
    DoubleVector m20 = broadcast(SPECIES, m[at + 8]);
    DoubleVector m21 = broadcast(SPECIES, m[at + 9]);
    DoubleVector m22 = broadcast(SPECIES, m[at + 10]);
    DoubleVector m23 = broadcast(SPECIES, m[at + 11]);
    DoubleVector m30 = broadcast(SPECIES, m[at + 12]);
    DoubleVector m31 = broadcast(SPECIES, m[at + 13]);
    DoubleVector m32 = broadcast(SPECIES, m[at + 14]);
    DoubleVector m33 = broadcast(SPECIES, m[at + 15]);
    for (int f = begin; f < end; f++) {
      long first = panel + starts[f];
      DoubleVector x0 = fromMemorySegment(SPECIES, memory, first, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, memory, first + step, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, memory, first + 2 * step, ORDER);
      DoubleVector x3 = fromMemorySegment(SPECIES, memory, first + 3 * step, ORDER);
      x3.fma(m03, x2.fma(m02, x1.fma(m01, x0.mul(m00)))).intoMemorySegment(memory, first, ORDER);
      x3.fma(m13, x2.fma(m12, x1.fma(m11, x0.mul(m10))))
          .intoMemorySegment(memory, first + step, ORDER);
      x3.fma(m23, x2.fma(m22, x1.fma(m21, x0.mul(m20))))
          .intoMemorySegment(memory, first + 2 * step, ORDER);
      x3.fma(m33, x2.fma(m32, x1.fma(m31, x0.mul(m30))))
          .intoMemorySegment(memory, first + 3 * step, ORDER);
    }
  }

  static void five(
      MemorySegment memory,
      long panel,
      long step,
      int[] starts,
      int begin,
      int end,
      double[] m,
      int at) {
    DoubleVector m00 = broadcast(SPECIES, m[at]);
    DoubleVector m01 = broadcast(SPECIES, m[at + 1]);
    DoubleVector m02 = broadcast(SPECIES, m[at + 2]);
    DoubleVector m03 = broadcast(SPECIES, m[at + 3]);
    DoubleVector m04 = broadcast(SPECIES, m[at + 4]);
    DoubleVector m10 = broadcast(SPECIES, m[at + 5]);
    DoubleVector m11 = broadcast(SPECIES, m[at + 6]);
    DoubleVector m12 = broadcast(SPECIES, m[at + 7]);
    DoubleVector m13 = broadcast(SPECIES, m[at + 8]);
    DoubleVector m14 = broadcast(SPECIES, m[at + 9]);
    DoubleVector m20 = broadcast(SPECIES, m[at + 10]);
    DoubleVector m21 = broadcast(SPECIES, m[at + 11]);
    DoubleVector m22 = broadcast(SPECIES, m[at + 12]);
    DoubleVector m23 = broadcast(SPECIES, m[at + 13]);
    DoubleVector m24 = broadcast(SPECIES, m[at + 14]);
    DoubleVector m30 = broadcast(SPECIES, m[at + 15]);
    DoubleVector m31 = broadcast(SPECIES, m[at + 16]);
    DoubleVector m32 = broadcast(SPECIES, m[at + 17]);
    DoubleVector m33 = broadcast(SPECIES, m[at + 18]);
    DoubleVector m34 = broadcast(SPECIES, m[at + 19]);
    DoubleVector m40 = broadcast(SPECIES, m[at + 20]);
    DoubleVector m41 = broadcast(SPECIES, m[at + 21]);
    DoubleVector m42 = broadcast(SPECIES, m[at + 22]);
    DoubleVector m43 = broadcast(SPECIES, m[at + 23]);
    DoubleVector m44 = broadcast(SPECIES, m[at + 24]);
    for (int f = begin; f < end; f++) {
      long first = panel + starts[f];
      DoubleVector x0 = fromMemorySegment(SPECIES, memory, first, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, memory, first + step, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, memory, first + 2 * step, ORDER);
      DoubleVector x3 = fromMemorySegment(SPECIES, memory, first + 3 * step, ORDER);
      DoubleVector x4 = fromMemorySegment(SPECIES, memory, first + 4 * step, ORDER);
      x4.fma(m04, x3.fma(m03, x2.fma(m02, x1.fma(m01, x0.mul(m00)))))
          .intoMemorySegment(memory, first, ORDER);
      x4.fma(m14, x3.fma(m13, x2.fma(m12, x1.fma(m11, x0.mul(m10)))))
          .intoMemorySegment(memory, first + step, ORDER);
      x4.fma(m24, x3.fma(m23, x2.fma(m22, x1.fma(m21, x0.mul(m20)))))
          .intoMemorySegment(memory, first + 2 * step, ORDER);
      x4.fma(m34, x3.fma(m33, x2.fma(m32, x1.fma(m31, x0.mul(m30)))))
          .intoMemorySegment(memory, first + 3 * step, ORDER);
      x4.fma(m44, x3.fma(m43, x2.fma(m42, x1.fma(m41, x0.mul(m40)))))
          .intoMemorySegment(memory, first + 4 * step, ORDER);
    }
  }

  static void six(
      MemorySegment memory,
      long panel,
      long step,
      int[] starts,
      int begin,
      int end,
      double[] m,
      int at) {
    DoubleVector m00 = broadcast(SPECIES, m[at]);
    DoubleVector m01 = broadcast(SPECIES, m[at + 1]);
    DoubleVector m02 = broadcast(SPECIES, m[at + 2]);
    DoubleVector m03 = broadcast(SPECIES, m[at + 3]);
    DoubleVector m04 = broadcast(SPECIES, m[at + 4]);
    DoubleVector m05 = broadcast(SPECIES, m[at + 5]);
    DoubleVector m10 = broadcast(SPECIES, m[at + 6]);
    DoubleVector m11 = broadcast(SPECIES, m[at + 7]);
    DoubleVector m12 = broadcast(SPECIES, m[at + 8]);
    DoubleVector m13 = broadcast(SPECIES, m[at + 9]);
    DoubleVector m14 = broadcast(SPECIES, m[at + 10]);
    DoubleVector m15 = broadcast(SPECIES, m[at + 11]);
    DoubleVector m20 = broadcast(SPECIES, m[at + 12]);
    DoubleVector m21 = broadcast(SPECIES, m[at + 13]);
    DoubleVector m22 = broadcast(SPECIES, m[at + 14]);
    DoubleVector m23 = broadcast(SPECIES, m[at + 15]);
    DoubleVector m24 = broadcast(SPECIES, m[at + 16]);
    DoubleVector m25 = broadcast(SPECIES, m[at + 17]);
    DoubleVector m30 = broadcast(SPECIES, m[at + 18]);
    DoubleVector m31 = broadcast(SPECIES, m[at + 19]);
    DoubleVector m32 = broadcast(SPECIES, m[at + 20]);
    DoubleVector m33 = broadcast(SPECIES, m[at + 21]);
    DoubleVector m34 = broadcast(SPECIES, m[at + 22]);
    DoubleVector m35 = broadcast(SPECIES, m[at + 23]);
    DoubleVector m40 = broadcast(SPECIES, m[at + 24]);
    DoubleVector m41 = broadcast(SPECIES, m[at + 25]);
    DoubleVector m42 = broadcast(SPECIES, m[at + 26]);
    DoubleVector m43 = broadcast(SPECIES, m[at + 27]);
    DoubleVector m44 = broadcast(SPECIES, m[at + 28]);
    DoubleVector m45 = broadcast(SPECIES, m[at + 29]);
    DoubleVector m50 = broadcast(SPECIES, m[at + 30]);
    DoubleVector m51 = broadcast(SPECIES, m[at + 31]);
    DoubleVector m52 = broadcast(SPECIES, m[at + 32]);
    DoubleVector m53 = broadcast(SPECIES, m[at + 33]);
    DoubleVector m54 = broadcast(SPECIES, m[at + 34]);
    DoubleVector m55 = broadcast(SPECIES, m[at + 35]);
    for (int f = begin; f < end; f++) {
      long first = panel + starts[f];
      DoubleVector x0 = fromMemorySegment(SPECIES, memory, first, ORDER);
      DoubleVector x1 = fromMemorySegment(SPECIES, memory, first + step, ORDER);
      DoubleVector x2 = fromMemorySegment(SPECIES, memory, first + 2 * step, ORDER);
      DoubleVector x3 = fromMemorySegment(SPECIES, memory, first + 3 * step, ORDER);
      DoubleVector x4 = fromMemorySegment(SPECIES, memory, first + 4 * step, ORDER);
      DoubleVector x5 = fromMemorySegment(SPECIES, memory, first + 5 * step, ORDER);
      x5.fma(m05, x4.fma(m04, x3.fma(m03, x2.fma(m02, x1.fma(m01, x0.mul(m00))))))
          .intoMemorySegment(memory, first, ORDER);
      x5.fma(m15, x4.fma(m14, x3.fma(m13, x2.fma(m12, x1.fma(m11, x0.mul(m10))))))
          .intoMemorySegment(memory, first + step, ORDER);
      x5.fma(m25, x4.fma(m24, x3.fma(m23, x2.fma(m22, x1.fma(m21, x0.mul(m20))))))
          .intoMemorySegment(memory, first + 2 * step, ORDER);
      x5.fma(m35, x4.fma(m34, x3.fma(m33, x2.fma(m32, x1.fma(m31, x0.mul(m30))))))
          .intoMemorySegment(memory, first + 3 * step, ORDER);
      x5.fma(m45, x4.fma(m44, x3.fma(m43, x2.fma(m42, x1.fma(m41, x0.mul(m40))))))
          .intoMemorySegment(memory, first + 4 * step, ORDER);
      x5.fma(m55, x4.fma(m54, x3.fma(m53, x2.fma(m52, x1.fma(m51, x0.mul(m50))))))
          .intoMemorySegment(memory, first + 5 * step, ORDER);
    }
  }

  /** Copies each fibre to {@code spare}, and forms three rows of the product at a time. */
  static void any(
      MemorySegment memory,
      long panel,
      long step,
      int[] starts,
      int begin,
      int end,
      double[] m,
      int at,
      int q,
      long spare) {
    for (int f = begin; f < end; f++) {
      long first = panel + starts[f];
      for (int u = 0; u < q; u++) {
        fromMemorySegment(SPECIES, memory, first + u * step, ORDER)
            .intoMemorySegment(memory, spare + (long) u * BYTES, ORDER);
      }
      for (int a = 0; a < q; a += 3) {
        int b = Math.min(a + 1, q - 1);
        int c = Math.min(a + 2, q - 1);
        DoubleVector ya = DoubleVector.zero(SPECIES);
        DoubleVector yb = DoubleVector.zero(SPECIES);
        DoubleVector yc = DoubleVector.zero(SPECIES);
        for (int u = 0; u < q; u++) {
          DoubleVector x = fromMemorySegment(SPECIES, memory, spare + (long) u * BYTES, ORDER);
          ya = x.fma(broadcast(SPECIES, m[at + a * q + u]), ya);
          yb = x.fma(broadcast(SPECIES, m[at + b * q + u]), yb);
          yc = x.fma(broadcast(SPECIES, m[at + c * q + u]), yc);
        }
        ya.intoMemorySegment(memory, first + a * step, ORDER);
        yb.intoMemorySegment(memory, first + b * step, ORDER);
        yc.intoMemorySegment(memory, first + c * step, ORDER);
      }
    }
  }
}
