package dev.jointly.internal.engine.batch;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.batch.BatchProgram.Step;
import dev.jointly.internal.engine.batch.BatchProgram.Table;
import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.schedule.RoundingError;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.List;

/**
 * The forward and backward passes of one chunk at a time, on one thread.
 *
 * <p>Each table has bounds on its non-zero entries, common to the chunk, which show before a
 * product runs that it cannot leave the normal doubles. A table that drifts from 1 is rescaled by a
 * power of two for each member, which is exact. The root's adjoint is 1/Z, so that Σ adjoint ·
 * table = 1 at every table, and a leaf's marginals are adjoint · leaf. If the bounds fail even when
 * measured, the chunk starts again on logs.
 */
final class ForwardBackward {
  private static final double LN2 = 0.6931471805599453;

  /** No entry, product or sum passes 2 to this power, or its reciprocal. */
  private static final double MAX_EXPONENT = 1000;

  /** A table is rescaled past this exponent, which leaves room for its adjoint and a sibling. */
  private static final double DRIFT = 300;

  /** Logs up to this size are exponentiated as they are, since a shift would round them. */
  private static final double UNSHIFTED = 64;

  private static final double LEAST_LOG = -708;
  private static final int[] UNSCALED = {};

  /** A table in the workspace, with bounds on the base-2 logs of its non-zero entries. */
  private static final class Bounded {
    final long start;
    final int size;
    final int width;
    double low;
    double high;

    Bounded(long start, int size, int width) {
      this.start = start;
      this.size = size;
      this.width = width;
    }

    int count() {
      return size * width;
    }

    void bound(double least, double greatest) {
      low = greatest == 0 ? 0 : Math.getExponent(least);
      high = greatest == 0 ? 0 : Math.getExponent(greatest) + 1;
    }
  }

  private final BatchProgram program;
  private final BatchProgram.Shapes shapes;
  private final Workspace workspace;
  private final LeafBuffers leaves;
  private final int width;
  private final Bounded[] values;
  private final Bounded[] adjoints;

  /** By table, the power of two that each member's entries were multiplied by. */
  private final int[][] exponents;

  private final double[] logZ;
  private double[] copy = {};
  private Domain domain = Domain.LINEAR;
  private CompensatedSum shift = CompensatedSum.ZERO;

  ForwardBackward(
      BatchProgram program, BatchProgram.Shapes shapes, Workspace workspace, double[] shared) {
    this.program = program;
    this.shapes = shapes;
    this.workspace = workspace;
    width = shapes.width;
    leaves = new LeafBuffers(program, width, shared);
    values = new Bounded[program.tables.size()];
    adjoints = new Bounded[values.length];
    for (Table table : program.tables) {
      int id = table.id();
      values[id] =
          new Bounded(program.starts[id] * width, table.size(), table.batched() ? width : 1);
      adjoints[id] = new Bounded(program.adjointStarts[id] * width, table.size(), width);
    }
    exponents = new int[values.length][];
    logZ = new double[width];
  }

  /** Sums the chunk that starts at a member. */
  void run(Members members, int first) {
    for (Domain next : List.of(Domain.LINEAR, Domain.LOG)) {
      domain = next;
      leaves.gather(members, first);
      if (forward() && (!program.goesBack() || backward())) {
        return;
      }
    }
  }

  /** Hands over the results of the latest run. */
  void deliver(Members members, int first) {
    leaves.scatter(members, first, logZ);
  }

  private boolean forward() {
    shift = CompensatedSum.ZERO;
    Arrays.fill(exponents, UNSCALED);
    long[] scales = new long[width];
    for (Step step : program.steps) {
      int id = step.out().id();
      Bounded out = values[id];
      if (!load(step.left())
          || !load(step.right())
          || !multiply(
              shapes.forward[id], values[step.left().id()], values[step.right().id()], out)) {
        return false;
      }
      if (domain == Domain.LINEAR && Math.max(-out.low, out.high) > DRIFT) {
        exponents[id] = new int[out.width];
        rescale(out, exponents[id], true);
        for (int m = 0; m < width; m++) {
          scales[m] += exponents[id][m % out.width];
        }
      }
    }
    finish(scales);
    return true;
  }

  private boolean load(Table table) {
    if (!table.leaf()) {
      return true;
    }
    Bounded leaf = values[table.id()];
    workspace.write(leaf.start, leaves.of(table), leaf.count());
    if (domain == Domain.LOG) {
      return true;
    }
    Extent logs = workspace.extent(leaf.start, leaf.count(), Domain.LOG);
    boolean zero = logs.greatest() == Double.NEGATIVE_INFINITY;
    double least = zero ? 0 : logs.least();
    double greatest = zero ? 0 : logs.greatest();
    double centre = Math.max(-least, greatest) <= UNSHIFTED ? 0 : least / 2 + greatest / 2;
    leaf.low = (least - centre) / LN2;
    leaf.high = (greatest - centre) / LN2;
    if (!inRange(leaf.low, leaf.high)) {
      return false;
    }
    workspace.exp(leaf.start, leaf.count(), centre, LEAST_LOG);
    shift = shift.plus(centre);
    return true;
  }

