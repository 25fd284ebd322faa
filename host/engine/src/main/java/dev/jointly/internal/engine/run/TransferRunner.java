package dev.jointly.internal.engine.run;

import static dev.jointly.internal.engine.run.ScaledTable.LIMIT;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.SiteUpdates;
import dev.jointly.internal.engine.plan.SiteUpdates.Site;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.TransferAdjoint;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.List;

/** Turns sites into calls of the transfer kernel, if the table's range allows it. */
final class TransferRunner {
  /** Enough sites in one call to share trips through memory, and few enough to cancel between. */
  private static final int MAX_WAITING = 128;

  private static final double MAX_WAITING_ENTRIES = 0x1p33;

  /** Two tables within this can be multiplied, with room for the sites between them. */
  private static final double PAIRED_LIMIT = 250;

  private final LeafTables leaves;
  private final Workspace workspace;

  /** Updates that follow one another on one table, its shape, and where they read and leave it. */
  private final List<Transfer.Update> waiting = new ArrayList<>();

  private int[] levels = {};
  private long waitingFrom;
  private long waitingTo;

  /** Whether tables will be multiplied by their adjoints, and so should use half of the range. */
  private final boolean paired;

  /** A site's matrices, whose largest entry is 1, and how far they can move a table's logs. */
  private record Bounded(Transfer.Update update, double top, double fall, double rise) {}

  TransferRunner(LeafTables leaves, Workspace workspace, boolean paired) {
    this.leaves = leaves;
    this.workspace = workspace;
    this.paired = paired;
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
    if (paired && Math.max(-from.low, from.high) > PAIRED_LIMIT) {
      flush();
      centre(from);
    }
    for (Site site : backward ? updates.sites().reversed() : updates.sites()) {
      Bounded own = matrices(site, backward);
      if (own.fall > LIMIT || !makeRoom(from, own.fall, own.rise)) {
        waiting.clear();
        return false;
      }
      if (waiting.size() == MAX_WAITING
          || (double) to.size * waiting.size() > MAX_WAITING_ENTRIES) {
        flush();
      }
      waitingFrom = waiting.isEmpty() ? from.start : waitingFrom;
      waitingTo = to.start;
      waiting.add(own.update);
      to.written(
          Domain.LINEAR, from.scale.plus(own.top), from.low - own.fall, from.high + own.rise);
      from = to;
    }
    return true;
  }

  /**
   * A site's marginal is proportional to its matrices times their adjoint. Returns false if some
   * product of the table and its adjoint might leave the range.
   */
  boolean addMarginals(Step.SiteMarginals step, ScaledTable[] tables, SliceGradient gradient) {
    levels = step.updates().levels();
    List<Site> sites = step.updates().sites();
    List<Bounded> bounded = sites.stream().map(site -> matrices(site, false)).toList();
    double fall = bounded.stream().mapToDouble(Bounded::fall).sum();
    double rise = bounded.stream().mapToDouble(Bounded::rise).sum();
    ScaledTable table = tables[step.table()];
    ScaledTable adjoint = tables[step.adjoint()];
    for (ScaledTable wide : List.of(adjoint, table)) {
      if (!isInRange(table, adjoint, fall, rise)) {
        centre(wide);
      }
    }
    if (!isInRange(table, adjoint, fall, rise)) {
      return false;
    }
    ScaledTable out = tables[step.out()];
    Transfer transfer = new Transfer(levels, bounded.stream().map(Bounded::update).toList());
    double[][] moments =
        workspace.transferBack(
            new TransferAdjoint(
                transfer,
                table.start,
                adjoint.start,
                out.start,
                tables[step.spare()].start,
                tables[step.scratch()].start));
    CompensatedSum scale = adjoint.scale;
    for (int s = 0; s < moments.length; s++) {
      Site site = sites.get(s);
      double[] matrices = bounded.get(s).update.matrices();
      double[] weights = new double[states(site)];
      for (int i = 0; i < weights.length; i++) {
        int entry = entry(site, i, false);
        weights[i] = matrices[entry] * moments[s][entry];
      }
      gradient.addSite(site.factors(), site.variables(), weights);
      scale = scale.plus(bounded.get(s).top);
    }
    out.written(Domain.LINEAR, scale, adjoint.low - fall, adjoint.high + rise);
    return true;
  }

  private static boolean isInRange(
      ScaledTable table, ScaledTable adjoint, double fall, double rise) {
    double sum = rise + StrictMath.log((double) table.size);
    return table.domain == Domain.LINEAR
        && adjoint.domain == Domain.LINEAR
        && Math.min(table.low, 0) + Math.min(adjoint.low, 0) - fall >= -LIMIT
        && Math.max(table.high, 0) + Math.max(adjoint.high, 0) + sum <= LIMIT;
  }

  private static void centre(ScaledTable table) {
    if (table.range() < 2 * LIMIT - 2) {
      table.centre();
    }
  }

  private Bounded matrices(Site site, boolean transposed) {
    int q = levels[site.axis()];
    int size = states(site);
    double[] logs = leaves.sum(site.variables(), 0, size, site.factors());
    double top = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < size; i++) {
      top = Math.max(top, logs[i]);
    }
    top = top == Double.NEGATIVE_INFINITY ? 0 : top;
    double fall = 0;
    double[] matrices = new double[site.advances() ? size : size * q];
    for (int i = 0; i < size; i++) {
      fall = logs[i] == Double.NEGATIVE_INFINITY ? fall : Math.max(fall, top - logs[i]);
      matrices[entry(site, i, transposed)] = StrictMath.exp(logs[i] - top);
    }
    double rise = site.advances() ? StrictMath.log(q) : 0;
    return new Bounded(new Transfer.Update(site.axis(), site.control(), matrices), top, fall, rise);
  }

  private int states(Site site) {
    int q = levels[site.axis()];
    return (site.control() == Transfer.NONE ? 1 : levels[site.control()])
        * q
        * (site.advances() ? q : 1);
  }

  /** Where a state of a site's variables lies in its matrices. */
  private int entry(Site site, int state, boolean transposed) {
    int q = levels[site.axis()];
    int u = state % q;
    int v = site.advances() ? state / q % q : u;
    int w = state / (site.advances() ? q * q : q);
    return w * q * q + (transposed ? u * q + v : v * q + u);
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
