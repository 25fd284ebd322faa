package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CoordinateAscent;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.kernels.Blocks;
import dev.jointly.kernels.Workspace;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job over a range of its slices.
 *
 * <p>A run reaches a <em>safe point</em> after each slice, and now and then within a long one. At a
 * safe point its whole state can be saved. Safe points depend only on the program, so saving never
 * changes the bits.
 */
public final class ProgramRun {
  /** Safe points within a slice are at least this far apart, in the planner's seconds. */
  private static final double SAFE_POINT_SECONDS = 0.01;

  /** They also come after whole multiples of this many steps, which a sweep takes together. */
  private static final int FUSED_STEPS = 8;

  private static final int MAX_ASCENT_VARIABLES = 64;
  private static final double MIN_ASCENT_SECONDS = 0.02;

  /** How far a loss has to be above the log weight that coordinate ascent finds. */
  private static final double SLACK = 30;

  private double logPeak = Double.NaN;
  private final Job job;
  private final Program program;
  private final Workspace workspace;
  private final int[] state;
  private final ScaledTable[] tables;
  private final LiveTables live;
  private final LeafTables leaves;
  private final TableProducts products;
  private final SweepRunner sweeps;
  private final TransferRunner transfers;
  private final Subtotal subtotal;
  private final SliceAccumulator accumulator;
  private final BackwardSampler sampler;
  private final SliceGradient gradient;
  private final LinkMarginals links;
  private @Nullable ScaledProduct scaled;
  private long slice;

  /** The steps of the current slice that were done by the latest safe point. */
  private int safeStep;

  /**
   * Prepares a run in a workspace that has the program's entries.
   *
   * @param first the slice to start from
   * @param subtotal what the slices are added to
   */
  public ProgramRun(Job job, Workspace workspace, long first, Subtotal subtotal) {
    this.job = job;
    this.workspace = workspace;
    this.subtotal = subtotal;
    FactorGraph graph = job.graph();
    program = job.program();
    slice = first;
    state = new int[graph.levels().length];
    Slices.seek(state, program.sliced(), graph.levels(), first);
    tables = new ScaledTable[program.sizes().length];
    for (int t = 0; t < tables.length; t++) {
      tables[t] = new ScaledTable(workspace, program.starts()[t], program.sizes()[t]);
    }
    live = new LiveTables(program.steps(), tables, workspace);
    leaves = new LeafTables(graph, state);
    products = new TableProducts(workspace);
    sweeps = new SweepRunner(job, leaves, workspace);
    transfers = new TransferRunner(leaves, workspace, job.goal().factors());
    accumulator = new SliceAccumulator(job, state, subtotal);
    sampler = new BackwardSampler(graph.levels(), job.samples(), workspace);
    gradient = new SliceGradient(job, leaves, workspace, accumulator.gradient);
    links = new LinkMarginals(workspace, tables, sweeps, gradient);
  }

  /**
   * Adds the slices before {@code end} to the subtotal, unless the method gives up.
   *
   * @param progress told the share of all the job's slices that is done, after each step; it may
   *     throw to cancel
   * @param atSafePoint called at each safe point
   */
  public void sumTo(long end, DoubleConsumer progress, Runnable atSafePoint) {
    double apart = SAFE_POINT_SECONDS / job.sliceCost();
    while (slice < end) {
      if (finishSlice(apart, progress, atSafePoint)) {
        accumulator.addRounding(products.takeRounding());
        accumulator.endSlice();
        Slices.advance(state, program.sliced(), program.sliced().length, job.graph().levels());
        slice++;
      } else {
        subtotal.giveUp();
        slice = end;
      }
      safeStep = 0;
      atSafePoint.run();
    }
  }

  private boolean finishSlice(double apart, DoubleConsumer progress, Runnable atSafePoint) {
    double[] done = program.progress();
    double due = (safeStep == 0 ? 0 : done[safeStep - 1]) + apart;
    for (int i = safeStep; i < done.length; i++) {
      Step step = program.steps().get(i);
      if (step instanceof Step.AssignDraws
          && !sampler.assignDraws(accumulator.sliceLog(), program.sliced(), state)) {
        break;
      }
      if (!perform(step)) {
        return false;
      }
      progress.accept(((double) slice + done[i]) / program.slices());
      if (done[i] >= due && (i + 1 - safeStep) % FUSED_STEPS == 0 && i + 1 < done.length) {
        sweeps.flush();
        transfers.flush();
        live.settle(safeStep, i + 1);
        accumulator.addRounding(products.takeRounding());
        safeStep = i + 1;
        due = done[i] + apart;
        atSafePoint.run();
      }
    }
    return true;
  }

  /** The finished slices, which can be asked for at any time, and after a failure too. */
  public JobProgress progress() {
    return JobProgress.of(job, slice, subtotal);
  }

