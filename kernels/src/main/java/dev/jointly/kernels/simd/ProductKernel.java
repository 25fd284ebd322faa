package dev.jointly.kernels.simd;

import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The product kernel: cuts a product into blocks, shares them out, and fills their panels. */
final class ProductKernel {
  /** Steps with this many terms repay sharing among threads. */
  static final long MIN_PARALLEL_WORK = 1 << 16;

  /** A thread takes enough blocks at a time to form about this many vectors of products. */
  private static final int BATCH = 1 << 12;

  /** A larger product takes far longer to run than to lay out. */
  private static final long MAX_RECALLED_TERMS = 1 << 21;

  private ProductKernel() {}

  /**
   * The latest layouts of small products, by a hash of their shapes: laying one out costs more than
   * running it. They are immutable, so threads may race to replace them.
   */
  private static final @Nullable Schedule[] RECENT = new Schedule[1 << 10];

  /**
   * How a shape is run.
   *
   * @param swapped whether the inputs change places
   * @param batch how many of the blocks a thread takes at a time
   */
  private record Schedule(
      Product shape, Domain domain, ProductBlock block, boolean swapped, long blocks, long batch) {
    static @Nullable Schedule of(Product shape, Domain domain) {
      ProductLanes lanes = new ProductLanes(shape);
      boolean swapped =
          ProductLayout.appliesTo(lanes)
              && isTiled(lanes, domain)
              && ProductTiles.shouldSwap(lanes);
      lanes = swapped ? new ProductLanes(shape.swapped()) : lanes;
      if (!ProductLayout.appliesTo(lanes)) {
        return null;
      }
      ProductBlock block =
          isTiled(lanes, domain) ? new ProductTiles(lanes) : ProductLayout.of(lanes, domain);
      return new Schedule(
          shape,
          domain,
          block,
          swapped,
          StridedLoop.count(block.outer()),
          Math.ceilDiv(BATCH, block.vectorProducts()));
    }

    private static boolean isTiled(ProductLanes lanes, Domain domain) {
      return domain == Domain.LINEAR && ProductTiles.applyTo(lanes);
    }
  }

  private static @Nullable Schedule recall(Product shape, Domain domain) {
    int hash = 0;
    for (int axis = 0; axis < shape.sizes().length; axis++) {
      hash = (hash + 8 * (int) shape.sizes()[axis] + shape.members()[axis]) * 0x9e3779b9;
    }
    int slot = hash >>> Integer.numberOfLeadingZeros(RECENT.length - 1);
    // Two ways to a set, or else shapes that collide would be laid out at every call.
    for (int way = 0; way < 2; way++) {
      Schedule known = RECENT[slot ^ way];
      if (known != null
          && known.domain == domain
          && Arrays.equals(known.shape.sizes(), shape.sizes())
          && Arrays.equals(known.shape.members(), shape.members())) {
        return known;
      }
    }
    Schedule fresh = Schedule.of(shape, domain);
    if (RECENT[slot] != null) {
      RECENT[slot ^ 1] = RECENT[slot];
    }
    RECENT[slot] = fresh;
    return fresh;
  }

  /** Returns false, having done nothing, for a sum that is too deep for the panels. */
  static boolean run(
      StepResources resources, Product shape, Domain domain, long left, long right, long out) {
    long terms = shape.terms();
    Schedule schedule =
        terms <= MIN_PARALLEL_WORK || (terms <= MAX_RECALLED_TERMS && shape.depth() <= BATCH)
            ? recall(shape, domain)
            : Schedule.of(shape, domain);
    if (schedule == null) {
      return false;
    }
    long first = schedule.swapped ? right : left;
    long second = schedule.swapped ? left : right;
    long batch = schedule.batch;
    if (schedule.blocks <= batch) {
      run(
          resources.memory(),
          schedule.block,
          0,
          schedule.blocks,
          first,
          second,
          out,
          resources.scratch(0));
      return true;
    }
    resources.run(
        Math.ceilDiv(schedule.blocks, batch),
        terms >= (domain == Domain.LOG ? MIN_PARALLEL_WORK / 16 : MIN_PARALLEL_WORK),
        (worker, item) -> {
          long end = Math.min(schedule.blocks, (item + 1) * batch);
          run(
              resources.memory(),
              schedule.block,
              item * batch,
              end,
              first,
              second,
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
