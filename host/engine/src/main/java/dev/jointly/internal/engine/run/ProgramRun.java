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

/**
 * One run of a job over a range of its slices.
 *
 * <p>A run <em>rests</em> after each slice, and now and then within a long one. At a rest its whole
 * state can be saved. The rests depend only on the program, so saving never changes the bits.
 */
public final class ProgramRun {
  /** Rests within a slice are at least this far apart, in the planner's seconds. */
  private static final double BETWEEN_RESTS = 0.01;

  /** They also come after whole multiples of this many steps, which a sweep takes together. */
  private static final int TOGETHER = 8;

  private static final int MAX_CLIMBED = 64;
  private static final double WORTH_CLIMBING = 0.02;

  /** How far a loss has to be above the log weight that a climb finds. */
  private static final double SLACK = 30;

  private double logPeak = Double.NaN;
  private final Job job;
  private final Program program;
  private final Workspace workspace;
  private final int[] state;
  private final ScaledTable[] tables;
  private final LiveTables live;
  private final LeafTables leaves;
  private final TableProducts arithmetic;
  private final SweepRunner rounds;
  private final Subtotal subtotal;
  private final SliceAccumulator tally;
  private final BackwardSampler sampler;
  private final SliceGradient gradient;
  private final LinkMarginals links;
  private long slice;

  /** The steps of the current slice that were done by the latest rest. */
  private int rested;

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
    arithmetic = new TableProducts(workspace);
    rounds = new SweepRunner(job, leaves, workspace);
    tally = new SliceAccumulator(job, state, subtotal);
    sampler = new BackwardSampler(graph.levels(), job.urn(), workspace);
    gradient = new SliceGradient(job, leaves, workspace, tally.gradient);
    links = new LinkMarginals(workspace, tables, rounds, gradient);
  }

  /**
   * Adds the slices before {@code end} to the subtotal, unless the method gives up.
   *
   * @param progress told the share of all the job's slices that is done, after each step; it may
   *     throw to cancel
   * @param atRest called at each rest
   */
  public void sumTo(long end, DoubleConsumer progress, Runnable atRest) {
    double apart = BETWEEN_RESTS / job.sliceCost();
    while (slice < end) {
      if (finishSlice(apart, progress, atRest)) {
        tally.mayRound(arithmetic.takeRounding());
        tally.endSlice();
        Slices.advance(state, program.sliced(), program.sliced().length, job.graph().levels());
        slice++;
      } else {
        subtotal.giveUp();
        slice = end;
      }
      rested = 0;
      atRest.run();
    }
  }

  private boolean finishSlice(double apart, DoubleConsumer progress, Runnable atRest) {
    double[] done = program.progress();
    double due = (rested == 0 ? 0 : done[rested - 1]) + apart;
    for (int i = rested; i < done.length; i++) {
      Step step = program.steps().get(i);
      if (step instanceof Step.Allot && !sampler.allot(tally.sliceLog(), program.sliced(), state)) {
        break;
      }
      if (!perform(step)) {
        return false;
      }
      progress.accept(((double) slice + done[i]) / program.slices());
      if (done[i] >= due && (i + 1 - rested) % TOGETHER == 0 && i + 1 < done.length) {
        rounds.flush();
        live.settle(rested, i + 1);
        tally.mayRound(arithmetic.takeRounding());
        rested = i + 1;
        due = done[i] + apart;
        atRest.run();
      }
    }
    return true;
  }

  /** The finished slices, which can be asked for at any time, and after a failure too. */
  public JobProgress standing() {
    return JobProgress.of(job, slice, subtotal);
  }

  /** At a rest, the share of the current slice that is done. */
  public double partway() {
    return rested == 0 ? 0 : program.progress()[rested - 1];
  }

  /** At a rest, about how many bytes {@link #save} would write. */
  public long liveBytes() {
    return rested == 0 ? 0 : live.bytes(rested);
  }

  /** At a rest, writes the state of the current slice, which only the same program can use. */
  public void save(DataOutput out) throws IOException {
    out.writeInt(rested);
    tally.save(out);
    live.save(rested, out);
  }

  /**
   * The code that gives a saved slice its meaning. If any of it changes, the slice starts again.
   */
  public static List<Class<?>> authors() {
    return List.of(
        ProgramRun.class,
        LiveTables.class,
        SliceAccumulator.class,
        SliceGradient.class,
        LinkMarginals.class,
        ScaledTable.class,
        LeafTables.class,
        TableProducts.class,
        SweepRunner.class);
  }

  /** Takes the first slice up where a {@link #save} left it. */
  public void restore(DataInput in) throws IOException {
    rested = in.readInt();
    tally.restore(in);
    live.restore(rested, in);
  }

  /**
   * Whether a slice may lose so much that its product would be in vain. A climb comes near log Z on
   * a small graph. Where it does not, a more careful program runs than was needed.
   */
  private boolean isHopeless(double logLoss) {
    if (!Double.isFinite(logLoss)
        || state.length > MAX_CLIMBED
        || program.work().cost() < WORTH_CLIMBING) {
      return false;
    }
    if (Double.isNaN(logPeak)) {
      logPeak = job.graph().logWeight(new CoordinateAscent(job.graph()).peak());
    }
    return Double.isFinite(logPeak) && logLoss > logPeak + SLACK;
  }

  private boolean perform(Step step) {
    if (!(step instanceof Step.Advance)) {
      rounds.flush();
    }
    switch (step) {
      case Step.Load s -> leaves.load(workspace, s.variables(), s.factors(), tables[s.out()]);
      case Step.Multiply s ->
          arithmetic.multiply(s.shape(), tables[s.left()], tables[s.right()], tables[s.out()]);
      case Step.Split s ->
          arithmetic.margins(
              s.shape(),
              tables[s.left()],
              tables[s.right()],
              tables[s.rowSums()],
              tables[s.columnSums()]);
      case Step.Narrow s -> {
        ScaledTable[] three =
            Arrays.stream(s.inputs()).mapToObj(t -> tables[t]).toArray(ScaledTable[]::new);
        double loss = arithmetic.narrow(three, s.terms());
        tally.mayLose(loss);
        return !isHopeless(tally.sliceLog() + loss);
      }
      case Step.Contract s ->
          arithmetic.contract(s.shape(), tables[s.left()], tables[s.right()], tables[s.out()]);
      case Step.Weigh(Blocks shape, int[] in, int out) ->
          arithmetic.weigh(shape, tables[in[0]], tables[in[1]], tables[in[2]], tables[out]);
      case Step.Advance s -> {
        return rounds.advance(s.round(), s.backward(), tables[s.from()], tables[s.out()]);
      }
      case Step.FactorMarginals s ->
          gradient.add(s, tables[s.table()], s.adjoint() == Step.NONE ? null : tables[s.adjoint()]);
      case Step.LinkMarginals s -> {
        return links.add(s);
      }
      case Step.Allot _ -> {}
      case Step.Draw s -> sampler.draw(s, tables[s.left()], tables[s.right()]);
      case Step.Result s -> tally.result(s, tables[s.table()]);
      case Step.Belief s -> tally.belief(s.variables(), tables[s.table()]);
    }
    return true;
  }
}
