package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import jdk.incubator.vector.DoubleVector;
import org.jspecify.annotations.Nullable;

/**
 * A block of a product in which each input has kept loops of its own, as in a matrix product. Tiles
 * of four rows by two columns stay in registers, and every entry of a tile is a vector of outputs.
 * The input with the more loops of its own gives the rows.
 */
final class ProductTiles implements ProductBlock {
  private static final int ROWS = 4;
  private static final int COLUMNS = 2;

  /** A block writes runs of at least so many vectors, where the output's axes allow. */
  private static final int RUN = 8;

  private static final int LONGEST_SIDE = 64;

  /** So many vectors stay in the first-level cache, beside a tile's columns. */
  private static final int USUAL_PANEL = 16384 / BYTES;

  private final List<Loop> outer = new ArrayList<>();
  private final boolean swapped;
  private final int depth;
  private final long[] rows;
  private final long[] columns;

  /** The offsets of the loops that both inputs have, or neither. */
  private final long[] layers;

  private final Panel left;
  private final Panel right;

  private final @Nullable Drain drain;

  static boolean suit(ProductLanes lanes) {
    long depth = Loop.count(lanes.summed);
    if (!lanes.folds.isEmpty() || depth < 2 || depth * 2 * ROWS > Panel.MOST_VECTORS) {
      return false;
    }
    long lefts = Loop.count(own(lanes.kept, Loop.LEFT));
    long rights = Loop.count(own(lanes.kept, Loop.RIGHT));
    return Math.min(lefts, rights) >= COLUMNS && Math.max(lefts, rights) >= 8 * ROWS;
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
    swapped = Loop.count(own(lanes.kept, Loop.RIGHT)) > Loop.count(own(lanes.kept, Loop.LEFT));
    int byRow = swapped ? Loop.RIGHT : Loop.LEFT;
    int byColumn = swapped ? Loop.LEFT : Loop.RIGHT;
    long[] terms = Loop.offsets(lanes.summed, 1);
    depth = terms.length / 3;
    long[] room = room(lanes, byRow, byColumn);
    List<Loop> inner = new ArrayList<>();
    List<Loop> slower = new ArrayList<>();
    for (Loop loop : lanes.kept) {
      // The rows change first, so that a panel of columns serves many blocks.
      int owner = owner(loop);
      room[owner] = loop.divide(room[owner], inner, owner == byRow ? outer : slower);
    }
    outer.addAll(slower);
    drain = Drain.of(lanes, inner);
    layers = Loop.offsets(own(inner, Loop.OUT), 1);
    rows = Loop.offsets(own(inner, byRow), ROWS);
    columns = Loop.offsets(own(inner, byColumn), COLUMNS);
    long[] rowSources = sources(terms, rows, ROWS, byRow);
    long[] columnSources = sources(terms, columns, COLUMNS, byColumn);
    left = new Panel(lanes.left, swapped ? columnSources : rowSources);
    right = new Panel(lanes.right, swapped ? rowSources : columnSources);
  }

  /** By owner, how many steps of the loops a block takes. */
  private long[] room(ProductLanes lanes, int byRow, int byColumn) {
    long most = Panel.MOST_VECTORS / depth;
    long layered = 1;
    long run = 1;
    for (Loop loop : lanes.kept) {
      layered *= owner(loop) == Loop.OUT ? Math.min(loop.count(), Math.ceilDiv(RUN, run)) : 1;
      run *= loop.count();
    }
    layered = Math.min(layered, Math.clamp(most / (4 * ROWS), 1, RUN));
    long side = Math.min(most / layered, LONGEST_SIDE) / ROWS * ROWS;
    long[] room = new long[3];
    room[Loop.OUT] = layered;
    room[byRow] = Math.min(side, Math.max(USUAL_PANEL / depth / layered / ROWS, 8) * ROWS);
    long outputs = lanes.width == Lanes.COUNT ? 4 * Drain.MOST_VECTORS : Drain.MOST_VECTORS;
    room[byColumn] = Math.min(side, outputs / layered / room[byRow]);
    return room;
  }

  /** A panel runs by layer, then by tile, then by term, and then across the tile. */
  private long[] sources(long[] terms, long[] side, int across, int input) {
    long[] sources = new long[layers.length / 3 * side.length / 3 * depth];
    int filled = 0;
    for (int layer = input; layer < layers.length; layer += 3) {
      for (int tile = input; tile < side.length; tile += 3 * across) {
        for (int term = input; term < terms.length; term += 3) {
          for (int i = 0; i < across; i++) {
            sources[filled++] = layers[layer] + terms[term] + side[tile + 3 * i];
          }
        }
      }
    }
    return sources;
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
    long rowPanel = swapped ? right : left;
    long columnPanel = swapped ? left : right;
    for (int layer = 2; layer < layers.length; layer += 3) {
      long at = out + layers[layer];
      for (int column = 2; column < columns.length; column += 3 * COLUMNS) {
        tiles(memory, rowPanel, columnPanel, at + columns[column], at + columns[column + 3]);
        columnPanel += (long) depth * COLUMNS * BYTES;
      }
      rowPanel += (long) depth * (rows.length / 3) * BYTES;
    }
  }

  /** All the tiles of two columns, whose outputs start at {@code first} and {@code second}. */
  private void tiles(
      MemorySegment memory, long rowPanel, long columnPanel, long first, long second) {
    long[] rows = this.rows;
    long end = columnPanel + (long) depth * COLUMNS * BYTES;
    for (int row = 2; row < rows.length; row += 3 * ROWS) {
      DoubleVector s00 = DoubleVector.zero(SPECIES);
      DoubleVector s10 = s00;
      DoubleVector s20 = s00;
      DoubleVector s30 = s00;
      DoubleVector s01 = s00;
      DoubleVector s11 = s00;
      DoubleVector s21 = s00;
      DoubleVector s31 = s00;
      // The step only seems to vary. A counted loop would be unrolled, and most here are short.
      for (long at = columnPanel; at < end; at += COLUMNS * (long) BYTES + (at >> 62)) {
        MemorySegment a = memory.asSlice(rowPanel, ROWS * (long) BYTES, 1);
        MemorySegment b = memory.asSlice(at, COLUMNS * (long) BYTES, 1);
        rowPanel += ROWS * (long) BYTES;
        DoubleVector b0 = fromMemorySegment(SPECIES, b, 0, ORDER);
        DoubleVector b1 = fromMemorySegment(SPECIES, b, BYTES, ORDER);
        DoubleVector x = fromMemorySegment(SPECIES, a, 0, ORDER);
        s00 = x.fma(b0, s00);
        s01 = x.fma(b1, s01);
        x = fromMemorySegment(SPECIES, a, BYTES, ORDER);
        s10 = x.fma(b0, s10);
        s11 = x.fma(b1, s11);
        x = fromMemorySegment(SPECIES, a, 2L * BYTES, ORDER);
        s20 = x.fma(b0, s20);
        s21 = x.fma(b1, s21);
        x = fromMemorySegment(SPECIES, a, 3L * BYTES, ORDER);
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
