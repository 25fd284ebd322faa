package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.incubator.vector.DoubleVector;
import org.jspecify.annotations.Nullable;

/**
 * A block of a product in which each input has kept loops of its own, as in a matrix product. Tiles
 * of four rows by two columns stay in registers, and every entry of a tile is a vector of outputs.
 * The left input gives the rows.
 */
final class ProductTiles implements ProductBlock {
  private static final int ROWS = 4;
  private static final int COLUMNS = 2;

  /** A block takes runs of at least so many bytes from each table, where there is room. */
  private static final long RUN = 128;

  private static final int MAX_LAYERS = 16;

  private static final int MAX_SIDE = 64;
  private static final int MAX_DEPTH = 512;

  /** So many vectors stay in the first-level cache, beside a tile's columns. */
  private static final int TARGET_PANEL_VECTORS = 16384 / BYTES;

  /** Fewer vectors of products in a layer do not repay the panels. */
  private static final int MIN_PRODUCTS = 128;

  private final List<StridedLoop> outer = new ArrayList<>();

  private final int depth;
  private final long[] rows;
  private final long[] columns;

  /** The offsets of the loops that both inputs have, or neither. */
  private final long[] layers;

  private final ProductLanes lanes;
  private final PackedPanel left;
  private final PackedPanel right;

  private final @Nullable OutputScatter scatter;

  static boolean applyTo(ProductLanes lanes) {
    long depth = StridedLoop.count(lanes.summed);
    if (depth < 2 || depth > MAX_DEPTH) {
      return false;
    }
    long lefts = StridedLoop.count(own(lanes.kept, StridedLoop.LEFT));
    long rights = StridedLoop.count(own(lanes.kept, StridedLoop.RIGHT));
    return Math.min(lefts, rights) >= COLUMNS
        && Math.max(lefts, rights) >= 2 * ROWS
        && lefts * rights * depth >= MIN_PRODUCTS;
  }

  /** Whether the inputs should change places, since the rows want the longer side. */
  static boolean shouldSwap(ProductLanes lanes) {
    return StridedLoop.count(own(lanes.kept, StridedLoop.RIGHT))
        > StridedLoop.count(own(lanes.kept, StridedLoop.LEFT));
  }

  /** The input that alone has a loop, or else the output. */
  private static int owner(StridedLoop loop) {
    boolean left = loop.moves(StridedLoop.LEFT);
    return left == loop.moves(StridedLoop.RIGHT)
        ? StridedLoop.OUT
        : left ? StridedLoop.LEFT : StridedLoop.RIGHT;
  }

  private static List<StridedLoop> own(List<StridedLoop> loops, int table) {
    List<StridedLoop> own = new ArrayList<>(loops);
    own.removeIf(loop -> owner(loop) != table);
    return own;
  }

  ProductTiles(ProductLanes lanes) {
    this.lanes = lanes;
    long[] terms = lanes.overlappingFirst(StridedLoop.offsets(lanes.summed, 1));
    depth = terms.length / 3;
    long[] capacity = capacity();
    List<StridedLoop> inner = new ArrayList<>();
    List<StridedLoop> slower = new ArrayList<>();
    for (StridedLoop loop : lanes.kept) {
      // The rows change first, so that a panel of columns serves many blocks.
      int owner = owner(loop);
      capacity[owner] =
          loop.divide(capacity[owner], inner, owner == StridedLoop.LEFT ? outer : slower);
    }
    outer.addAll(slower);
    scatter = OutputScatter.of(lanes, inner, true);
    layers = StridedLoop.offsets(own(inner, StridedLoop.OUT), 1);
    rows = StridedLoop.offsets(own(inner, StridedLoop.LEFT), ROWS);
    columns = StridedLoop.offsets(own(inner, StridedLoop.RIGHT), COLUMNS);
    left = panel(lanes.left, terms, rows, ROWS, StridedLoop.LEFT);
    right = panel(lanes.right, terms, columns, COLUMNS, StridedLoop.RIGHT);
  }

  /** By owner, how many steps of the loops a block takes. */
  private long[] capacity() {
    long most = PackedPanel.MAX_VECTORS / depth;
    long layered = 1;
    for (StridedLoop loop : lanes.kept) {
      if (owner(loop) == StridedLoop.OUT) {
        layered *= Math.min(loop.count(), Math.ceilDiv(RUN, loop.shortestStep()));
      }
    }
    layered = Math.min(layered, Math.min(most / (2 * ROWS), MAX_LAYERS));
    long side = Math.min(most / layered, MAX_SIDE) / ROWS * ROWS;
    long[] capacity = new long[3];
    capacity[StridedLoop.OUT] = layered;
    capacity[StridedLoop.LEFT] =
        Math.min(side, Math.max(TARGET_PANEL_VECTORS / depth / layered / ROWS, 8) * ROWS);
    long outputs =
        lanes.width == Lanes.COUNT ? 4 * OutputScatter.MAX_VECTORS : OutputScatter.MAX_VECTORS;
    capacity[StridedLoop.RIGHT] = Math.min(side, outputs / layered / capacity[StridedLoop.LEFT]);
    return capacity;
  }

