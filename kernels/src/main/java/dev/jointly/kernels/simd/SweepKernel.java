package dev.jointly.kernels.simd;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The sweep kernel: runs as many passes as it can on one cache-sized block before it moves to the
 * next. Threads take whole blocks.
 */
final class SweepKernel {
  /** The axes in a block of 256 KB. Blocking again for the first-level cache gains nothing. */
  static final int BLOCK_AXES = 15;

  /** Every block holds the lowest axes, so that it is read in runs of a page. */
  private static final long PAGE = (1 << 9) - 1;

  /** Passes, or their axes, that share a block, which is free in these axes. */
  record Group<T>(List<T> members, long free) {}

  private SweepKernel() {}

  static void run(StepResources resources, List<Pass> passes, long size, long from, long to) {
    long all = size - 1;
    MemorySegment memory = resources.memory();
    for (Group<Pass> group : group(passes, Pass::span, all)) {
      long fixed = all & ~group.free();
      long start = from;
      resources.run(
          1L << Long.bitCount(fixed),
          true,
          (worker, block) -> {
            long source = start;
            for (Pass pass : group.members()) {
              pass.run(
                  memory,
                  source,
                  to,
                  Long.expand(block, fixed),
                  group.free(),
                  resources.scratch(worker));
              source = to;
            }
          });
      from = to;
    }
  }

  /** Joins neighbouring passes while their axes fit in a block. */
  static <T> List<Group<T>> group(List<T> passes, ToLongFunction<T> span, long available) {
    List<Group<T>> groups = new ArrayList<>();
    int first = 0;
    while (first < passes.size()) {
      long free = PAGE & available;
      int end = first;
      while (end < passes.size()
          && Long.bitCount(free | span.applyAsLong(passes.get(end))) <= BLOCK_AXES) {
        free |= span.applyAsLong(passes.get(end++));
      }
      free |= Passes.lowest(available & ~free, BLOCK_AXES - Long.bitCount(free));
      groups.add(new Group<>(passes.subList(first, end), free));
      first = end;
    }
    return groups;
  }
}
