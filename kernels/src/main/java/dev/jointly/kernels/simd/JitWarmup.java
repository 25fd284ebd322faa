package dev.jointly.kernels.simd;

/**
 * Counts out warm-up calls for the JIT compiler, of one step each, whose results are thrown away,
 * to go with a kernel's first real calls.
 *
 * <p>A method with long loops and few calls is compiled first from the middle of its loop (on-stack
 * replacement), where its vectors are objects of unknown class. That takes many times longer than
 * compiling it from the top, which has to wait. A method that is called often enough goes straight
 * to the second.
 */
final class JitWarmup {
  /** The compiler starts from the top at 600 calls, or from the middle at 40,000 steps. */
  private static final int STEPS_PER_CALL = 32;

  /** Threads may lose a count, which only makes the warm-up last longer. */
  private int left = 20_000;

  /** How many to make before so many real steps. */
  int take(long steps) {
    int count = Math.clamp(steps / STEPS_PER_CALL, 0, Math.max(left, 0));
    if (count > 0) {
      left -= count;
    }
    return count;
  }
}
