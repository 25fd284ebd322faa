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

  final KernelFunction exp;
  final KernelFunction log;
  final KernelFunction affine;
  private final KernelFunction extent;

  Entrywise(Context context) {
    exp = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "map_exp", 0);
    log = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "map_log", 0);
    affine = context.function("entrywise", MIN_COMPUTE_CAPABILITY, "map_affine", 0);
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

  Extent extent(Stream stream, long table, long count, Domain domain) {
    int blocks = blocks(count, MAX_EXTENT_BLOCKS);
    stream.arguments().integers(blocks, table, count, stream.scratch()).reals(domain.zero());
    stream.launch(extent, blocks, 1, THREADS, cost(count, blocks, EXTENT_OPERATIONS));
    double[] ends = new double[2 * blocks];
    stream.read(stream.scratch(), ends, ends.length);
    Extent whole = new Extent(ends[0], ends[1]);
    for (int i = 2; i < ends.length; i += 2) {
      whole = whole.union(new Extent(ends[i], ends[i + 1]));
    }
    return whole;
  }
}
