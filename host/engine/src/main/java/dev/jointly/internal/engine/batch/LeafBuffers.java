package dev.jointly.internal.engine.batch;

import static dev.jointly.internal.engine.batch.BatchProgram.LANES;

import dev.jointly.internal.engine.batch.BatchProgram.Table;
import java.util.Arrays;

/**
 * A chunk's leaves on the Java heap, with the members as the fastest axis: first their log values,
 * and then their marginals. Members are transposed eight at a time, so that each row is read from
 * front to back and each cache line of a leaf is visited once.
 */
final class LeafBuffers {
  private final BatchProgram program;
  private final int width;
  private final double[] shared;
  private final Table[] batched;
  private final Table[] differentiated;
  private final double[][] buffers;
  private final double[][] ownRows;
  private final double[][] marginalRows;
  private final double[][] rows = new double[LANES][];

  LeafBuffers(BatchProgram program, int width, double[] shared) {
    this.program = program;
    this.width = width;
    this.shared = shared;
    Table[] leaves = program.tables.stream().filter(Table::leaf).toArray(Table[]::new);
    batched = Arrays.stream(leaves).filter(Table::batched).toArray(Table[]::new);
    differentiated = Arrays.stream(leaves).filter(Table::differentiated).toArray(Table[]::new);
    buffers = new double[program.tables.size()][];
    for (Table leaf : leaves) {
      buffers[leaf.id()] =
          new double[leaf.size() * (leaf.batched() || leaf.differentiated() ? width : 1)];
    }
    ownRows = new double[LANES][program.entries - program.firstOwn];
    marginalRows =
        program.firstWanted == program.firstOwn
            ? ownRows
            : new double[LANES][program.entries - program.firstWanted];
  }

  double[] of(Table leaf) {
    return buffers[leaf.id()];
  }

  /** Fills the leaves with the log values of a chunk. Lanes past the last member repeat it. */
  void gather(Members members, int first) {
    for (Table leaf : program.tables) {
      if (leaf.leaf() && !leaf.batched()) {
        Arrays.fill(of(leaf), 0, leaf.size(), 0);
        for (int[] entries : leaf.entries()) {
          addShared(entries, of(leaf), 0, 1, 1);
        }
      }
    }
    for (int lane = 0; lane < width; lane += LANES) {
      for (int r = 0; r < LANES; r++) {
        rows[r] = members.logValues(Math.min(first + lane + r, members.count() - 1), ownRows[r]);
      }
      for (Table leaf : batched) {
        gather(leaf, lane);
      }
    }
  }

  private void gather(Table leaf, int lane) {
    double[] buffer = of(leaf);
    boolean adding = false;
    for (int[] entries : leaf.entries()) {
      if (entries[0] >= program.firstOwn) {
        transposeIn(entries, 0, buffer, lane, adding);
        transposeIn(entries, 4, buffer, lane + 4, adding);
        adding = true;
      }
    }
    for (int[] entries : leaf.entries()) {
      if (entries[0] < program.firstOwn) {
        addShared(entries, buffer, lane, LANES, width);
      }
    }
  }

  private void addShared(int[] entries, double[] buffer, int from, int count, int stride) {
    for (int i = 0, at = from; i < entries.length; i++, at += stride) {
      double value = shared[entries[i]];
      for (int r = 0; r < count; r++) {
        buffer[at + r] += value;
      }
    }
  }

  /** Four rows fit in the registers. */
  private void transposeIn(int[] entries, int row, double[] buffer, int from, boolean adding) {
    double[] a = rows[row];
    double[] b = rows[row + 1];
    double[] c = rows[row + 2];
    double[] d = rows[row + 3];
    for (int i = 0, at = from; i < entries.length; i++, at += width) {
      int entry = entries[i] - program.firstOwn;
      buffer[at] = adding ? buffer[at] + a[entry] : a[entry];
      buffer[at + 1] = adding ? buffer[at + 1] + b[entry] : b[entry];
      buffer[at + 2] = adding ? buffer[at + 2] + c[entry] : c[entry];
      buffer[at + 3] = adding ? buffer[at + 3] + d[entry] : d[entry];
    }
  }

  /** Hands each member of a chunk its log Z, and the marginals that the leaves hold. */
  void scatter(Members members, int first, double[] logZ) {
    for (int lane = 0; lane < width && first + lane < members.count(); lane += LANES) {
      int count = Math.min(LANES, members.count() - first - lane);
      for (int r = 0; r < LANES; r++) {
        rows[r] = r < count ? members.zeros(first + lane + r, marginalRows[r]) : marginalRows[r];
      }
      for (Table leaf : differentiated) {
        for (int[] entries : leaf.entries()) {
          if (entries[0] >= program.firstWanted) {
            transposeOut(entries, 0, of(leaf), lane);
            transposeOut(entries, 4, of(leaf), lane + 4);
          }
        }
      }
      for (int r = 0; r < count; r++) {
        members.accept(first + lane + r, logZ[lane + r], rows[r]);
      }
    }
  }

  private void transposeOut(int[] entries, int row, double[] buffer, int from) {
    double[] a = rows[row];
    double[] b = rows[row + 1];
    double[] c = rows[row + 2];
    double[] d = rows[row + 3];
    for (int i = 0, at = from; i < entries.length; i++, at += width) {
      int entry = entries[i] - program.firstWanted;
      a[entry] += buffer[at];
      b[entry] += buffer[at + 1];
      c[entry] += buffer[at + 2];
      d[entry] += buffer[at + 3];
    }
  }
}
