package dev.jointly.internal.engine.run;

import static dev.jointly.internal.engine.run.ScaledTable.LIMIT;

import dev.jointly.internal.engine.plan.SiteUpdates;
import dev.jointly.internal.engine.plan.SiteUpdates.Site;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.List;

/** Turns sites into calls of the transfer kernel, if the table's range allows it. */
final class TransferRunner {
  /** Enough sites in one call to share trips through memory, and few enough to cancel between. */
  private static final int MAX_WAITING = 128;

  private static final double MAX_WAITING_ENTRIES = 0x1p33;

  private final LeafTables leaves;
  private final Workspace workspace;

  /** Updates that follow one another on one table, its shape, and where they read and leave it. */
  private final List<Transfer.Update> waiting = new ArrayList<>();

  private int[] levels = {};
  private long waitingFrom;
  private long waitingTo;

  TransferRunner(LeafTables leaves, Workspace workspace) {
    this.leaves = leaves;
    this.workspace = workspace;
  }

  /** Runs the updates that are waiting. Nothing else may use the workspace until this is called. */
  void flush() {
    if (!waiting.isEmpty()) {
      workspace.transfer(new Transfer(levels, List.copyOf(waiting)), waitingFrom, waitingTo);
      waiting.clear();
    }
  }

  /** Returns false, leaving both tables undefined, if some entry might have left the range. */
  boolean advance(SiteUpdates updates, boolean backward, ScaledTable from, ScaledTable to) {
    if (from.start != waitingTo || to.start != waitingTo) {
      flush();
    }
    levels = updates.levels();
    for (Site site : backward ? updates.sites().reversed() : updates.sites()) {
      if (!apply(site, backward, from, to)) {
        waiting.clear();
        return false;
      }
      from = to;
    }
    return true;
  }

  private boolean apply(Site site, boolean backward, ScaledTable from, ScaledTable to) {
    int q = levels[site.axis()];
    int choices = site.control() == Transfer.NONE ? 1 : levels[site.control()];
    int size = choices * q * (site.advances() ? q : 1);
    double[] logs = leaves.sum(site.variables(), 0, size, site.factors());
    double top = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < size; i++) {
      top = Math.max(top, logs[i]);
    }
    top = top == Double.NEGATIVE_INFINITY ? 0 : top;
    double fall = 0;
    double[] matrices = new double[choices * q * q];
    for (int i = 0; i < size; i++) {
      int u = i % q;
      int v = site.advances() ? i / q % q : u;
      int w = i / (size / choices);
      fall = logs[i] == Double.NEGATIVE_INFINITY ? fall : Math.max(fall, top - logs[i]);
      matrices[w * q * q + (backward ? u * q + v : v * q + u)] = StrictMath.exp(logs[i] - top);
    }
    double rise = site.advances() ? StrictMath.log(q) : 0;
    if (fall > LIMIT || !makeRoom(from, fall, rise)) {
      return false;
    }
    if (waiting.size() == MAX_WAITING || (double) to.size * waiting.size() > MAX_WAITING_ENTRIES) {
      flush();
    }
    waitingFrom = waiting.isEmpty() ? from.start : waitingFrom;
    waitingTo = to.start;
    waiting.add(new Transfer.Update(site.axis(), site.control(), matrices));
    to.written(Domain.LINEAR, from.scale.plus(top), from.low - fall, from.high + rise);
    return true;
  }

  /** The bounds mostly fall, so a table that is rescaled is put near the top of the range. */
  private boolean makeRoom(ScaledTable table, double fall, double rise) {
    if (table.domain == Domain.LINEAR && table.low - fall >= -LIMIT && table.high + rise <= LIMIT) {
      return true;
    }
    flush();
    double slack = 2 * LIMIT - 2 - table.range() - fall - rise;
    if (slack >= 0) {
      table.place(LIMIT - 1 - rise - slack * rise / (rise + fall + 1), -LIMIT);
    }
    return slack >= 0;
  }
}
