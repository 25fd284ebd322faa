package dev.jointly.kernels.simd;

import dev.jointly.kernels.Domain;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A block of any product, as two lists of offsets in threes: the <em>terms</em> from the summed
 * loops, and the <em>outputs</em> from the fastest kept ones.
 */
record ProductLayout(
    ProductLanes lanes,
    Domain domain,
    long[] terms,
    long[] outputs,
    List<Loop> outer,
    @Nullable Panel left,
    @Nullable Panel right,
    @Nullable Drain drain)
    implements ProductBlock {
  /** Outputs are taken this many at a time, so their count is padded by repeating the last. */
  static final int UNROLL = 4;

  static final int MAX_OUTPUTS = 256;

  /** So many vectors of products keep the panels in the first-level cache. */
  private static final int USUAL_EFFORT = 512;

  /** Whether the terms of one output fit in the panels. */
  static boolean suits(ProductLanes lanes) {
    return Loop.count(lanes.summed) <= Panel.MAX_VECTORS
        || (Panel.isStraight(lanes.left) && Panel.isStraight(lanes.right));
  }

  static ProductLayout of(ProductLanes lanes, Domain domain) {
    long depth = Loop.count(lanes.summed);
    // Listing an output costs about as much as computing it, so blocks are small in small steps,
    // and in deep ones, where threads need many blocks to share.
    long room = Math.min(Loop.count(lanes.kept) / 8, USUAL_EFFORT / depth);
    room = Math.min(Math.clamp(room, 16, MAX_OUTPUTS), Math.max(Panel.MAX_VECTORS / depth, 1));
    List<Loop> loops = new ArrayList<>(lanes.summed);
    List<Loop> outer = new ArrayList<>();
    for (Loop loop : lanes.kept) {
      room = loop.divide(room, loops, outer);
    }
    Panel left = pack(lanes.left, loops, Loop.LEFT);
    Panel right = pack(lanes.right, loops, Loop.RIGHT);
    Drain drain = Drain.of(lanes, loops, domain == Domain.LINEAR);
    int summed = lanes.summed.size();
    return new ProductLayout(
        lanes,
        domain,
        lanes.overlappingFirst(Loop.offsets(loops.subList(0, summed), 1)),
        Loop.offsets(loops.subList(summed, loops.size()), UNROLL),
        outer,
        left,
        right,
        drain);
  }

  private static @Nullable Panel pack(int[] lanes, List<Loop> loops, int input) {
    return Panel.isStraight(lanes) ? null : new Panel(lanes, Loop.pack(loops, input));
  }

  @Override
  public long effort() {
    return (long) outputs.length * terms.length / 9;
  }

  @Override
  public void run(MemorySegment memory, long left, long right, long out, long scratch) {
    if (domain == Domain.LOG) {
      LogProducts.block(memory, this, left, right, out, scratch);
    } else if (terms.length <= 6 && lanes.overlapping == 0) {
      LinearProducts.shallow(memory, terms, outputs, left, right, out);
    } else {
      LinearProducts.deep(memory, this, left, right, out);
    }
  }
}
