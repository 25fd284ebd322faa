package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static dev.jointly.kernels.simd.Lanes.WIDE;
import static dev.jointly.kernels.simd.MicroKernel.COLUMNS;
import static dev.jointly.kernels.simd.MicroKernel.DEPTH;
import static dev.jointly.kernels.simd.MicroKernel.ROWS;
import static dev.jointly.kernels.simd.MicroKernel.ROW_BYTES;
import static dev.jointly.kernels.simd.MicroKernel.STRIP;
import static dev.jointly.kernels.simd.MicroKernel.STRIP_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.ScaledOperands;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;

/**
 * The contract kernel: packing and blocking around {@link MicroKernel}.
 *
 * <p>A thread packs a block of the right matrix, which then stays in its second-level cache, and
 * runs rows of the left matrix past it. Each strip of products is used while it is still in the
 * first-level cache. A row's sums do not depend on which rows share its thread, so the rows can be
 * cut to suit the number of threads.
 */
final class ContractKernel {
  private static final long MIN_PARALLEL_WORK = 1 << 19;
  private static final long PACKED_BYTES = DEPTH * STRIP_BYTES;

  /** Panels lie a power of two apart, so writing one row to each would fill one set of a cache. */
  private static final int PACKED_ROWS = 8;

  private static final long NONE = -1;
  private static final JitWarmup WARM_UP = new JitWarmup();

  private final StepResources resources;
  private final MemorySegment memory;
  private final Contraction shape;
  private final long left;
  private final long right;

  /** The width of every strip but the last. They are about equal, so that threads end together. */
  private final int stripColumns;

  /**
   * Where the scales of the depths are, if there are any, and a further matrix to read ahead in.
   */
  private long depthScales = NONE;

  private long fourth = NONE;

  /** Takes the products of one row, columns and block of depths, from scratch. */
  private interface Sink {
    void accept(long products, int row, int column, int columns, boolean first);
  }

  ContractKernel(StepResources resources, Contraction shape, long left, long right) {
    this.resources = resources;
    this.memory = resources.memory();
    this.shape = shape;
    this.left = left;
    this.right = right;
    int strips = Math.ceilDiv(shape.columns(), STRIP);
    stripColumns = Math.ceilDiv(shape.columns(), strips * COLUMNS) * COLUMNS;
  }

  void store(long out) {
    run(
        out,
        (products, row, column, columns, first) -> {
          long at = entry(out, row, column);
          if (first) {
            MemorySegment.copy(memory, products, memory, at, (long) columns * Double.BYTES);
          } else {
            add(products, at, columns);
          }
        });
  }

  double[] weigh(long weights) {
    double[][] strips = new double[strips()][shape.rows()];
    run(
        weights,
        (products, row, column, columns, _) ->
            strips[column / stripColumns][row] +=
                dot(products, entry(weights, row, column), columns));
    return total(strips);
  }

  /** The sums of each layer of a product with scales. */
  double[][] weigh(ScaledOperands at) {
    ScaledOperands.Layer[] layers = at.layers().toArray(new ScaledOperands.Layer[0]);
    double[][][] strips = new double[layers.length][strips()][shape.rows()];
    depthScales = at.depthScales() * Double.BYTES;
    fourth = layers.length == 1 ? NONE : layers[1].weights() * Double.BYTES;
    run(
        layers[0].weights() * Double.BYTES,
        (products, row, column, columns, _) -> {
          for (int i = 0; i < layers.length; i++) {
            long weights = entry(layers[i].weights() * Double.BYTES, row, column);
            long scales = (layers[i].columnScales() + column) * Double.BYTES;
            strips[i][column / stripColumns][row] += dot(products, weights, scales, columns);
          }
        });
    double[][] sums = new double[layers.length][];
    for (int i = 0; i < sums.length; i++) {
      sums[i] = total(strips[i]);
    }
    return sums;
  }

  private int strips() {
    return Math.ceilDiv(shape.columns(), stripColumns);
  }

  private double[] total(double[][] strips) {
    for (int strip = 1; strip < strips.length; strip++) {
      for (int row = 0; row < shape.rows(); row++) {
        strips[0][row] += strips[strip][row];
      }
    }
    return strips[0];
  }

  private long entry(long matrix, int row, int column) {
    return matrix + ((long) row * shape.columns() + column) * Double.BYTES;
  }

  private long leftEntry(int row, int k) {
    return left + (row * shape.leftRowStride() + k * shape.leftDepthStride()) * Double.BYTES;
  }

