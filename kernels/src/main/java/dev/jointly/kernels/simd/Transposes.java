package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShuffle;

/** Transposes a square of vectors in registers. */
final class Transposes {
  /** Whether there is a form for this many lanes. */
  static final boolean AVAILABLE = COUNT == 4 || COUNT == 8;

  private static final DoubleVector LOW = interleaving(0);
  private static final DoubleVector HIGH = interleaving(COUNT / 2);

  private static final VectorShuffle<Double> SWAP_LANES = VectorShuffle.fromOp(SPECIES, i -> i ^ 1);
  private static final VectorShuffle<Double> SWAP_HALVES =
      VectorShuffle.fromOp(SPECIES, i -> i ^ (COUNT / 2));
  private static final VectorMask<Double> ODD = VectorMask.fromLong(SPECIES, 0b1010);
  private static final VectorMask<Double> UPPER = VectorMask.fromLong(SPECIES, 0b1100);

  private Transposes() {}

  private static DoubleVector interleaving(int first) {
    double[] indices =
        IntStream.range(0, COUNT)
            .map(i -> first + i / 2 + i % 2 * COUNT)
            .asDoubleStream()
            .toArray();
    return DoubleVector.fromArray(SPECIES, indices, 0);
  }

  /** Reads vector i at {@code from + rows[i]}, and writes vector j at {@code to + columns[j]}. */
  static void square(MemorySegment memory, long from, long[] rows, long to, long[] columns) {
    if (Lanes.WIDE) {
      eight(memory, from, rows, to, columns);
    } else {
      four(memory, from, rows, to, columns);
    }
  }

  /** Without 512 bits, choosing from two vectors is not compiled, so this swaps and blends. */
  private static void four(MemorySegment memory, long from, long[] rows, long to, long[] columns) {
    DoubleVector a0 = fromMemorySegment(SPECIES, memory, from + rows[0], ORDER);
    DoubleVector a1 = fromMemorySegment(SPECIES, memory, from + rows[1], ORDER);
    DoubleVector a2 = fromMemorySegment(SPECIES, memory, from + rows[2], ORDER);
    DoubleVector a3 = fromMemorySegment(SPECIES, memory, from + rows[3], ORDER);
    DoubleVector b0 = a0.blend(a1.rearrange(SWAP_LANES), ODD);
    DoubleVector b1 = a0.rearrange(SWAP_LANES).blend(a1, ODD);
    DoubleVector b2 = a2.blend(a3.rearrange(SWAP_LANES), ODD);
    DoubleVector b3 = a2.rearrange(SWAP_LANES).blend(a3, ODD);
    b0.blend(b2.rearrange(SWAP_HALVES), UPPER).intoMemorySegment(memory, to + columns[0], ORDER);
    b0.rearrange(SWAP_HALVES).blend(b2, UPPER).intoMemorySegment(memory, to + columns[2], ORDER);
    b1.blend(b3.rearrange(SWAP_HALVES), UPPER).intoMemorySegment(memory, to + columns[1], ORDER);
    b1.rearrange(SWAP_HALVES).blend(b3, UPPER).intoMemorySegment(memory, to + columns[3], ORDER);
  }

  /** Three perfect shuffles. */
  private static void eight(MemorySegment memory, long from, long[] rows, long to, long[] columns) {
    DoubleVector a0 = fromMemorySegment(SPECIES, memory, from + rows[0], ORDER);
    DoubleVector a1 = fromMemorySegment(SPECIES, memory, from + rows[1], ORDER);
    DoubleVector a2 = fromMemorySegment(SPECIES, memory, from + rows[2], ORDER);
    DoubleVector a3 = fromMemorySegment(SPECIES, memory, from + rows[3], ORDER);
    DoubleVector a4 = fromMemorySegment(SPECIES, memory, from + rows[4], ORDER);
    DoubleVector a5 = fromMemorySegment(SPECIES, memory, from + rows[5], ORDER);
    DoubleVector a6 = fromMemorySegment(SPECIES, memory, from + rows[6], ORDER);
    DoubleVector a7 = fromMemorySegment(SPECIES, memory, from + rows[7], ORDER);
    DoubleVector b0 = LOW.selectFrom(a0, a4);
    DoubleVector b1 = HIGH.selectFrom(a0, a4);
    DoubleVector b2 = LOW.selectFrom(a1, a5);
    DoubleVector b3 = HIGH.selectFrom(a1, a5);
    DoubleVector b4 = LOW.selectFrom(a2, a6);
    DoubleVector b5 = HIGH.selectFrom(a2, a6);
    DoubleVector b6 = LOW.selectFrom(a3, a7);
    DoubleVector b7 = HIGH.selectFrom(a3, a7);
    DoubleVector c0 = LOW.selectFrom(b0, b4);
    DoubleVector c1 = HIGH.selectFrom(b0, b4);
    DoubleVector c2 = LOW.selectFrom(b1, b5);
    DoubleVector c3 = HIGH.selectFrom(b1, b5);
    DoubleVector c4 = LOW.selectFrom(b2, b6);
    DoubleVector c5 = HIGH.selectFrom(b2, b6);
    DoubleVector c6 = LOW.selectFrom(b3, b7);
    DoubleVector c7 = HIGH.selectFrom(b3, b7);
    LOW.selectFrom(c0, c4).intoMemorySegment(memory, to + columns[0], ORDER);
    HIGH.selectFrom(c0, c4).intoMemorySegment(memory, to + columns[1], ORDER);
    LOW.selectFrom(c1, c5).intoMemorySegment(memory, to + columns[2], ORDER);
    HIGH.selectFrom(c1, c5).intoMemorySegment(memory, to + columns[3], ORDER);
    LOW.selectFrom(c2, c6).intoMemorySegment(memory, to + columns[4], ORDER);
    HIGH.selectFrom(c2, c6).intoMemorySegment(memory, to + columns[5], ORDER);
    LOW.selectFrom(c3, c7).intoMemorySegment(memory, to + columns[6], ORDER);
    HIGH.selectFrom(c3, c7).intoMemorySegment(memory, to + columns[7], ORDER);
  }
}
