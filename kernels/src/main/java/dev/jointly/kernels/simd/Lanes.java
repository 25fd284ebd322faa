package dev.jointly.kernels.simd;

import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vector shape that every kernel uses.
 *
 * <p>There are no load or store helpers here on purpose: a vector that crosses a call which was not
 * inlined is allocated, and only the JDK's own methods are sure to be inlined.
 *
 * <p>For the same reason, a vector that a loop carries is passed as an argument, as in {@code
 * x.add(sum)}. The compiler has forgotten its exact class, so {@code sum.add(x)} may stay a call.
 *
 * <p>Loops slice memory with an alignment of 1. The form without an alignment goes through a bridge
 * method, which is no longer inlined once the JVM has mapped a file.
 */
final class Lanes {
  /** At most a cache line, the padding that a table is sure to have. */
  static final VectorSpecies<Double> SPECIES =
      DoubleVector.SPECIES_PREFERRED.length() > 8
          ? DoubleVector.SPECIES_512
          : DoubleVector.SPECIES_PREFERRED;

  static final int COUNT = SPECIES.length();
  static final int BYTES = COUNT * Double.BYTES;
  static final ByteOrder ORDER = ByteOrder.nativeOrder();

  /** With 512 bits come 32 registers. Narrower vectors may have only 16. */
  static final boolean WIDE = COUNT == 8;

  private Lanes() {}
}