  /** The sink works on {@code third}, a matrix of the product's shape. */
  private void run(long third, Sink sink) {
    int strips = strips();
    int tiles = Math.ceilDiv(shape.rows(), ROWS);
    boolean large = shape.terms() >= MIN_PARALLEL_WORK;
    // Every band of rows packs the right matrix again, so there are only as many as even out the
    // threads' shares.
    int bands = 1;
    while (large && bands < tiles && strips * bands % resources.threads() != 0) {
      bands++;
    }
    int bandRows = Math.ceilDiv(tiles, bands) * ROWS;
    resources.run(
        (long) strips * Math.ceilDiv(shape.rows(), bandRows),
        large,
        (worker, item) -> {
          int row = (int) (item / strips) * bandRows;
          int column = (int) (item % strips) * stripColumns;
          band(
              row,
              Math.min(row + bandRows, shape.rows()),
              column,
              resources.scratch(worker),
              third,
              sink);
        });
  }

  private void band(int firstRow, int endRow, int column, long packed, long third, Sink sink) {
    int columns = Math.min(stripColumns, shape.columns() - column);
    int blockDepth = Math.ceilDiv(shape.depth(), Math.ceilDiv(shape.depth(), DEPTH));
    long strip = packed + PACKED_BYTES;
    double[] rows = new double[ROWS * DEPTH + 1];
    for (int k = 0; k < shape.depth(); k += blockDepth) {
      int depth = Math.min(blockDepth, shape.depth() - k);
      packRight(k, depth, column, columns, packed);
      for (int row = firstRow; row < endRow; row += ROWS) {
        int height = Math.min(ROWS, endRow - row);
        for (int i = 0; i < height; i++) {
          packLeft(row + i, k, depth, rows, i * DEPTH);
        }
        long soon = entry(third, row, column);
        long next = leftEntry(Math.min(row + ROWS, endRow - 1), k);
        long also = fourth == NONE ? soon : entry(fourth, row, column);
        multiply(rows, depth, columns, packed, soon, also, next, endRow - row);
        for (int i = 0; i < height; i++) {
          sink.accept(strip + i * STRIP_BYTES, row + i, column, columns, k == 0);
        }
      }
    }
  }

  /**
   * Fills a strip. Its tiles read ahead in the rows of the third matrix from {@code soon}, then
   * from {@code also}, and in the left rows from {@code next}. A wide tile takes one of each;
   * narrow ones are more, and take turns.
   */
  private void multiply(
      double[] rows,
      int depth,
      int columns,
      long packed,
      long soon,
      long also,
      long next,
      int rowsLeft) {
    long soonStep = (long) shape.columns() * Double.BYTES;
    long nextStep = shape.leftRowStride() * Double.BYTES;
    int lastSoon = Math.min(rowsLeft, ROWS) - 1;
    int lastNext = Math.clamp(rowsLeft - ROWS, 1, ROWS) - 1;
    for (int i = WIDE ? 0 : WARM_UP.take((long) depth * columns / COLUMNS); i > 0; i--) {
      MicroKernel.narrow(memory, rows, packed, 1, packed + PACKED_BYTES, soon);
    }
    long seen = 0;
    for (int tile = 0; tile * COLUMNS < columns; tile++) {
      int i = WIDE ? tile : tile / 2;
      long third =
          (i < ROWS ? soon : also) + Math.min(i < ROWS ? i : i - ROWS, lastSoon) * soonStep;
      long later = next + Math.min(i, lastNext) * nextStep;
      long panel = packed + tile * ROW_BYTES * depth;
      long out = packed + PACKED_BYTES + tile * ROW_BYTES;
      seen |=
          WIDE
              ? MicroKernel.wide(memory, rows, panel, depth, out, third, later)
              : MicroKernel.narrow(memory, rows, panel, depth, out, tile % 2 == 0 ? third : later);
    }
    rows[ROWS * DEPTH] = Double.longBitsToDouble(seen);
  }

  private void packLeft(int row, int k, int depth, double[] rows, int to) {
    long step = shape.leftDepthStride() * Double.BYTES;
    long from = leftEntry(row, k);
    if (step == Double.BYTES) {
      MemorySegment.copy(memory, JAVA_DOUBLE, from, rows, to, depth);
    } else {
      for (int i = 0; i < depth; i++) {
        rows[to + i] = memory.get(JAVA_DOUBLE, from + i * step);
      }
    }
  }

  /** Lays the block out as panels one tile wide, the last filled up with zeros. */
  private void packRight(int k, int depth, int column, int columns, long packed) {
    long down = shape.rightDepthStride() * Double.BYTES;
    long across = shape.rightColumnStride() * Double.BYTES;
    long corner = right + k * down + column * across;
    long panelBytes = depth * ROW_BYTES;
    int whole = across == Double.BYTES ? columns / COLUMNS * COLUMNS : 0;
    for (int i = 0; i < depth; i += PACKED_ROWS) {
      int count = Math.min(PACKED_ROWS, depth - i);
      for (int n = 0; n < whole; n += COLUMNS) {
        long to = packed + n / COLUMNS * panelBytes + i * ROW_BYTES;
        copyRows(corner + i * down + n * across, down, k + i, count, to);
      }
    }
    for (int n = whole; n < Math.ceilDiv(columns, COLUMNS) * COLUMNS; n++) {
      long to = packed + n / COLUMNS * panelBytes + (long) (n % COLUMNS) * Double.BYTES;
      for (int i = 0; i < depth; i++) {
        double value = n < columns ? memory.get(JAVA_DOUBLE, corner + n * across + i * down) : 0;
        memory.set(JAVA_DOUBLE, to + i * ROW_BYTES, value * depthScale(k + i));
      }
    }
  }

