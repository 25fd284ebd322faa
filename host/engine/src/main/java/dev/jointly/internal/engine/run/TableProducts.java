package dev.jointly.internal.engine.run;

import static dev.jointly.internal.engine.run.ScaledTable.LIMIT;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.kernels.Blocks;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Margins;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;

/** Products of tables, each in the domain that its range allows. */
final class TableProducts {
  /** Logs go back to being linear only with this much to spare, so as not to switch to and fro. */
  private static final double HYSTERESIS = 200;

  /**
   * Truncated entries lie between exp(FLOOR) and exp(TOP), so that a sum of 2³¹ products of two is
   * a normal double.
   */
  private static final double TOP = 335;

  private static final double FLOOR = -349;

  /**
   * A table of logs with no more entries than this is likely to be a leaf, and cheap to convert.
   */
  private static final int MAX_LEAF = 4096;

  private final Workspace workspace;

  /** The relative error of the products since {@link #takeRounding} was last called. */
  private double rounding;

  TableProducts(Workspace workspace) {
    this.workspace = workspace;
  }

  /** An upper bound on the log of a count, with no call to log. */
  private static double logBound(long count) {
    return 0.7 * (Long.SIZE - Long.numberOfLeadingZeros(count - 1));
  }

  /** Nothing is lost here: a product that might leave the range is formed in the log domain. */
  void multiply(Product shape, ScaledTable left, ScaledTable right, ScaledTable out) {
    long depth = shape.terms() / out.size;
    ensureRange(left, right, depth);
    workspace.product(shape, left.domain, left.start, right.start, out.start);
    summed(left, right, depth, out);
  }

  void margins(
      Margins shape,
      ScaledTable left,
      ScaledTable right,
      ScaledTable rowSums,
      ScaledTable columnSums) {
    ensureRange(left, right, Math.max(shape.rows(), shape.columns()));
    workspace.margins(shape, left.domain, left.start, right.start, rowSums.start, columnSums.start);
    summed(left, right, shape.columns() / shape.parts(), rowSums);
    summed(left, right, shape.rows(), columnSums);
  }

  /** Brings two tables into one domain, in which sums of this many products stay in range. */
  static void ensureRange(ScaledTable left, ScaledTable right, long depth) {
    boolean linear = left.domain == Domain.LINEAR && right.domain == Domain.LINEAR;
    if (!linear || !fits(left, right, logBound(depth))) {
      rescale(left, right, logBound(depth));
    }
  }

  private void summed(ScaledTable left, ScaledTable right, long depth, ScaledTable out) {
    out.written(
        left.domain,
        left.scale.plus(right.scale),
        left.low + right.low,
        left.high + right.high + logBound(depth));
    roundSum(depth);
    if (out.domain == Domain.LOG) {
      // Any entry may matter in the end, and the one farthest from zero has the fewest digits.
      rounding += 2 * Math.ulp(Math.max(Math.abs(out.low), Math.abs(out.high)));
    }
  }

  private void roundSum(long terms) {
    rounding += (double) (terms - 1) * 0x1p-53;
  }

  /** Returns the relative error that sums and logs may have brought, and starts again from none. */
  double takeRounding() {
    double taken = rounding;
    rounding = 0;
    return taken;
  }

  private static boolean fits(ScaledTable left, ScaledTable right, double growth) {
    return left.low + right.low >= -LIMIT && left.high + right.high + growth <= LIMIT;
  }

  private static void rescale(ScaledTable left, ScaledTable right, double growth) {
    // A fresh leaf only needs its exp taken, and then the bounds usually show that all is well.
    ScaledTable small = left.size <= right.size ? left : right;
    ScaledTable large = small == left ? right : left;
    boolean largeIsLeaf = large.domain == Domain.LOG && large.size <= MAX_LEAF;
    ScaledTable first = largeIsLeaf ? large : small;
    if ((largeIsLeaf ? small : large).domain == Domain.LINEAR && first.range() < LIMIT) {
      first.centre();
      if (fits(left, right, growth)) {
        return;
      }
    }
    double spare = large.domain == Domain.LOG ? HYSTERESIS : 4;
    if (left.range() + right.range() + 2 * growth + spare <= 2 * LIMIT) {
      left.centre();
      right.centre();
    } else {
      left.toLogs();
      right.toLogs();
    }
  }

  /**
   * Readies the three tables of a product with this many terms. Unlike {@link #multiply}, this may
   * drop entries that are tiny within their table.
   *
   * @return the log of a bound on the mass that the product may lose
   */
  double truncate(ScaledTable[] tables, double terms) {
    double reach = 0;
    for (ScaledTable table : tables) {
      reach += table.domain == Domain.LOG ? LIMIT : Math.max(table.high, -table.low);
    }
    if (reach <= TOP) {
      return Double.NEGATIVE_INFINITY;
    }
    double high = 0;
    double range = 0;
    for (ScaledTable table : tables) {
      range += table.range();
      table.place(TOP, FLOOR);
      high += table.high + table.scale.value();
    }
    // A term is dropped, or underflows, only if it is this far below the product of the three tops.
    double window = TOP - FLOOR - 2;
    return range < window ? Double.NEGATIVE_INFINITY : high - window + StrictMath.log(terms);
  }

  void contract(Contraction shape, ScaledTable left, ScaledTable right, ScaledTable out) {
    restoreRange(left);
    restoreRange(right);
    workspace.contract(shape, left.start, right.start, out.start);
    roundSum(shape.depth());
    out.written(
        Domain.LINEAR,
        left.scale.plus(right.scale),
        left.low + right.low,
        left.high + right.high + logBound(shape.depth()));
  }

  /** Products in between may have moved a truncated table, though they never widen it. */
  private static void restoreRange(ScaledTable table) {
    if (table.domain == Domain.LOG || table.low < FLOOR || table.high > TOP + 1) {
      table.place(TOP, -LIMIT);
    }
  }

  void contractWeighted(
      Blocks shape, ScaledTable left, ScaledTable right, ScaledTable weights, ScaledTable out) {
    if (left.high + right.high + weights.high > TOP) {
      weights.place(0, -LIMIT);
    }
    workspace.contract(shape, new Blocks.Starts(left.start, right.start, weights.start, out.start));
    roundSum((long) shape.block().depth() + shape.block().columns());
    CompensatedSum scale = left.scale.plus(right.scale).plus(weights.scale);
    // A sum near the subnormals is within what truncation has already written off.
    double[] sums = out.read();
    for (int row = 0; row < sums.length; row++) {
      sums[row] = sums[row] < 0x1p-1000 ? 0 : sums[row];
    }
    workspace.write(out.start, sums, sums.length);
    out.written(Domain.LINEAR, scale, -LIMIT, LIMIT);
  }
}