  /** Reads log Z from the root, and seeds the root's adjoint with 1/Z, or with 0 where Z is. */
  private void finish(long[] scales) {
    Bounded root = values[program.root().id()];
    double[] sums = new double[width];
    workspace.read(root.start, sums, width);
    for (int m = 0; m < width; m++) {
      boolean linear = domain == Domain.LINEAR;
      logZ[m] =
          linear
              ? shift.plus(StrictMath.log(sums[m])).plus((double) -scales[m] * LN2).value()
              : sums[m];
      if (!(logZ[m] < Double.POSITIVE_INFINITY)) {
        throw new BadInputException(
            "the model's log weights add up to more than a double can hold");
      }
      if (!linear && program.goesBack()) {
        RoundingError.requireProbabilities(logZ[m]);
      }
      sums[m] = sums[m] == domain.zero() ? sums[m] : linear ? 1 / sums[m] : -sums[m];
    }
    if (program.goesBack()) {
      Bounded seed = adjoints[program.root().id()];
      workspace.write(seed.start, sums, width);
      seed.low = -root.high;
      seed.high = -root.low;
    }
  }

  private boolean backward() {
    for (Step step : program.steps.reversed()) {
      int id = step.out().id();
      if (step.out().differentiated()
          && !((exponents[id].length == 0 || rescale(adjoints[id], exponents[id], false))
              && pullBack(adjoints[id], step.left(), step.right())
              && pullBack(adjoints[id], step.right(), step.left()))) {
        return false;
      }
    }
    return true;
  }

  /** The adjoint of one input of a product is the output's adjoint times the other input. */
  private boolean pullBack(Bounded outAdjoint, Table input, Table other) {
    if (!input.differentiated()) {
      return true;
    }
    int id = input.id();
    if (!multiply(shapes.backward[id], outAdjoint, values[other.id()], adjoints[id])) {
      return false;
    }
    if (input.leaf()) {
      Bounded marginals = new Bounded(program.marginalStart * width, input.size(), width);
      if (!multiply(shapes.marginal[id], adjoints[id], values[id], marginals)) {
        return false;
      }
      if (domain == Domain.LOG) {
        workspace.exp(marginals.start, marginals.count(), 0, LEAST_LOG);
      }
      workspace.read(marginals.start, leaves.of(input), marginals.count());
    }
    return true;
  }

  /** Returns false, having multiplied nothing, if the product could leave the range. */
  private boolean multiply(Product shape, Bounded left, Bounded right, Bounded out) {
    if (domain == Domain.LINEAR && !bound(shape, left, right, out)) {
      measure(left);
      measure(right);
      if (!bound(shape, left, right, out)) {
        return false;
      }
    }
    workspace.product(shape, domain, left.start, right.start, out.start);
    return true;
  }

  private static boolean bound(Product shape, Bounded left, Bounded right, Bounded out) {
    out.low = left.low + right.low;
    out.high = left.high + right.high + (Long.SIZE - Long.numberOfLeadingZeros(shape.depth() - 1));
    return inRange(out.low, out.high);
  }

  private static boolean inRange(double low, double high) {
    return low >= -MAX_EXPONENT && high <= MAX_EXPONENT;
  }

  private void measure(Bounded table) {
    Extent extent = workspace.extent(table.start, table.count(), Domain.LINEAR);
    table.bound(extent.least(), extent.greatest());
  }

  /**
   * Multiplies each member's entries by a power of two. This is rare, so the host does it.
   *
   * @param powers one for each member, or one for all
   * @param centring whether to choose the powers, so that each member's entries straddle 1
   * @return whether the table is still in range, as it always is after centring
   */
  private boolean rescale(Bounded table, int[] powers, boolean centring) {
    int count = table.count();
    copy = copy.length < count ? new double[count] : copy;
    workspace.read(table.start, copy, count);
    table.low = 0;
    table.high = 0;
    for (int m = 0; m < powers.length; m++) {
      int least = Double.MAX_EXPONENT;
      int greatest = Double.MIN_EXPONENT;
      for (int i = m; i < count; i += powers.length) {
        if (copy[i] > 0) {
          least = Math.min(least, Math.getExponent(copy[i]));
          greatest = Math.max(greatest, Math.getExponent(copy[i]));
        }
      }
      if (least <= greatest) {
        powers[m] = centring ? -(least + greatest) / 2 : powers[m];
        table.low = Math.min(table.low, least + powers[m]);
        table.high = Math.max(table.high, greatest + 1 + powers[m]);
        double factor = Math.scalb(1.0, powers[m]);
        for (int i = m; i < count; i += powers.length) {
          copy[i] *= factor;
        }
      }
    }
    workspace.write(table.start, copy, count);
    return inRange(table.low, table.high);
  }
}
