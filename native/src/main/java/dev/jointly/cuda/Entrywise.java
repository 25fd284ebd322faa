package dev.jointly.cuda;

import static dev.jointly.cuda.Context.MIN_COMPUTE_CAPABILITY;
import static dev.jointly.cuda.Stream.THREADS;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;

/** Launches the kernels of entrywise.cu. */
final class Entrywise {
  private static final int PER_BLOCK = 4 * THREADS;

  /** Enough to fill any card many times over; each block then strides through the table. */
  private static final int MAX_MAP_BLOCKS = 1 << 16;

  /** Fewer, since the host reads a result from each. */
  private static final int MAX_EXTENT_BLOCKS = 1 << 10;

  /** For each entry: a comparison, a minimum and a maximum, which some cards do in two steps. */
  private static final int EXTENT_OPERATIONS = 8;

  private static final int MAX_GATHERED_OFFSETS = Stream.SCRATCH / 4;
  private static final BlockCost GATHER_COST =
      new BlockCost(2 * THREADS, 4 * THREADS * Double.BYTES).scattered();

  final KernelFunction exp;
  final KernelFunction log;
  final KernelFunction affine;
  private final KernelFunction extent;
  private final KernelFunction gather;

  Entrywise(Context context) {
    exp = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "map_exp", 0);
    log = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "map_log", 0);
    affine = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "map_affine", 0);
    gather = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "gather", 0);
    extent =
        context.function(
            "entrywise", MIN_COMPUTE_CAPABILITY, "extent", 2 * THREADS / 32 * Double.BYTES);
  }

  private static int blocks(long count, int most) {
    return Math.clamp(Math.ceilDiv(count, PER_BLOCK), 1, most);
  }

  private static BlockCost cost(long count, int blocks, int operationsPerEntry) {
    double entries = (double) count / blocks + PER_BLOCK;
    return new BlockCost(entries * operationsPerEntry, entries * 2 * Double.BYTES);
  }

  static void map(
      Stream stream, KernelFunction map, long table, long count, double first, double second) {
    int blocks = blocks(count, MAX_MAP_BLOCKS);
    stream.arguments().integers(blocks, table, count).reals(first, second);
    stream.launch(map, blocks, 1, THREADS, cost(count, blocks, LaunchBudget.TRANSCENDENTAL));
  }

  /**
   * The scratch takes the two lists and what they pick, so each scratchful costs an upload, a
   * launch and a download.
   */
  void gather(Stream stream, long[] starts, int count, long[] offsets, double[] values) {
    for (int column = 0; column < offsets.length; column += MAX_GATHERED_OFFSETS) {
      int length = Math.min(offsets.length - column, MAX_GATHERED_OFFSETS);
      // The copy back is one run of values only if it has whole rows, or a part of just one.
      int most = length < offsets.length ? 1 : (Stream.SCRATCH - length) / (length + 1);
      double[] lists = new double[length + Math.min(most, count)];
      for (int j = 0; j < length; j++) {
        lists[j] = (double) offsets[column + j];
      }
      for (int row = 0; row < count; row += most) {
        int rows = Math.min(count - row, most);
        for (int i = 0; i < rows; i++) {
          lists[length + i] = (double) starts[row + i];
        }
        long out = stream.scratch() + length + rows;
        int entries = rows * length;
        stream.write(stream.scratch(), lists, length + rows);
        stream.arguments().integers(out - rows, stream.scratch(), length, out, entries);
        stream.launch(gather, Math.ceilDiv(entries, THREADS), 1, THREADS, GATHER_COST);
        stream.read(out, values, row * offsets.length + column, entries);
      }
    }
  }

  Extent extent(Stream stream, long table, long count, Domain domain) {
    int blocks = blocks(count, MAX_EXTENT_BLOCKS);
    stream.arguments().integers(blocks, table, count, stream.scratch()).reals(domain.zero());
    stream.launch(extent, blocks, 1, THREADS, cost(count, blocks, EXTENT_OPERATIONS));
    double[] ends = new double[2 * blocks];
    stream.read(stream.scratch(), ends, 0, ends.length);
    Extent whole = new Extent(ends[0], ends[1]);
    for (int i = 2; i < ends.length; i += 2) {
      whole = whole.union(new Extent(ends[i], ends[i + 1]));
    }
    return whole;
  }
}
