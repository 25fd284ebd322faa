package dev.jointly.kernels.simd;

import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import java.lang.foreign.MemorySegment;

/** The product kernel: cuts a product into blocks, shares them out, and fills their panels. */
final class Products {
  /** Steps with this many terms repay sharing among threads. */
  static final long LARGE = 1 << 16;

  /** A thread takes enough blocks at a time to form about this many vectors of products. */
  private static final int BATCH = 1 << 12;

  private Products() {}

  /** Returns false, having done nothing, for a sum that is too deep for the panels. */
  static boolean run(Crew crew, Product shape, Domain domain, long left, long right, long out) {
    ProductLanes lanes = new ProductLanes(shape);
    if (!ProductLayout.suits(lanes)) {
      return false;
    }
    boolean tiled = domain == Domain.LINEAR && ProductTiles.suit(lanes);
    if (tiled && ProductTiles.wantSwap(lanes)) {
      return run(crew, shape.swapped(), domain, /* left= */ right, /* right= */ left, out);
    }
    ProductBlock block = tiled ? new ProductTiles(lanes) : ProductLayout.of(lanes, domain);
    long blocks = Loop.count(block.outer());
    long batch = Math.ceilDiv(BATCH, block.effort());
    crew.run(
        Math.ceilDiv(blocks, batch),
        shape.terms() >= (domain == Domain.LOG ? LARGE / 16 : LARGE),
        (worker, item) -> {
          long end = Math.min(blocks, (item + 1) * batch);
          run(crew.memory(), block, item * batch, end, left, right, out, crew.scratch(worker));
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
    Panel leftPanel = block.left();
    Panel rightPanel = block.right();
    // The panels start in different sets of the cache.
    long second = scratch + Panel.MAX_BYTES + 2048;
    long third = second + Panel.MAX_BYTES + 1024;
    Drain drain = block.drain();
    long lastLeft = -1;
    long lastRight = -1;
    for (long index = first; index < end; index++) {
      long l = left;
      long r = right;
      long o = out;
      long rest = index;
      for (Loop loop : block.outer()) {
        long step = rest % loop.count();
        rest /= loop.count();
        l += loop.offset(Loop.LEFT, step);
        r += loop.offset(Loop.RIGHT, step);
        o += loop.offset(Loop.OUT, step);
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
          drain == null ? o : third,
          third + (long) Drain.MAX_VECTORS * Lanes.BYTES);
      if (drain != null) {
        drain.run(memory, third, o);
      }
    }
  }
}
