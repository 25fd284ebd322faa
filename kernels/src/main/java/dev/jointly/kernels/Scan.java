package dev.jointly.kernels;

import java.lang.foreign.MemorySegment;

/**
 * Tests that read tables of doubles once, where they lie, such as in a mapped file. They are among
 * the {@link HostKernels}.
 */
public interface Scan {
  /** The least entry for which {@link #agree} can neither overflow nor underflow. */
  double MIN_ENTRY = 1e-60;

  /**
   * Where one table's tiles are. A tile's rows are contiguous. Offsets count entries.
   *
   * @param width the length of a row
   * @param stride from one row of a tile to the next
   * @param starts each tile's first entry
   */
  record Tiles(MemorySegment table, int width, int stride, int[] starts) {}

  /** Whether each run of {@code width} entries sums to 1, and none is below {@link #MIN_ENTRY}. */
  boolean isStochastic(MemorySegment table, int width, double tolerance);

  /**
   * Whether each tile of one table has the odds ratios of the other's tile transposed, to a
   * relative error of {@code bound}. Odds ratios are taken against a tile's first row and column.
   * Each table's tiles have as many rows as the other's have columns.
   */
  boolean agree(Tiles first, Tiles second, double bound);
}
