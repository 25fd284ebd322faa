package dev.jointly.kernels.simd;

import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import java.lang.foreign.MemorySegment;

/** The product kernel: cuts a product into blocks, shares them out, and fills their panels. */
final class ProductKernel {
  /** Steps with this many terms repay sharing among threads. */
  static final long MIN_PARALLEL_WORK = 1 << 16;

  /** A thread takes enough blocks at a time to form about this many vectors of products. */
  private static final int BATCH = 1 << 12;

  private ProductKernel() {}

  /** Returns false, having done nothing, for a sum that is too deep for the panels. */
  static boolean run(
      StepResources resources, Product shape, Domain domain, long left, long right, long out) {
    ProductLanes lanes = new ProductLanes(shape);
    if (!ProductLayout.appliesTo(lanes)) {
      return false;
    }
    boolean tiled = domain == Domain.LINEAR && ProductTiles.applyTo(lanes);
    if (tiled && ProductTiles.shouldSwap(lanes)) {
      return run(resources, shape.swapped(), domain, /* left= */ right, /* right= */ left, out);
    }
    ProductBlock block = tiled ? new ProductTiles(lanes) : ProductLayout.of(lanes, domain);
    long blocks = StridedLoop.count(block.outer());
    long batch = Math.ceilDiv(BATCH, block.vectorProducts());
    resources.run(
        Math.ceilDiv(blocks, batch),
        shape.terms() >= (domain == Domain.LOG ? MIN_PARALLEL_WORK / 16 : MIN_PARALLEL_WORK),
        (worker, item) -> {
          long end = Math.min(blocks, (item + 1) * batch);
          run(
              resources.memory(),
              block,
              item * batch,
              end,
              left,
              right,
              out,
              resources.scratch(worker));
        });
    return true;
  }

  private static void run(
      MemorySegment memory,
      ProductBlock block,
      long first,
      long end,
      long left,
      long right,
      long out,
      long scratch) {
    PackedPanel leftPanel = block.left();
    PackedPanel rightPanel = block.right();
    // The panels start in different sets of the cache.
    long second = scratch + PackedPanel.MAX_BYTES + 2048;
    long third = second + PackedPanel.MAX_BYTES + 1024;
    OutputScatter scatter = block.scatter();
    long lastLeft = -1;
    long lastRight = -1;
    for (long index = first; index < end; index++) {
      long l = left;
      long r = right;
      long o = out;
      long rest = index;
      for (StridedLoop loop : block.outer()) {
        long step = rest % loop.count();
        rest /= loop.count();
        l += loop.offset(StridedLoop.LEFT, step);
        r += loop.offset(StridedLoop.RIGHT, step);
        o += loop.offset(StridedLoop.OUT, step);
      }
      if (leftPanel != null && l != lastLeft) {
        leftPanel.fill(memory, l, scratch);
      }
      if (rightPanel != null && r != lastRight) {
        rightPanel.fill(memory, r, second);
      }
      lastLeft = l;
      lastRight = r;
      block.run(
          memory,
          leftPanel == null ? l : scratch,
          rightPanel == null ? r : second,
          scatter == null ? o : third,
          third + (long) OutputScatter.MAX_VECTORS * Lanes.BYTES);
      if (scatter != null) {
        scatter.run(memory, third, o);
      }
    }
  }
}
