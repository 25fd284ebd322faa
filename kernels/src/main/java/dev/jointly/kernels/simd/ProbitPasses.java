package dev.jointly.kernels.simd;

import dev.jointly.kernels.ProbitPass;
import dev.jointly.kernels.scalar.ScalarProbitPass;

/** Hands out the probit pass, without loading its vector form where it cannot run. */
public final class ProbitPasses {
  private ProbitPasses() {}

  /** The vector form if that is allowed and this JVM can run it, and otherwise the reference. */
  public static ProbitPass of(boolean vectors) {
    return vectors && VectorSupport.OBSTACLE.isEmpty()
        ? new SimdProbitPass()
        : new ScalarProbitPass();
  }
}
