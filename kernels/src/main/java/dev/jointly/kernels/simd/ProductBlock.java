package dev.jointly.kernels.simd;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every block of a product does, given where its three tables start. An input that has a panel
 * starts at that panel, and an output that has a scatter starts in scratch.
 */
interface ProductBlock {
  /** The kept loops that are not inside a block. */
  List<StridedLoop> outer();

  /** About how many vectors of products a block forms. */
  long vectorProducts();

  @Nullable PackedPanel left();

  @Nullable PackedPanel right();

  @Nullable OutputScatter scatter();

  void run(MemorySegment memory, long left, long right, long out, long scratch);
}
