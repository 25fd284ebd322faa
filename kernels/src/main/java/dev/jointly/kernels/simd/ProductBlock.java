package dev.jointly.kernels.simd;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every block of a product does, given where its three tables start. An input that has a panel
 * starts at that panel, and an output that has a drain starts in scratch.
 */
interface ProductBlock {
  /** The kept loops that are not inside a block. */
  List<Loop> outer();

  /** About how many vectors of products a block forms. */
  long effort();

  @Nullable Panel left();

  @Nullable Panel right();

  @Nullable Drain drain();

  void run(MemorySegment memory, long left, long right, long out, long scratch);
}
