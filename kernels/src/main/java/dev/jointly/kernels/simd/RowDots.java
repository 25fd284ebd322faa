package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Margins;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;

/** Both margins of a product in one reading of its tables, from front to back. */
final class RowDots {
  private RowDots() {}

  static void margins(
      StepResources resources,
      Margins shape,
      long left,
      long right,
      long rowSums,
      long columnSums) {
    MemorySegment memory = resources.memory();
    long rowBytes = (long) shape.columns() * Double.BYTES;
    long partBytes = rowBytes / shape.parts();
    long runs = (long) shape.rows() * shape.parts();
    resources.run(
        shape.blocks(),
        shape.rowSums().terms() >= ProductKernel.MIN_PARALLEL_WORK,
        (worker, block) -> {
          long totals = columnSums + block * rowBytes;
          memory.asSlice(totals, rowBytes).fill((byte) 0);
          for (long run = block * runs, part = 0; run < (block + 1) * runs; run++) {
            double sum =
                dot(
                    memory,
                    left + run * partBytes,
                    right + run * partBytes,
                    partBytes,
                    totals + part,
                    resources.scratch(worker));
            memory.set(JAVA_DOUBLE, rowSums + run * Double.BYTES, sum);
            part = part + partBytes == rowBytes ? 0 : part + partBytes;
          }
        });
  }

  /**
   * Adds the products of two rows into {@code totals}, and returns their sum. The lanes are added
   * through a vector of scratch, to fix their order.
   */
  private static double dot(
      MemorySegment memory, long left, long right, long length, long totals, long scratch) {
    DoubleVector lanes = DoubleVector.zero(SPECIES);
    long whole = length & -BYTES;
    for (long at = 0; at < whole; at += BYTES) {
      DoubleVector product =
          fromMemorySegment(SPECIES, memory, left + at, ORDER)
              .mul(fromMemorySegment(SPECIES, memory, right + at, ORDER));
      product
          .add(fromMemorySegment(SPECIES, memory, totals + at, ORDER))
          .intoMemorySegment(memory, totals + at, ORDER);
      lanes = product.add(lanes);
    }
    DoubleVector.zero(SPECIES).add(lanes).intoMemorySegment(memory, scratch, ORDER);
    double sum = 0;
    for (long at = 0; at < BYTES; at += Double.BYTES) {
      sum += memory.get(JAVA_DOUBLE, scratch + at);
    }
    for (long at = whole; at < length; at += Double.BYTES) {
      double product = memory.get(JAVA_DOUBLE, left + at) * memory.get(JAVA_DOUBLE, right + at);
      memory.set(JAVA_DOUBLE, totals + at, memory.get(JAVA_DOUBLE, totals + at) + product);
      sum += product;
    }
    return sum;
  }
}
