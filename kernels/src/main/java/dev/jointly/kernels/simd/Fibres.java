package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Transfer;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;

/**
 * The fibres of a panel along one axis.
 *
 * @param q the axis's levels
 * @param step the bytes between them
 * @param starts where each fibre starts, in order of the level of a control in the panel
 * @param choices the levels of that control, or 1 if there is none
 */
record Fibres(MemorySegment memory, int q, long step, int[] starts, int choices) {
  /** The room that the methods need at {@code spare}. */
  static final int SPARE_BYTES = Transfer.MAX_LEVELS * BYTES;

  /** Multiplies each fibre by its matrix, counting from matrix {@code first}. */
  void multiply(long panel, double[] m, int first, long spare) {
    int count = starts.length / choices;
    for (int w = 0; w < choices; w++) {
      int at = (first + w) * q * q;
      int begin = w * count;
      int end = begin + count;
      switch (q) {
        case 3 -> FibreProducts.three(memory, panel, step, starts, begin, end, m, at);
        case 4 -> FibreProducts.four(memory, panel, step, starts, begin, end, m, at);
        case 5 -> FibreProducts.five(memory, panel, step, starts, begin, end, m, at);
        case 6 -> FibreProducts.six(memory, panel, step, starts, begin, end, m, at);
        default -> FibreProducts.any(memory, panel, step, starts, begin, end, m, at, q, spare);
      }
    }
  }

  /** Adds the outer products of two panels' fibres to matrices of vectors, numbered likewise. */
  void addMoments(long table, long adjoint, long sums, int first, long spare) {
    for (int w = 0; w < choices; w++) {
      long own = sums + (long) (first + w) * q * q * BYTES;
      for (int v = 0; v < q; v += 2) {
        for (int u = 0; u < q; u += 4) {
          addBlock(table, adjoint, own, w, v, u, spare);
        }
      }
    }
  }

  /** Two rows and four columns of one matrix. Those past its edge go to the spare room. */
  private void addBlock(long table, long adjoint, long sums, int w, int v, int u, long spare) {
    MemorySegment own = memory;
    int[] fibres = starts;
    long v0 = v * step;
    long v1 = Math.min(v + 1, q - 1) * step;
    long u0 = u * step;
    long u1 = Math.min(u + 1, q - 1) * step;
    long u2 = Math.min(u + 2, q - 1) * step;
    long u3 = Math.min(u + 3, q - 1) * step;
    DoubleVector s00 = DoubleVector.zero(SPECIES);
    DoubleVector s01 = DoubleVector.zero(SPECIES);
    DoubleVector s02 = DoubleVector.zero(SPECIES);
    DoubleVector s03 = DoubleVector.zero(SPECIES);
    DoubleVector s10 = DoubleVector.zero(SPECIES);
    DoubleVector s11 = DoubleVector.zero(SPECIES);
    DoubleVector s12 = DoubleVector.zero(SPECIES);
    DoubleVector s13 = DoubleVector.zero(SPECIES);
    int count = fibres.length / choices;
    for (int f = w * count; f < (w + 1) * count; f++) {
      long at = fibres[f];
      DoubleVector y0 = fromMemorySegment(SPECIES, own, adjoint + at + v0, ORDER);
      DoubleVector y1 = fromMemorySegment(SPECIES, own, adjoint + at + v1, ORDER);
      DoubleVector x0 = fromMemorySegment(SPECIES, own, table + at + u0, ORDER);
      s00 = x0.fma(y0, s00);
      s10 = x0.fma(y1, s10);
      DoubleVector x1 = fromMemorySegment(SPECIES, own, table + at + u1, ORDER);
      s01 = x1.fma(y0, s01);
      s11 = x1.fma(y1, s11);
      DoubleVector x2 = fromMemorySegment(SPECIES, own, table + at + u2, ORDER);
      s02 = x2.fma(y0, s02);
      s12 = x2.fma(y1, s12);
      DoubleVector x3 = fromMemorySegment(SPECIES, own, table + at + u3, ORDER);
      s03 = x3.fma(y0, s03);
      s13 = x3.fma(y1, s13);
    }
    long to = place(sums, v, u, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s00).intoMemorySegment(own, to, ORDER);
    to = place(sums, v, u + 1, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s01).intoMemorySegment(own, to, ORDER);
    to = place(sums, v, u + 2, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s02).intoMemorySegment(own, to, ORDER);
    to = place(sums, v, u + 3, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s03).intoMemorySegment(own, to, ORDER);
    to = place(sums, v + 1, u, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s10).intoMemorySegment(own, to, ORDER);
    to = place(sums, v + 1, u + 1, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s11).intoMemorySegment(own, to, ORDER);
    to = place(sums, v + 1, u + 2, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s12).intoMemorySegment(own, to, ORDER);
    to = place(sums, v + 1, u + 3, spare);
    fromMemorySegment(SPECIES, own, to, ORDER).add(s13).intoMemorySegment(own, to, ORDER);
  }

  private long place(long sums, int v, int u, long spare) {
    return v < q && u < q ? sums + (long) (v * q + u) * BYTES : spare;
  }
}
