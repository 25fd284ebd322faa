package dev.jointly.cuda;

import static dev.jointly.cuda.Context.MIN_COMPUTE_CAPABILITY;
import static dev.jointly.cuda.Stream.THREADS;
import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;

/** Lays a product out for product.cu. The layout, and so the bits, depend on the shape alone. */
final class Products {
  private static final int WARP = 32;

  // These mirror constants of the kernel.
  private static final int MAX_AXES = 52;
  private static final int LISTED_KEPT = 64;
  private static final int LISTED_SUMMED = 256;
  private static final int TOGETHER = 4;
  private static final int SHARED_BYTES = (LISTED_KEPT + LISTED_SUMMED) * 4 * Long.BYTES;

  /** About the blocks, and the threads, that keep a large card's memory busy. */
  private static final int BUSY_BLOCKS = 1024;

  private static final int BUSY_THREADS = 1 << 15;

  /** The terms for each thread that repay the divisions with which it starts. */
  private static final int SHARE = 64;

  private static final int MAX_PARTS = 2048;

  /** The most terms of one sum that a thread takes in a launch, which keeps every block short. */
  private static final int MAX_SUMMED_PER_BLOCK = 1024;

  /** Each input of a term may lie in a sector of memory of its own. */
  private static final int BYTES_PER_TERM = 2 * 32;

  /** The terms that cost as much as joining the lanes of a sum and storing it. */
  private static final int TERMS_TO_FINISH = 8;

  private final KernelFunction linear;
  private final KernelFunction log;

  Products(Context context) {
    linear = context.function("product", MIN_COMPUTE_CAPABILITY, "product_linear", SHARED_BYTES);
    log = context.function("product", MIN_COMPUTE_CAPABILITY, "product_log", SHARED_BYTES);
  }

  /** Takes a shape that has been joined. */
  void multiply(Stream stream, Product shape, Domain domain, long left, long right, long out) {
    launch(stream, shape, domain, left, right, out, MAX_PARTS);
  }

  /** Adds up the tables that lie one after another from {@code first} on. */
  void addParts(Stream stream, long first, long parts, long size, Domain domain, long out) {
    Product shape = new Product(new long[] {parts, size}, new int[] {LEFT, LEFT | OUT});
    long one = stream.ones() + (domain == Domain.LOG ? 1 : 0);
    launch(stream, shape.joined(), domain, first, one, out, 1);
  }

  private void launch(
      Stream stream, Product shape, Domain domain, long left, long right, long out, int mostParts) {
    long outputs = shape.size(OUT);
    int lanes = lanes(shape, outputs);
    Walk kept = Walk.of(shape, true, THREADS / lanes);
    Walk summed = Walk.of(shape, false, lanes);
    if (kept.axes().size() + summed.axes().size() > MAX_AXES) {
      throw new BackendException("a product of " + shape.sizes().length + " axes is too large");
    }

    // Few outputs leave most of the card idle, so their sums are cut into parts.
    long room = outputs * lanes < BUSY_THREADS ? Math.min(mostParts, Stream.SCRATCH / outputs) : 1;
    long summedPerBlock =
        Math.clamp(Math.ceilDiv(summed.stretches(), room), SHARE, MAX_SUMMED_PER_BLOCK);
    long parts = Math.min(room, Math.ceilDiv(summed.stretches(), summedPerBlock));
    long repaying = Math.ceilDiv(SHARE, summed.stretches() * TOGETHER) * TOGETHER;
    long keptPerBlock = Math.clamp(kept.stretches() / BUSY_BLOCKS, 1, repaying);
    int threads = Math.ceilDiv((int) kept.width() * lanes, WARP) * WARP;

    // What the parts cannot take at once is added to them by further launches.
    for (long first = 0; first < summed.stretches(); first += parts * summedPerBlock) {
      long rest = summed.stretches() - first;
      Arguments arguments = stream.arguments();
      arguments.integers(left, right, parts > 1 ? stream.scratch() : out, outputs);
      arguments.integers(Integer.numberOfTrailingZeros(lanes), keptPerBlock, summedPerBlock, first);
      kept.describe(arguments, 0);
      summed.describe(arguments, kept.axes().size());
      kept.listAxes(arguments);
      summed.listAxes(arguments);
      stream.launch(
          domain == Domain.LOG ? log : linear,
          Math.ceilDiv(kept.stretches(), keptPerBlock),
          (int) Math.min(parts, Math.ceilDiv(rest, summedPerBlock)),
          threads,
          cost(domain, threads, keptPerBlock, Math.min(rest, summedPerBlock)));
    }
    if (parts > 1) {
      addParts(stream, stream.scratch(), parts, outputs, domain, out);
    }
  }

  /**
   * A thread does the arithmetic of four outputs at a time, but loads only for those that it has.
   */
  private static BlockCost cost(Domain domain, int threads, long outputs, long depth) {
    double operations =
        (double) (depth + TERMS_TO_FINISH)
            * (domain == Domain.LOG ? LaunchBudget.TRANSCENDENTAL : 1)
            * (Math.ceilDiv(outputs, TOGETHER) * TOGETHER);
    double bytes = (double) (depth * BYTES_PER_TERM + 2 * Double.BYTES) * outputs;
    return new BlockCost(threads * operations, threads * bytes);
  }

  /**
   * How many neighbouring threads share one sum: a power of two up to a warp. They share if summed
   * axes are among the fastest, so that a warp still reads neighbouring entries, or if outputs are
   * too few to occupy the card. Each keeps at least four terms, to repay the shuffles.
   */
  private static int lanes(Product shape, long outputs) {
    long nearby = 1;
    long seen = 1;
    for (int axis = shape.sizes().length - 1; axis >= 0 && seen < WARP; axis--) {
      long taken = Math.min(shape.sizes()[axis], Math.ceilDiv(WARP, seen));
      seen *= taken;
      nearby *= shape.has(OUT, axis) ? 1 : taken;
    }
    // Eight lanes leave a warp four neighbouring outputs, which is a whole sector of memory.
    long forOccupancy = Math.min(BUSY_THREADS / outputs, outputs < THREADS ? WARP : 8);
    long wanted = Math.min(Math.max(nearby, forOccupancy), shape.depth() / 4);
    return Integer.highestOneBit(Math.clamp(wanted, 1, WARP));
  }
}