  /** At a safe point, the share of the current slice that is done. */
  public double sliceFraction() {
    return safeStep == 0 ? 0 : program.progress()[safeStep - 1];
  }

  /** At a safe point, about how many bytes {@link #save} would write. */
  public long liveBytes() {
    return safeStep == 0 ? 0 : live.bytes(safeStep);
  }

  /**
   * At a safe point, writes the state of the current slice, which only the same program can use.
   */
  public void save(DataOutput out) throws IOException {
    out.writeInt(safeStep);
    accumulator.save(out);
    live.save(safeStep, out);
  }

  /**
   * The code that gives a saved slice its meaning. If any of it changes, the slice starts again.
   */
  public static List<Class<?>> stateDefiningClasses() {
    return List.of(
        ProgramRun.class,
        LiveTables.class,
        SliceAccumulator.class,
        SliceGradient.class,
        LinkMarginals.class,
        ScaledTable.class,
        LeafTables.class,
        TableProducts.class,
        TransferRunner.class,
        ScaledProduct.class,
        SweepRunner.class);
  }

  /** Takes the first slice up where a {@link #save} left it. */
  public void restore(DataInput in) throws IOException {
    safeStep = in.readInt();
    accumulator.restore(in);
    live.restore(safeStep, in);
  }

  /**
   * Whether a slice may lose so much that its product would be in vain. Coordinate ascent comes
   * near log Z on a small graph. Where it does not, a more careful program runs than was needed.
   */
  private boolean exceedsLossBound(double logLoss) {
    if (!Double.isFinite(logLoss)
        || state.length > MAX_ASCENT_VARIABLES
        || program.work().cost() < MIN_ASCENT_SECONDS) {
      return false;
    }
    return Double.isFinite(logPeak()) && logLoss > logPeak() + SLACK;
  }

  private double logPeak() {
    if (Double.isNaN(logPeak)) {
      logPeak = job.graph().logWeight(new CoordinateAscent(job.graph()).peak());
    }
    return logPeak;
  }

  private boolean sumScaled(Step.ScaledProduct step) {
    if (scaled == null) {
      long room = tables[step.room()].start;
      scaled = new ScaledProduct(job, step.layout(), workspace, room, leaves, accumulator);
    }
    return scaled.sum(tables[step.out()], log -> accumulator.sliceLog() + log <= logPeak());
  }

  private boolean perform(Step step) {
    if (!(step instanceof Step.Advance)) {
      sweeps.flush();
    }
    if (!(step instanceof Step.Transfer)) {
      transfers.flush();
    }
    switch (step) {
      case Step.Load s -> leaves.load(workspace, s.variables(), s.factors(), tables[s.out()]);
      case Step.Multiply s ->
          products.multiply(s.shape(), tables[s.left()], tables[s.right()], tables[s.out()]);
      case Step.BothMargins s ->
          products.margins(
              s.shape(),
              tables[s.left()],
              tables[s.right()],
              tables[s.rowSums()],
              tables[s.columnSums()]);
      case Step.Truncate s -> {
        ScaledTable[] three =
            Arrays.stream(s.inputs()).mapToObj(t -> tables[t]).toArray(ScaledTable[]::new);
        double loss = products.truncate(three, s.terms());
        accumulator.boundLoss(loss);
        return !exceedsLossBound(accumulator.sliceLog() + loss);
      }
      case Step.Contract s ->
          products.contract(s.shape(), tables[s.left()], tables[s.right()], tables[s.out()]);
      case Step.WeightedContract(Blocks shape, int[] in, int out) ->
          products.contractWeighted(
              shape, tables[in[0]], tables[in[1]], tables[in[2]], tables[out]);
      case Step.ScaledProduct s -> {
        return sumScaled(s);
      }
      case Step.Advance s -> {
        return sweeps.advance(s.column(), s.backward(), tables[s.from()], tables[s.out()]);
      }
      case Step.Transfer s -> {
        return transfers.advance(s.updates(), s.backward(), tables[s.from()], tables[s.out()]);
      }
      case Step.SiteMarginals s -> {
        return transfers.addMarginals(s, tables, gradient);
      }
      case Step.FactorMarginals s ->
          gradient.add(s, tables[s.table()], s.adjoint() == Step.NONE ? null : tables[s.adjoint()]);
      case Step.LinkMarginals s -> {
        return links.add(s);
      }
      case Step.AssignDraws _ -> {}
      case Step.Draw s -> sampler.draw(s, tables[s.left()], tables[s.right()]);
      case Step.DrawColumn s -> {
        return new ColumnSampler(tables, sweeps, sampler).draw(s);
      }
      case Step.Result s -> accumulator.result(s, tables[s.table()]);
      case Step.Belief s -> accumulator.belief(s.variables(), tables[s.table()]);
    }
    return true;
  }
}
