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

  private static final int LONGEST_SIDE = 64;
  private static final int DEEPEST = 512;

  /** So many vectors stay in the first-level cache, beside a tile's columns. */
  private static final int USUAL_PANEL = 16384 / BYTES;

  /** Fewer vectors of products in a layer do not repay the panels. */
  private static final int MIN_PRODUCTS = 128;

  private final List<Loop> outer = new ArrayList<>();

  private final int depth;
  private final long[] rows;
  private final long[] columns;

  /** The offsets of the loops that both inputs have, or neither. */
  private final long[] layers;

  private final ProductLanes lanes;
  private final Panel left;
  private final Panel right;

  private final @Nullable Drain drain;

  static boolean suit(ProductLanes lanes) {
    long depth = Loop.count(lanes.summed);
    if (depth < 2 || depth > DEEPEST) {
      return false;
    }
    long lefts = Loop.count(own(lanes.kept, Loop.LEFT));
    long rights = Loop.count(own(lanes.kept, Loop.RIGHT));
    return Math.min(lefts, rights) >= COLUMNS
        && Math.max(lefts, rights) >= 2 * ROWS
        && lefts * rights * depth >= MIN_PRODUCTS;
  }

  /** Whether the inputs should change places, since the rows want the longer side. */
  static boolean wantSwap(ProductLanes lanes) {
    return Loop.count(own(lanes.kept, Loop.RIGHT)) > Loop.count(own(lanes.kept, Loop.LEFT));
  }

  /** The input that alone has a loop, or else the output. */
  private static int owner(Loop loop) {
    boolean left = loop.moves(Loop.LEFT);
    return left == loop.moves(Loop.RIGHT) ? Loop.OUT : left ? Loop.LEFT : Loop.RIGHT;
  }

  private static List<Loop> own(List<Loop> loops, int table) {
    List<Loop> own = new ArrayList<>(loops);
    own.removeIf(loop -> owner(loop) != table);
    return own;
  }

  ProductTiles(ProductLanes lanes) {
    this.lanes = lanes;
    long[] terms = lanes.overlappingFirst(Loop.offsets(lanes.summed, 1));
    depth = terms.length / 3;
    long[] room = room();
    List<Loop> inner = new ArrayList<>();
    List<Loop> slower = new ArrayList<>();
    for (Loop loop : lanes.kept) {
      // The rows change first, so that a panel of columns serves many blocks.
      int owner = owner(loop);
      room[owner] = loop.divide(room[owner], inner, owner == Loop.LEFT ? outer : slower);
    }
    outer.addAll(slower);
    drain = Drain.of(lanes, inner, true);
    layers = Loop.offsets(own(inner, Loop.OUT), 1);
    rows = Loop.offsets(own(inner, Loop.LEFT), ROWS);
    columns = Loop.offsets(own(inner, Loop.RIGHT), COLUMNS);
    left = panel(lanes.left, terms, rows, ROWS, Loop.LEFT);
    right = panel(lanes.right, terms, columns, COLUMNS, Loop.RIGHT);
  }

  /** By owner, how many steps of the loops a block takes. */
  private long[] room() {
    long most = Panel.MAX_VECTORS / depth;
    long layered = 1;
    for (Loop loop : lanes.kept) {
      if (owner(loop) == Loop.OUT) {
        layered *= Math.min(loop.count(), Math.ceilDiv(RUN, loop.shortestStep()));
      }
    }
    layered = Math.min(layered, Math.min(most / (2 * ROWS), MAX_LAYERS));
    long side = Math.min(most / layered, LONGEST_SIDE) / ROWS * ROWS;
    long[] room = new long[3];
    room[Loop.OUT] = layered;
    room[Loop.LEFT] = Math.min(side, Math.max(USUAL_PANEL / depth / layered / ROWS, 8) * ROWS);
    long outputs = lanes.width == Lanes.COUNT ? 4 * Drain.MAX_VECTORS : Drain.MAX_VECTORS;
    room[Loop.RIGHT] = Math.min(side, outputs / layered / room[Loop.LEFT]);
    return room;
  }

  /**
   * A panel runs by layer, then by tile, then by term, and then across the tile. It is filled term
   * by term, which is nearly the table's own order.
   */
  private Panel panel(int[] pattern, long[] terms, long[] side, int across, int input) {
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
    return new Panel(pattern, sources, targets, starts, (long) across * BYTES);
  }

  @Override
  public List<Loop> outer() {
    return outer;
  }

  @Override
  public long effort() {
    return (long) layers.length * rows.length * columns.length / 27 * depth;
  }

  @Override
  public Panel left() {
    return left;
  }

  @Override
  public @Nullable Drain drain() {
    return drain;
  }

  @Override
  public Panel right() {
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
    int steps = Math.min(depth, DEEPEST);
    MemorySegment b = memory.asSlice(columnPanel, (long) DEEPEST * COLUMNS * BYTES, 1);
    for (int row = 2; row < rows.length; row += 3 * ROWS) {
      MemorySegment a = memory.asSlice(rowPanel, (long) DEEPEST * ROWS * BYTES, 1);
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
