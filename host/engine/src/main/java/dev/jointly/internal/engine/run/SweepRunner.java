package dev.jointly.internal.engine.run;

import static dev.jointly.internal.engine.run.ScaledTable.LIMIT;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.SweepColumn;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns a column's factors into a call of the sweep kernel, if the table's range allows it. */
final class SweepRunner {
  /** A small table whose largest weight is 1, and the log of its smallest other than zero. */
  private record Bounded(Sweep.Weights weights, double low) {}

  /**
   * A column's transfer matrix: its weights, its log odds ratios, and the log of what they omit.
   */
  private record Transfer(List<Bounded> tables, double[] logRatios, CompensatedSum scale) {}

  /** Enough sweeps in one call to share trips through memory, and few enough to cancel between. */
  private static final int MAX_WAITING = 8;

  private final FactorGraph graph;
  private final LeafTables leaves;
  private final Workspace workspace;

  /** The axis of each variable of the current column, counted from one; zero for the others. */
  private final int[] axisOf;

  /**
   * Each column's transfer matrix, by its heads, if a backward pass will need it again. Such a
   * sweep has no slices, so none can change.
   */
  private final @Nullable IdentityHashMap<int[], Transfer> known;

  private CompensatedSum scale = CompensatedSum.ZERO;

  /** Sweeps that follow one another on one table, and where they read and leave it. */
  private final List<Sweep> waiting = new ArrayList<>();

  private long waitingFrom;
  private long waitingTo;

  SweepRunner(Job job, LeafTables leaves, Workspace workspace) {
    graph = job.graph();
    known = job.goal().factors() || job.goal().draws() ? new IdentityHashMap<>() : null;
    this.leaves = leaves;
    this.workspace = workspace;
    axisOf = new int[graph.levels().length];
  }

  /** Runs the sweeps that are waiting. Nothing else may use the workspace until this is called. */
  void flush() {
    if (!waiting.isEmpty()) {
      workspace.sweep(List.copyOf(waiting), waitingFrom, waitingTo);
      waiting.clear();
    }
  }

  /**
   * Returns false, leaving both tables undefined, if some entry might have left the range, or a
   * link has no finite odds ratio.
   */
  boolean advance(SweepColumn column, boolean backward, ScaledTable from, ScaledTable to) {
    Transfer transfer = transfer(column);
    if (transfer == null
        || !apply(transfer.tables, column.mixed(), transfer.logRatios, backward, from, to)) {
      return false;
    }
    to.scale = to.scale.plus(transfer.scale);
    return true;
  }

  /** As {@link #advance}, but only mixes some axes of a column that has been swept. */
  boolean mix(SweepColumn column, long axes, ScaledTable from, ScaledTable to) {
    return apply(List.of(), axes, logOddsRatios(column), false, from, to);
  }

  /** The log odds ratio of each axis's links, in a column that has been swept. */
  double[] logOddsRatios(SweepColumn column) {
    return Objects.requireNonNull(transfer(column)).logRatios;
  }

  private @Nullable Transfer transfer(SweepColumn column) {
    return known == null
        ? prepare(column)
        : known.computeIfAbsent(column.heads(), _ -> prepare(column));
  }

  private @Nullable Transfer prepare(SweepColumn column) {
    for (int link : column.outgoing()) {
      if (!graph.factors().get(link).hasOddsRatio()) {
        return null;
      }
    }
    int[] heads = column.heads();
    for (int axis = 0; axis < heads.length; axis++) {
      axisOf[heads[axis]] = axis + 1;
    }
    scale = CompensatedSum.ZERO;
    LogSums unary = new LogSums(2 * heads.length);
    LogSums linked = new LogSums(heads.length);
    List<Bounded> tables = new ArrayList<>();
    for (int link : column.incoming()) {
      addEnd(graph.factors().get(link), unary);
    }
    for (int link : column.outgoing()) {
      Factor factor = graph.factors().get(link);
      double[] logs = factor.logValues();
      linked.add(addEnd(factor, unary), (logs[3] - logs[2]) - (logs[1] - logs[0]));
      // A column that only weighs ends a mirrored sweep, whose other half has these constants.
      scale = column.mixed() == 0 ? scale : scale.plus(logs[0]);
    }
    for (int f : column.factors()) {
      addFactor(f, heads, unary, tables);
    }

    double[] logRatios = new double[heads.length];
    for (int axis = 0; axis < heads.length; axis++) {
      double[] logs = {unary.get(2 * axis), unary.get(2 * axis + 1)};
      if (logs[0] != 0 || logs[1] != 0) {
        tables.add(bounded(1L << axis, logs));
      }
      logRatios[axis] = linked.get(axis);
      axisOf[heads[axis]] = 0;
    }
    return new Transfer(tables, logRatios, scale);
  }

