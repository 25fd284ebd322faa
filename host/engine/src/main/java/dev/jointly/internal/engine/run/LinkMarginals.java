package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.plan.Step;
import dev.jointly.internal.engine.plan.SweepColumn;
import dev.jointly.kernels.CrossMargins;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The marginals of the links between two columns of a sweep, whose variables share no table.
 *
 * <p>A link mixes its axis by K = [1, 1; 1, r]. Its marginal is proportional to K[u, v]·C[u, v],
 * where C is the cross margin of the adjoint with the table in which every other axis is mixed. The
 * table with all axes mixed is at hand, and its cross margin is D = K·C, so C = K⁻¹·D serves all of
 * a column's links for about the cost of one sweep. That is a difference, and where it would
 * cancel, the column is swept again without the link's axis.
 */
record LinkMarginals(
    Workspace workspace, ScaledTable[] tables, SweepRunner sweeps, SliceGradient gradient) {
  /** A difference may be this much smaller than its terms, which leaves it about eleven digits. */
  private static final double MAX_CONDITION = 0x1p14;

  /** Returns false if the weights are too far apart for a sweep. */
  boolean add(Step.LinkMarginals step) {
    SweepColumn column = step.column();
    long linked = 0;
    for (int axis : step.axes()) {
      linked |= 1L << axis;
    }
    double[] cross = crossMargins(step, tables[step.after()], linked);
    if (cross == null) {
      return false;
    }
    double[] logRatios = sweeps.logOddsRatios(column);
    double[] marginal = new double[4];
    for (int link = 0; link < step.axes().length; link++) {
      int axis = step.axes()[link];
      if (!unmix(cross, 4 * axis, StrictMath.exp(logRatios[axis]), marginal)
          && !resweep(step, axis, logRatios[axis], marginal)) {
        return false;
      }
      gradient.addLink(column.outgoing()[link], column.heads()[axis], marginal);
    }
    return true;
  }

  private double @Nullable [] crossMargins(Step.LinkMarginals step, ScaledTable table, long axes) {
    ScaledTable adjoint = tables[step.adjoint()];
    TableProducts.ensureRange(adjoint, table, table.size);
    CrossMargins shape = new CrossMargins(step.column().heads().length, axes);
    return table.domain == Domain.LOG
        ? null
        : workspace.crossMargins(shape, table.start, adjoint.start, tables[step.scratch()].start);
  }

  /** Solves D = K·C for the marginal, and returns whether every entry has kept its digits. */
  private static boolean unmix(double[] cross, int at, double ratio, double[] marginal) {
    double total = cross[at] + cross[at + 3];
    for (int v = 0; v < 2; v++) {
      if (total == 0 || cross[at + 3 * v] == 0) {
        marginal[v] = 0;
        marginal[2 + v] = 0;
        continue;
      }
      double d0 = cross[at + v] / total;
      double d1 = cross[at + 2 + v] / total;
      double weight = v == 0 ? 1 : ratio;
      marginal[v] = (ratio * d0 - d1) / (ratio - 1);
      marginal[2 + v] = weight == 0 ? 0 : (d1 - d0) * (weight / (ratio - 1));
      if (!keepsDigits(ratio * d0, d1, marginal[v])
          || (weight != 0 && !keepsDigits(d1, d0, marginal[2 + v]))) {
        return false;
      }
    }
    return true;
  }

  private static boolean keepsDigits(double a, double b, double probability) {
    return Math.abs(a - b) > (a + b) / MAX_CONDITION && probability >= 0 && probability < 2;
  }

  /** Finds C itself, with no subtraction. */
  private boolean resweep(Step.LinkMarginals step, int axis, double logRatio, double[] marginal) {
    ScaledTable spare = tables[step.spare()];
    if (!sweeps.advance(step.column().without(axis), false, tables[step.before()], spare)) {
      return false;
    }
    sweeps.flush();
    double[] cross = crossMargins(step, spare, 1L << axis);
    if (cross == null) {
      return false;
    }
    double[] logs = new double[4];
    Arrays.setAll(logs, i -> StrictMath.log(cross[4 * axis + i]) + (i == 3 ? logRatio : 0));
    SliceGradient.exponentiate(logs, marginal);
    return true;
  }
}
