package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Workspace;

/**
 * A table in a workspace, with its scale and with bounds on its entries.
 *
 * <p>The weights are the stored ones times {@code exp(scale)}. The bounds let every step be checked
 * before it runs, so that nothing underflows and a stored zero is always a true zero.
 */
final class ScaledTable {
  /** Linear entries stay within exp(±LIMIT), a little inside the normal doubles. */
  static final double LIMIT = 700;

  static final double LN2 = 0.6931471805599453;
  private static final double LN2_ERROR = 2.3190468138462996e-17;

  private final Workspace workspace;
  final long start;
  final long size;
  Domain domain = Domain.LINEAR;
  CompensatedSum scale = CompensatedSum.ZERO;

  /** Bounds on the logs of the stored weights that are not zero. */
  double low;

  double high;
  private boolean tight;

  ScaledTable(Workspace workspace, long start, long size) {
    this.workspace = workspace;
    this.start = start;
    this.size = size;
  }

  /** A log plus that of a power of two, with no rounding to speak of. */
  static CompensatedSum doubled(CompensatedSum log, int times) {
    // The high part has 32 bits, so that its product is exact.
    double high = Math.scalb(Math.rint(Math.scalb(LN2, 32)), -32);
    return log.plus(times * high).plus(times * (LN2 - high + LN2_ERROR));
  }

  /** Notes what a kernel has just written. */
  void written(Domain domain, CompensatedSum scale, double low, double high) {
    this.domain = domain;
    this.scale = scale;
    this.low = low;
    this.high = high;
    tight = false;
  }

  /** Notes the extent of the entries, as they are stored. */
  void measured(Extent extent) {
    low = extent.allZero() ? 0 : logOf(extent.least());
    high = extent.allZero() ? 0 : logOf(extent.greatest());
    tight = true;
  }

  /** The log of the weight, apart from the scale, that an entry stands for. */
  double logOf(double entry) {
    return domain == Domain.LOG ? entry : StrictMath.log(entry);
  }

  /** The true distance between the logs of the largest and smallest weights other than zero. */
  double range() {
    if (!tight) {
      measured(workspace.extent(start, size, domain));
    }
    return high - low;
  }

  /** Makes the table linear, with its weights centred on 1. The range must be at most 2·LIMIT. */
  void centre() {
    place(range() / 2, -LIMIT - 1);
  }

  /**
   * Makes the table linear, with the log of its largest entry within 1 of {@code top}. Entries
   * whose logs would fall below {@code floor} become zero; a floor of −LIMIT or less promises that
   * none do.
   */
  void place(double top, double floor) {
    boolean loses = top - range() - 1 < floor && floor > -LIMIT;
    if (loses) {
      toLogs();
    }
    double shift = high - top;
    if (domain == Domain.LOG) {
      // Far from zero, the shift has lost the digits that make the top what was asked for.
      shift = Math.abs(high) > 0x1p40 ? moveLogs(high) - top : shift;
      workspace.exp(start, size, shift, Math.max(floor, -LIMIT - 1));
      scale = scale.plus(shift);
    } else {
      int halvings = (int) Math.rint(shift / LN2);
      for (int left = halvings; left != 0; left -= Math.clamp(left, -1000, 1000)) {
        workspace.affine(start, size, Math.scalb(1.0, -Math.clamp(left, -1000, 1000)), 0);
      }
      shift = halvings * LN2;
      scale = scale.plus(shift).plus(halvings * LN2_ERROR);
    }
    domain = Domain.LINEAR;
    low = loses ? floor : low - shift;
    high -= shift;
    tight = !loses;
  }

  /** Makes the table hold logs, and keeps them near zero, where they have the most digits. */
  void toLogs() {
    if (domain == Domain.LINEAR) {
      workspace.log(start, size);
      domain = Domain.LOG;
    } else if (tight && Math.abs(high) > LIMIT) {
      moveLogs(high);
    }
  }

  /** Moves an amount from the logs to the scale, and returns the new top. */
  private double moveLogs(double amount) {
    workspace.affine(start, size, 1, -amount);
    scale = scale.plus(amount);
    low -= amount;
    high -= amount;
    return high;
  }

  /** The stored entries. */
  double[] read() {
    double[] entries = new double[Math.toIntExact(size)];
    workspace.read(start, entries, entries.length);
    return entries;
  }
}
