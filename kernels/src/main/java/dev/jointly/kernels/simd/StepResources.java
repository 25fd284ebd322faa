package dev.jointly.kernels.simd;

import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.cpu.Workers;
import java.lang.foreign.MemorySegment;

/**
 * What a kernel runs with. In this package, positions in memory are in bytes.
 *
 * @param memory the tables, then each thread's scratch
 * @param scratch where the scratch starts
 * @param workers the threads
 * @param threads how many of them have scratch
 */
record StepResources(MemorySegment memory, long scratch, Workers workers, int threads) {
  /** Runs the items, on several threads only if the step is large enough to repay waking them. */
  void run(long items, boolean large, Workers.Task task) {
    workers.run(items, large ? threads : 1, task);
  }

  /** One of the threads by itself, for an item that is a whole kernel call. */
  StepResources only(int worker) {
    return new StepResources(memory, scratch(worker), workers, 1);
  }

  long scratch(int worker) {
    return scratch + worker * Workspace.SCRATCH_BYTES;
  }
}
