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
    List<StridedLoop> outer,
    @Nullable PackedPanel left,
    @Nullable PackedPanel right,
    @Nullable OutputScatter scatter)
    implements ProductBlock {
  /** Outputs are taken this many at a time, so their count is padded by repeating the last. */
  static final int UNROLL = 4;

  static final int MAX_OUTPUTS = 256;

  /** So many vectors of products keep the panels in the first-level cache. */
  private static final int TARGET_VECTOR_PRODUCTS = 512;

  /** Whether the terms of one output fit in the panels. */
  static boolean appliesTo(ProductLanes lanes) {
    return StridedLoop.count(lanes.summed) <= PackedPanel.MAX_VECTORS
        || (PackedPanel.isContiguous(lanes.left) && PackedPanel.isContiguous(lanes.right));
  }

  static ProductLayout of(ProductLanes lanes, Domain domain) {
    long depth = StridedLoop.count(lanes.summed);
    // Listing an output costs about as much as computing it, so blocks are small in small steps,
    // and in deep ones, where threads need many blocks to share.
    long capacity = Math.min(StridedLoop.count(lanes.kept) / 8, TARGET_VECTOR_PRODUCTS / depth);
    capacity =
        Math.min(
            Math.clamp(capacity, 16, MAX_OUTPUTS), Math.max(PackedPanel.MAX_VECTORS / depth, 1));
    List<StridedLoop> loops = new ArrayList<>(lanes.summed);
    List<StridedLoop> outer = new ArrayList<>();
    for (StridedLoop loop : lanes.kept) {
      capacity = loop.divide(capacity, loops, outer);
    }
    PackedPanel left = pack(lanes.left, loops, StridedLoop.LEFT);
    PackedPanel right = pack(lanes.right, loops, StridedLoop.RIGHT);
    OutputScatter scatter = OutputScatter.of(lanes, loops, domain == Domain.LINEAR);
    int summed = lanes.summed.size();
    return new ProductLayout(
        lanes,
        domain,
        lanes.overlappingFirst(StridedLoop.offsets(loops.subList(0, summed), 1)),
        StridedLoop.offsets(loops.subList(summed, loops.size()), UNROLL),
        outer,
        left,
        right,
        scatter);
  }

  private static @Nullable PackedPanel pack(int[] lanes, List<StridedLoop> loops, int input) {
    return PackedPanel.isContiguous(lanes)
        ? null
        : new PackedPanel(lanes, StridedLoop.pack(loops, input));
  }

  @Override
  public long vectorProducts() {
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
