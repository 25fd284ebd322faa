package dev.jointly.kernels.simd;

import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.scalar.ScalarDensePass;

/** Hands out the dense passes, without loading their vector form where it cannot run. */
public final class DensePasses {
  private DensePasses() {}

  /** The vector form if that is allowed and this JVM can run it, and otherwise the reference. */
  public static DensePass of(boolean vectors) {
    return vectors && VectorSupport.OBSTACLE.isEmpty()
        ? new SimdDensePass()
        : new ScalarDensePass();
  }
}