  private double depthScale(int k) {
    return depthScales == NONE ? 1 : memory.get(JAVA_DOUBLE, depthScales + (long) k * Double.BYTES);
  }

  private void copyRows(long from, long down, int k, int count, long to) {
    for (int i = 0; i < count; i++, from += down, to += ROW_BYTES) {
      double scale = depthScale(k + i);
      for (int at = 0; at < ROW_BYTES; at += BYTES) {
        fromMemorySegment(SPECIES, memory, from + at, ORDER)
            .mul(scale)
            .intoMemorySegment(memory, to + at, ORDER);
      }
    }
  }

  private void add(long products, long out, int count) {
    long at = 0;
    for (; at + BYTES <= (long) count * Double.BYTES; at += BYTES) {
      fromMemorySegment(SPECIES, memory, products + at, ORDER)
          .add(fromMemorySegment(SPECIES, memory, out + at, ORDER))
          .intoMemorySegment(memory, out + at, ORDER);
    }
    for (; at < (long) count * Double.BYTES; at += Double.BYTES) {
      double sum = memory.get(JAVA_DOUBLE, products + at) + memory.get(JAVA_DOUBLE, out + at);
      memory.set(JAVA_DOUBLE, out + at, sum);
    }
  }

  /**
   * The same with a scale for each entry. The lanes are added in the room after the strip. Slices
   * of a fixed length, and a plain limit on the steps, let the compiler drop the bounds checks.
   */
  private double dot(long products, long weights, long scales, int count) {
    MemorySegment x = memory.asSlice(products, STRIP_BYTES, 1);
    MemorySegment y = memory.asSlice(scales, STRIP_BYTES, 1);
    MemorySegment z = memory.asSlice(weights, STRIP_BYTES, 1);
    DoubleVector even = DoubleVector.zero(SPECIES);
    DoubleVector odd = even;
    int pairs = Math.min(count, STRIP) / (2 * COUNT);
    for (int i = 0; i < pairs; i++) {
      long at = i * (2L * BYTES);
      even =
          fromMemorySegment(SPECIES, x, at, ORDER)
              .mul(fromMemorySegment(SPECIES, y, at, ORDER))
              .fma(fromMemorySegment(SPECIES, z, at, ORDER), even);
      odd =
          fromMemorySegment(SPECIES, x, at + BYTES, ORDER)
              .mul(fromMemorySegment(SPECIES, y, at + BYTES, ORDER))
              .fma(fromMemorySegment(SPECIES, z, at + BYTES, ORDER), odd);
    }
    double sum = 0;
    for (long at = pairs * 2L * BYTES; at < (long) count * Double.BYTES; at += Double.BYTES) {
      sum += x.get(JAVA_DOUBLE, at) * y.get(JAVA_DOUBLE, at) * z.get(JAVA_DOUBLE, at);
    }
    long lanes = products + ROWS * STRIP_BYTES;
    DoubleVector.zero(SPECIES).add(even).add(odd).intoMemorySegment(memory, lanes, ORDER);
    for (int lane = 0; lane < COUNT; lane++) {
      sum += memory.get(JAVA_DOUBLE_UNALIGNED, lanes + (long) lane * Double.BYTES);
    }
    return sum;
  }

  /** The products are not needed again, so the lanes are added, in order, on top of them. */
  private double dot(long products, long weights, int count) {
    DoubleVector even = DoubleVector.zero(SPECIES);
    DoubleVector odd = even;
    int pairs = count / (2 * COUNT);
    for (int i = 0; i < pairs; i++) {
      long at = i * 2L * BYTES;
      even =
          fromMemorySegment(SPECIES, memory, products + at, ORDER)
              .fma(fromMemorySegment(SPECIES, memory, weights + at, ORDER), even);
      odd =
          fromMemorySegment(SPECIES, memory, products + at + BYTES, ORDER)
              .fma(fromMemorySegment(SPECIES, memory, weights + at + BYTES, ORDER), odd);
    }
    double sum = 0;
    for (long at = pairs * 2L * BYTES; at < (long) count * Double.BYTES; at += Double.BYTES) {
      sum += memory.get(JAVA_DOUBLE, products + at) * memory.get(JAVA_DOUBLE, weights + at);
    }
    DoubleVector.zero(SPECIES).add(even).add(odd).intoMemorySegment(memory, products, ORDER);
    for (long at = 0; at < BYTES; at += Double.BYTES) {
      sum += memory.get(JAVA_DOUBLE, products + at);
    }
    return sum;
  }
}