  /** Adds a link's term in whichever of its variables is in this column, and returns that axis. */
  private int addEnd(Factor link, LogSums unary) {
    boolean first = axisOf[link.variables()[0]] > 0;
    int axis = axisOf[link.variables()[first ? 0 : 1]] - 1;
    unary.add(2 * axis + 1, link.logValues()[first ? 2 : 1] - link.logValues()[0]);
    return axis;
  }

  private void addFactor(int f, int[] heads, LogSums unary, List<Bounded> tables) {
    long axes = 0;
    for (int variable : graph.factors().get(f).variables()) {
      axes |= 1L << axisOf[variable] >> 1;
    }
    int[] variables = new int[Long.bitCount(axes)];
    for (long rest = axes; rest != 0; rest &= rest - 1) {
      variables[Long.bitCount(rest) - 1] = heads[Long.numberOfTrailingZeros(rest)];
    }
    double[] logs = leaves.sum(variables, 0, 1 << variables.length, f);
    if (variables.length == 1) {
      unary.add(2 * Long.numberOfTrailingZeros(axes), logs[0]);
      unary.add(2 * Long.numberOfTrailingZeros(axes) + 1, logs[1]);
    } else {
      tables.add(bounded(axes, Arrays.copyOf(logs, 1 << variables.length)));
    }
  }

  private Bounded bounded(long axes, double[] values) {
    double top = Double.NEGATIVE_INFINITY;
    for (double value : values) {
      top = Math.max(top, value);
    }
    top = top == Double.NEGATIVE_INFINITY ? 0 : top;
    scale = scale.plus(top);
    double low = 0;
    for (int i = 0; i < values.length; i++) {
      double log = values[i] - top;
      low = log == Double.NEGATIVE_INFINITY ? low : Math.min(low, log);
      values[i] = StrictMath.exp(log);
    }
    return new Bounded(new Sweep.Weights(axes, values), low);
  }

  /** The bounds add up over a column, so one that is too wide is tried again in two halves. */
  private boolean apply(
      List<Bounded> tables,
      long mixed,
      double[] logRatios,
      boolean backward,
      ScaledTable from,
      ScaledTable to) {
    double fall = 0;
    double rise = 0;
    for (Bounded table : tables) {
      fall -= table.low;
    }
    double[] ratios = new double[logRatios.length];
    for (long rest = mixed; rest != 0; rest &= rest - 1) {
      int axis = Long.numberOfTrailingZeros(rest);
      ratios[axis] = StrictMath.exp(logRatios[axis]);
      rise += Math.max(logRatios[axis], 0) + 0.7;
      fall -= logRatios[axis] == Double.NEGATIVE_INFINITY ? 0 : Math.min(logRatios[axis], 0);
    }
    boolean inRange = fall <= LIMIT && rise <= LIMIT;
    if (inRange
        && (from.domain == Domain.LOG || from.low - fall < -LIMIT || from.high + rise > LIMIT)) {
      flush();
      double slack = 2 * LIMIT - 2 - from.range() - fall - rise;
      inRange = slack >= 0;
      if (inRange) {
        from.place(LIMIT - 1 - rise - slack / 2, -LIMIT);
      }
    }
    if (!inRange) {
      return applyHalves(tables, mixed, logRatios, backward, from, to);
    }
    List<Sweep.Weights> weights = new ArrayList<>(tables.size());
    tables.forEach(table -> weights.add(table.weights));
    if (from.start != waitingTo || to.start != waitingTo || waiting.size() == MAX_WAITING) {
      flush();
    }
    waitingFrom = waiting.isEmpty() ? from.start : waitingFrom;
    waitingTo = to.start;
    waiting.add(new Sweep(ratios.length, weights, mixed, ratios, !backward));
    to.written(Domain.LINEAR, from.scale, from.low - fall, from.high + rise);
    return true;
  }

  private boolean applyHalves(
      List<Bounded> tables,
      long mixed,
      double[] logRatios,
      boolean backward,
      ScaledTable from,
      ScaledTable to) {
    if (tables.size() + Long.bitCount(mixed) < 2) {
      return false;
    }
    long early = Long.expand((1L << (Long.bitCount(mixed) / 2)) - 1, mixed);
    List<Bounded> first = new ArrayList<>();
    List<Bounded> second = new ArrayList<>();
    for (int i = 0; i < tables.size(); i++) {
      boolean due =
          early == 0 ? 2 * i < tables.size() : (tables.get(i).weights.axes() & early) != 0;
      (due ? first : second).add(tables.get(i));
    }
    long late = mixed & ~early;
    return backward
        ? apply(second, late, logRatios, true, from, to)
            && apply(first, early, logRatios, true, to, to)
        : apply(first, early, logRatios, false, from, to)
            && apply(second, late, logRatios, false, to, to);
  }
}
