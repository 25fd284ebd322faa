package dev.jointly.cuda;

import static dev.jointly.cuda.Tile.SIDE;
import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.kernels.Product;
import java.util.stream.IntStream;

/**
 * Lays a linear product out as a batch of matrix products, for the tile of contract.cu. The rows
 * are the kept axes that only the left table has, the columns those that only the right has, the
 * depth is the summed axes, and the other kept axes number the batch. They may lie in any order,
 * since lists give the offsets of a tile's rows, columns and steps.
 */
final class TiledProducts {
  /** The general kernel is done with a smaller product as soon as the tile would be. */
  private static final long MIN_TERMS = 1 << 18;

  /** With fewer blocks and a greater depth, the general kernel occupies more of the card. */
  private static final int FEW_BLOCKS = 16;

  private static final int SHALLOW = 256;

  /** The lists of rows and columns, for an input and for the output, come before the depth's. */
  private static final int EDGE_LISTS = 4 * SIDE;

  private final KernelFunction function;

  /**
   * The least share of the tile's arithmetic that must be useful. On an H100 the tile forms 130
   * times as many terms in a second as the general kernel.
   */
  private final double minShare;

  TiledProducts(Context context, Tile tile) {
    function = context.function("contract", tile.architecture, "product_tiled", tile.sharedBytes);
    minShare = tile == Tile.PLAIN ? 1.0 / 4 : 1.0 / 32;
  }

  /** A joined shape in tiles. */
  private static final class Tiling {
    private final Product shape;

    /** For each axis, how many of its levels lie within a tile; 1 for the depth and the batch. */
    private final long[] within;

    private final int rowCut;
    private final int columnCut;

    Tiling(Product shape) {
      this.shape = shape;
      within = IntStream.range(0, shape.sizes().length).mapToLong(_ -> 1).toArray();
      rowCut = fill(LEFT | OUT);
      columnCut = fill(RIGHT | OUT);
    }

    /** Fills an edge from the fastest axis on, and returns the axis that does not fit, or −1. */
    private int fill(int members) {
      long room = SIDE;
      for (int axis = within.length - 1; axis >= 0; axis--) {
        if (shape.members()[axis] == members) {
          within[axis] = Math.min(shape.sizes()[axis], room);
          if (within[axis] < shape.sizes()[axis]) {
            return axis;
          }
          room /= within[axis];
        }
      }
      return -1;
    }

    /** How many tiles lie along an axis. */
    long tiles(int axis) {
      return shape.has(OUT, axis) ? Math.ceilDiv(shape.sizes()[axis], within[axis]) : 1;
    }

    long blocks() {
      return IntStream.range(0, within.length).mapToLong(this::tiles).reduce(1, (a, b) -> a * b);
    }

    /** For each axis, how many of its levels lie along one edge of a tile. */
    long[] edge(int members) {
      return IntStream.range(0, within.length)
          .mapToLong(axis -> shape.members()[axis] == members ? within[axis] : 1)
          .toArray();
    }

    long[] depth() {
      return IntStream.range(0, within.length)
          .mapToLong(axis -> shape.has(OUT, axis) ? 1 : shape.sizes()[axis])
          .toArray();
    }

    /** Writes the kernel's two edges, and the axes that number the blocks, fastest first. */
    void describe(Arguments arguments) {
      describeEdge(arguments, LEFT | OUT, rowCut);
      describeEdge(arguments, RIGHT | OUT, columnCut);
      arguments.integers(blockAxesAfter(-1));
      long[][] strides = {shape.strides(LEFT), shape.strides(RIGHT), shape.strides(OUT)};
      for (int axis = within.length - 1; axis >= 0; axis--) {
        if (tiles(axis) > 1) {
          arguments.integers(tiles(axis));
          for (long[] table : strides) {
            arguments.integers(table[axis] * within[axis]);
          }
        }
      }
    }

    private void describeEdge(Arguments arguments, int members, int cut) {
      long width = states(edge(members));
      if (cut < 0) {
        arguments.integers(-1, width, width);
      } else {
        long last = shape.sizes()[cut] - (tiles(cut) - 1) * within[cut];
        arguments.integers(blockAxesAfter(cut), width, width / within[cut] * last);
      }
    }

    private long blockAxesAfter(int axis) {
      return IntStream.range(axis + 1, within.length).filter(later -> tiles(later) > 1).count();
    }
  }

  /** Whether the tile suits a joined shape, which depends on nothing else but the kind of card. */
  boolean takes(Product shape) {
    if (shape.terms() < MIN_TERMS) {
      return false;
    }
    long blocks = new Tiling(shape).blocks();
    double padded = blocks * Contractions.cost(shape.depth()).operations();
    return (double) shape.terms() >= minShare * padded
        && (blocks >= FEW_BLOCKS || shape.depth() <= SHALLOW)
        && blocks <= Integer.MAX_VALUE;
  }

  void multiply(Stream stream, Product shape, long left, long right, long out) {
    Tiling tiling = new Tiling(shape);
    long depth = shape.depth();
    double[] lists = new double[EDGE_LISTS + 2 * (int) Math.min(depth, Contractions.MAX_STEPS)];
    long[] rows = tiling.edge(LEFT | OUT);
    long[] columns = tiling.edge(RIGHT | OUT);
    list(rows, shape.strides(LEFT), 0, states(rows), lists, 0);
    list(rows, shape.strides(OUT), 0, states(rows), lists, SIDE);
    list(columns, shape.strides(RIGHT), 0, states(columns), lists, 2 * SIDE);
    list(columns, shape.strides(OUT), 0, states(columns), lists, 3 * SIDE);
    for (long first = 0; first < depth; first += Contractions.MAX_STEPS) {
      int steps = (int) Math.min(Contractions.MAX_STEPS, depth - first);
      list(tiling.depth(), shape.strides(LEFT), first, steps, lists, EDGE_LISTS);
      list(tiling.depth(), shape.strides(RIGHT), first, steps, lists, EDGE_LISTS + steps);
      stream.write(stream.scratch(), lists, EDGE_LISTS + 2 * steps);
      tiling.describe(
          stream
              .arguments()
              .integers(left, right, out, stream.scratch(), steps, first > 0 ? 1 : 0));
      stream.launch(
          function, tiling.blocks(), 1, Stream.THREADS, Contractions.cost(steps).scattered());
    }
  }

  private static long states(long[] sizes) {
    long states = 1;
    for (long size : sizes) {
      states *= size;
    }
    return states;
  }

  /** Lists a table's offsets at {@code count} states of some axes, from the state {@code first}. */
  private static void list(
      long[] sizes, long[] strides, long first, long count, double[] into, int at) {
    for (int i = 0; i < count; i++) {
      long offset = 0;
      long rest = first + i;
      for (int axis = sizes.length - 1; rest != 0; rest /= sizes[axis--]) {
        offset += rest % sizes[axis] * strides[axis];
      }
      into[at + i] = (double) offset;
    }
  }
}