  /**
   * A panel runs by layer, then by tile, then by term, and then across the tile. It is filled term
   * by term, which is nearly the table's own order.
   */
  private PackedPanel panel(int[] pattern, long[] terms, long[] side, int across, int input) {
    int length = side.length / 3;
    int count = layers.length / 3 * length;
    long[] sources = new long[count];
    long[] targets = new long[count];
    for (int i = 0, filled = 0; i < length; i++) {
      for (int layer = 0; 3 * layer < layers.length; layer++, filled++) {
        sources[filled] = layers[3 * layer + input] + side[3 * i + input];
        targets[filled] = ((long) (layer * length + i - i % across) * depth + i % across) * BYTES;
      }
    }
    long[] starts = new long[depth];
    Arrays.setAll(starts, term -> terms[3 * term + input]);
    return new PackedPanel(pattern, sources, targets, starts, (long) across * BYTES);
  }

  @Override
  public List<StridedLoop> outer() {
    return outer;
  }

  @Override
  public long vectorProducts() {
    return (long) layers.length * rows.length * columns.length / 27 * depth;
  }

  @Override
  public PackedPanel left() {
    return left;
  }

  @Override
  public @Nullable OutputScatter scatter() {
    return scatter;
  }

  @Override
  public PackedPanel right() {
    return right;
  }

  @Override
  public void run(MemorySegment memory, long left, long right, long out, long scratch) {
    long rowPanel = left;
    long columnPanel = right;
    for (int layer = 2; layer < layers.length; layer += 3) {
      long at = out + layers[layer];
      for (int column = 2; column < columns.length; column += 3 * COLUMNS) {
        if (lanes.overlapping > 0) {
          countOnce(memory, columnPanel);
        }
        tiles(memory, rowPanel, columnPanel, at + columns[column], at + columns[column + 3]);
        columnPanel += (long) depth * COLUMNS * BYTES;
      }
      rowPanel += (long) depth * (rows.length / 3) * BYTES;
    }
  }

  /** Clears the lanes of the overlapping terms that other terms have too. */
  private void countOnce(MemorySegment memory, long columnPanel) {
    for (long at = 0; at < (long) lanes.overlapping * COLUMNS * BYTES; at += BYTES) {
      fromMemorySegment(SPECIES, memory, columnPanel + at, ORDER)
          .mul(DoubleVector.fromArray(SPECIES, lanes.fresh, 0))
          .intoMemorySegment(memory, columnPanel + at, ORDER);
    }
  }

  /** All the tiles of two columns, whose outputs start at {@code first} and {@code second}. */
  private void tiles(
      MemorySegment memory, long rowPanel, long columnPanel, long first, long second) {
    long[] rows = this.rows;
    // Slices of a fixed length, and a plain limit on the steps, spare the loop its bounds checks.
    int steps = Math.min(depth, MAX_DEPTH);
    MemorySegment b = memory.asSlice(columnPanel, (long) MAX_DEPTH * COLUMNS * BYTES, 1);
    for (int row = 2; row < rows.length; row += 3 * ROWS) {
      MemorySegment a = memory.asSlice(rowPanel, (long) MAX_DEPTH * ROWS * BYTES, 1);
      rowPanel += (long) steps * ROWS * BYTES;
      DoubleVector s00 = DoubleVector.zero(SPECIES);
      DoubleVector s10 = s00;
      DoubleVector s20 = s00;
      DoubleVector s30 = s00;
      DoubleVector s01 = s00;
      DoubleVector s11 = s00;
      DoubleVector s21 = s00;
      DoubleVector s31 = s00;
      for (int k = 0; k < steps; k++) {
        long column = (long) k * COLUMNS * BYTES;
        long at = (long) k * ROWS * BYTES;
        DoubleVector b0 = fromMemorySegment(SPECIES, b, column, ORDER);
        DoubleVector b1 = fromMemorySegment(SPECIES, b, column + BYTES, ORDER);
        DoubleVector x = fromMemorySegment(SPECIES, a, at, ORDER);
        s00 = x.fma(b0, s00);
        s01 = x.fma(b1, s01);
        x = fromMemorySegment(SPECIES, a, at + BYTES, ORDER);
        s10 = x.fma(b0, s10);
        s11 = x.fma(b1, s11);
        x = fromMemorySegment(SPECIES, a, at + 2L * BYTES, ORDER);
        s20 = x.fma(b0, s20);
        s21 = x.fma(b1, s21);
        x = fromMemorySegment(SPECIES, a, at + 3L * BYTES, ORDER);
        s30 = x.fma(b0, s30);
        s31 = x.fma(b1, s31);
      }
      s00.intoMemorySegment(memory, first + rows[row], ORDER);
      s10.intoMemorySegment(memory, first + rows[row + 3], ORDER);
      s20.intoMemorySegment(memory, first + rows[row + 6], ORDER);
      s30.intoMemorySegment(memory, first + rows[row + 9], ORDER);
      s01.intoMemorySegment(memory, second + rows[row], ORDER);
      s11.intoMemorySegment(memory, second + rows[row + 3], ORDER);
      s21.intoMemorySegment(memory, second + rows[row + 6], ORDER);
      s31.intoMemorySegment(memory, second + rows[row + 9], ORDER);
    }
  }
}
