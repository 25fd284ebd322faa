package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.ScaledLayout;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.ScaledOperands;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoublePredicate;

/**
 * Sums the slices of a three-group product whose cross tables are built once. Split into even and
 * odd parts, with ⊕ for addition mod 2, a slice's sum is Σ T_pqr, where
 *
 * <pre>T_pqr = Σ K^p_AB · K^q_BC · K^r_AC · w_A^(p⊕r) · w_B^(p⊕q) · w_C^(q⊕r)</pre>
 *
 * and the two values of r share one matrix product of half-size tables. No odd part is larger than
 * its even part, so the sizes of all terms add up to at most 8·T_000. That over Z is the condition
 * number, which multiplies the rounding error.
 */
final class ScaledProduct {
  /** So many rows are added plainly, and their sums with compensation. */
  private static final int RUN = 16;

  /** The roundings of a term that do not come from the long sums. */
  private static final int OTHER_ROUNDINGS = 24 + RUN;

  private final ScaledLayout layout;
  private final Workspace workspace;
  private final long base;
  private final CrossTables tables;
  private final GroupWeights[] groups = new GroupWeights[3];
  private final SliceAccumulator accumulator;
  private final PairMarginals marginals;

  /** Whether only the sum over all slices is wanted, so that a light slice may have few digits. */
  private final boolean totalOnly;

  /** The scales on their way to the workspace, and the sums on their way back. */
  private final double[] vectors;

  private boolean built;

  /**
   * A sum of terms with signs.
   *
   * @param size a bound on the sum of their sizes
   * @param condition the greatest such ratio of any marginal that was found on the way
   */
  record Sum(double value, double size, double condition) {}

  ScaledProduct(
      Job job,
      ScaledLayout layout,
      Workspace workspace,
      long base,
      LeafTables leaves,
      SliceAccumulator accumulator) {
    this.layout = layout;
    this.workspace = workspace;
    this.base = base;
    this.accumulator = accumulator;
    totalOnly = layout.rotations() == 0 && job.goal().kept().isEmpty();
    vectors = new double[8 * layout.vector()];
    tables = new CrossTables(job.graph(), layout);
    for (int g = 0; g < groups.length; g++) {
      groups[g] =
          new GroupWeights(layout.group(g), job.graph().levels(), leaves, tables.mainEffects);
    }
    marginals = new PairMarginals(job, layout, groups, leaves, accumulator);
  }

  /**
   * Writes the current slice's sum into a table of one entry, and adds its marginals. Returns false
   * if the values do not allow this method.
   *
   * @param negligible whether a mass with this log is below some lower bound on the whole sum
   */
  boolean sum(ScaledTable out, DoublePredicate negligible) {
    if (!tables.suitLayout()) {
      return false;
    }
    if (!built) {
      tables.build(workspace, base);
      built = true;
    }
    // No product of three weights and three entries, and no sum of them, leaves the range.
    double span = (ScaledTable.LIMIT - 40 - tables.reach) / 3;
    CompensatedSum scale = tables.logScale;
    boolean dropped = false;
    double rounding = tables.rounding;
    for (GroupWeights group : groups) {
      group.update(span, layout.parities());
      scale = scale.plus(group.logScale);
      dropped |= group.dropped;
      rounding += group.rounding;
    }
    if (dropped && !totalOnly) {
      return false;
    }
    double unit = unitError();
    double maxCondition =
        layout.parities() == 2 ? ScaledLayout.MAX_ERROR / unit : Double.POSITIVE_INFINITY;
    Sum sum = layout.rotations() == 0 ? total() : marginals.add(workspace, base, maxCondition);
    // A slice that has cancelled to nothing stands at its error, which then covers either sign.
    double value = Math.max(sum.value(), unit * sum.size());
    double condition = Math.max(value == 0 ? 0 : sum.size() / value, sum.condition());
    if (condition > maxCondition) {
      double needed = scale.value() + StrictMath.log(sum.size() / maxCondition);
      if (!totalOnly || !negligible.test(needed)) {
        return false;
      }
    }
    if (dropped) {
      double states = 8.0 * (double) layout.product(0).terms();
      accumulator.boundLoss(scale.value() + tables.reach + span + StrictMath.log(states));
    }
    accumulator.addRounding(rounding + unit * condition);
    // Near 1, the entry's log has all its digits.
    int exponent = value == 0 ? 0 : Math.getExponent(value);
    workspace.write(out.start, new double[] {Math.scalb(value, -exponent)}, 1);
    out.written(Domain.LINEAR, ScaledTable.doubled(scale, exponent), 0, 1);
    return true;
  }

  /** The relative error of a sum in which nothing cancels. */
  private double unitError() {
    double roundings = 0;
    for (int r = 0; r < Math.max(layout.rotations(), 1); r++) {
      Contraction shape = layout.product(r);
      double rows = layout.rotations() == 0 ? 0 : (double) layout.parities() * shape.rows();
      roundings = Math.max(roundings, rows + shape.depth() + shape.columns());
    }
    return (roundings + OTHER_ROUNDINGS) * 0x1p-53;
  }

  /** One write, a kernel call for each p and q, and one read. */
  private Sum total() {
    int parities = layout.parities();
    int apart = layout.vector();
    long scales = base + layout.scratch();
    long sums = scales + 4L * apart;
    for (int parity = 0; parity < parities; parity++) {
      groups[1].fold(parities, parity, vectors, parity * apart);
      groups[2].fold(parities, parity, vectors, (2 + parity) * apart);
    }
    workspace.write(scales, vectors, 4 * apart);
    Contraction shape = layout.product(0);
    for (int pq = 0; pq < parities * parities; pq++) {
      int p = pq >> 1;
      int q = pq & 1;
      List<ScaledOperands.Layer> layers = new ArrayList<>();
      for (int r = 0; r < parities; r++) {
        layers.add(
            new ScaledOperands.Layer(
                base + layout.table(0, 2, r),
                scales + (2L + (q ^ r)) * apart,
                sums + (2L * pq + r) * apart));
      }
      workspace.contract(
          shape,
          new ScaledOperands(
              base + layout.table(0, 1, p),
              scales + (long) (p ^ q) * apart,
              base + layout.table(1, 2, q),
              layers,
              sums + 8L * apart));
    }
    int terms = parities * parities * parities;
    workspace.read(sums, vectors, terms * apart);
    double[] rows = new double[shape.rows()];
    CompensatedSum total = CompensatedSum.ZERO;
    double size = 0;
    for (int pqr = 0; pqr < terms; pqr++) {
      groups[0].fold(parities, (pqr >> 2 ^ pqr) & 1, rows, 0);
      for (int from = 0; from < rows.length; from += RUN) {
        double run = 0;
        for (int a = from; a < Math.min(from + RUN, rows.length); a++) {
          run += rows[a] * vectors[pqr * apart + a];
        }
        total = total.plus(run);
      }
      size = pqr == 0 ? terms * total.value() : size;
    }
    return new Sum(total.value(), size, 0);
  }
}
