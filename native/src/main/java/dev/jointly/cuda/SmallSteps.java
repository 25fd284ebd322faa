package dev.jointly.cuda;

import static dev.jointly.cuda.Stream.THREADS;
import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import java.util.Arrays;

/**
 * Lists a workspace's uploads, maps and products on small tables for steps.cu, so that a run of
 * them costs one copy and one launch. Whether a step is listed depends on its shape alone, and its
 * bits do not depend on what else is in the list.
 */
final class SmallSteps {
  /** The kinds of step, with the kernel's numbers for them. */
  enum Kind {
    WRITE(0),
    EXP(1),
    LOG(2),
    AFFINE(3),
    LINEAR_PRODUCT(4),
    LOG_PRODUCT(5);

    private final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  /** One block would take longer over a larger table than a launch of its own does. */
  static final int MAX_ENTRIES = 8 * THREADS;

  private static final int MAX_TERMS_PER_THREAD = 16;

  /** So many of the longest steps take 40 ms on the slowest card. */
  private static final int MAX_STEPS = 256;

  private static final int HEADER = 4;

  private final KernelFunction kernel;
  private final Stream stream;
  private double[] list = new double[256];
  private int length;
  private int steps;
  private long terms;

  SmallSteps(KernelFunction kernel, Stream stream) {
    this.kernel = kernel;
    this.stream = stream;
  }

  static KernelFunction kernel(Context context) {
    return context.function("steps", Context.MIN_COMPUTE_CAPABILITY, "small_steps", 0);
  }

  /** Whether a product is small enough, its inputs included. */
  static boolean takes(Product shape) {
    long outputs = shape.size(OUT);
    return outputs <= MAX_ENTRIES
        && Math.ceilDiv(outputs, THREADS) * shape.depth() <= MAX_TERMS_PER_THREAD;
  }

  void write(long at, double[] values, int count) {
    add(Kind.WRITE, at, count, 1, values, count);
  }

  void map(Kind kind, long table, long count, double first, double second) {
    add(kind, table, count, 1, new double[] {first, second}, 2);
  }

  /** Takes a shape that has been joined. */
  void product(Product shape, Domain domain, long left, long right, long out) {
    long[] sizes = shape.sizes();
    long[] lefts = shape.strides(LEFT);
    long[] rights = shape.strides(RIGHT);
    int kept = 0;
    for (int axis = 0; axis < sizes.length; axis++) {
      kept += shape.has(OUT, axis) ? 1 : 0;
    }
    double[] header = {left, right, shape.depth(), kept, sizes.length - kept};
    double[] operands = Arrays.copyOf(header, header.length + 3 * sizes.length);
    for (int axis = sizes.length - 1, nextKept = 0, nextSummed = kept; axis >= 0; axis--) {
      int at = header.length + 3 * (shape.has(OUT, axis) ? nextKept++ : nextSummed++);
      operands[at] = (double) sizes[axis];
      operands[at + 1] = (double) lefts[axis];
      operands[at + 2] = (double) rights[axis];
    }
    Kind kind = domain == Domain.LOG ? Kind.LOG_PRODUCT : Kind.LINEAR_PRODUCT;
    add(kind, out, shape.size(OUT), shape.depth(), operands, operands.length);
  }

  private void add(Kind kind, long out, long count, long depth, double[] operands, int words) {
    if (steps == MAX_STEPS || length + HEADER + words > Stream.SCRATCH) {
      launch();
    }
    if (length + HEADER + words > list.length) {
      list = Arrays.copyOf(list, 2 * (length + HEADER + words));
    }
    list[length++] = kind.code;
    list[length++] = words;
    list[length++] = (double) out;
    list[length++] = (double) count;
    System.arraycopy(operands, 0, list, length, words);
    length += words;
    steps++;
    terms += Math.ceilDiv(count, THREADS) * THREADS * depth;
  }

  /** Queues the steps that are listed, if there are any. This overwrites the scratch. */
  void launch() {
    if (steps == 0) {
      return;
    }
    int words = length;
    stream.arguments().integers(stream.scratch(), steps);
    BlockCost cost =
        new BlockCost((double) terms * LaunchBudget.TRANSCENDENTAL, 3.0 * terms * Double.BYTES);
    length = 0;
    steps = 0;
    terms = 0;
    stream.write(stream.scratch(), list, words);
    stream.launch(kernel, 1, 1, THREADS, cost);
  }
}
