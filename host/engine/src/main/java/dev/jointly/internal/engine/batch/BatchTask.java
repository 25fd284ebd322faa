package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.RoundingError;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The members of one graph, summed along a batch axis or one by one, whichever is cheaper at the
 * planner's fixed rates.
 */
final class BatchTask {
  /**
   * What a sum of its own costs a member besides its kernels: for the call, and for each factor.
   */
  private static final double CALL_SECONDS = 3e-6;

  private static final double FACTOR_SECONDS = 0.3e-6;

  /** A thread needs this much work to repay a workspace of its own. */
  private static final double THREAD_SECONDS = 1e-3;

  private final BatchedGraph graph;
  private final double[] shared;
  private final Members members;
  private final int firstWanted;
  private final long maxBytes;
  private final @Nullable BatchProgram program;

  /** The work along the batch axis, or else none. */
  final Work work;

  /** The predicted time of the members that are summed one by one, or else 0. */
  final double singleSeconds;

  /** The first member whose results are still to come. */
  private int next;

  /**
   * Chooses the route for at least one member.
   *
   * @param shared the log values that all members have in common
   * @param firstWanted the members get the marginals of the entries from this one on
   */
  BatchTask(BatchedGraph graph, double[] shared, Members members, int firstWanted) {
    this.graph = graph;
    this.shared = shared;
    this.members = members;
    this.firstWanted = firstWanted;
    maxBytes = graph.graph.engine().maxBytes();
    int count = members.count();
    BatchProgram axis = graph.program(firstWanted).filter(own -> own.fits(maxBytes)).orElse(null);
    Work onAxis = axis == null ? Work.NONE : axis.work(count, maxBytes);
    boolean marginals = firstWanted < graph.entries();
    double overhead =
        (marginals ? 2.0 : 1.0)
            * count
            * (CALL_SECONDS + FACTOR_SECONDS * graph.graph.structure().scopes().length);
    Supplier<Plan> single = () -> Scheduler.forBatch(count, () -> graph.graph.plan(marginals));
    // Most batches are settled without planning a single sum.
    if (axis != null
        && (onAxis.cost() <= overhead
            || onAxis.cost() <= overhead + count * single.get().work().cost())) {
      program = axis;
      work = onAxis;
      singleSeconds = 0;
    } else {
      program = null;
      work = Work.NONE;
      singleSeconds = overhead + count * single.get().choice().repeated();
    }
  }

  int count() {
    return members.count();
  }

  private double[] logValues(int member) {
    double[] own = members.logValues(member, new double[graph.entries() - graph.firstOwn]);
    double[] all = Arrays.copyOf(shared, graph.entries());
    System.arraycopy(own, 0, all, graph.firstOwn, own.length);
    return all;
  }

  /** Sums the members that are left; after a device's failure it may be called again. */
  void run(BackendChoice choice, ExecutionContext context, DoubleConsumer progress) {
    BatchProgram axis = program;
    long cap = Math.min(maxBytes, choice.backend().capacity());
    if (axis != null && axis.fits(cap)) {
      runChunks(axis, choice, cap, context, progress);
    } else {
      runSingly(progress);
    }
  }

  private void runSingly(DoubleConsumer progress) {
    double[] buffer = new double[graph.entries() - firstWanted];
    for (; next < members.count(); next++) {
      progress.accept((double) next / members.count());
      double[] logValues = logValues(next);
      CompiledGraph.Evaluation sum =
          buffer.length == 0
              ? graph.graph.logZ(logValues)
              : graph.graph.logZAndMarginals(logValues);
      if (buffer.length > 0) {
        RoundingError.requireProbabilities(sum.logZ());
      }
      double[] marginals = members.zeros(next, buffer);
      for (int i = 0; i < buffer.length; i++) {
        marginals[i] = sum.marginals()[firstWanted + i];
      }
      members.accept(next, sum.logZ(), marginals);
    }
  }

  /** Each thread takes a whole chunk in a workspace of its own, and the threads go in step. */
  private void runChunks(
      BatchProgram axis,
      BackendChoice choice,
      long cap,
      ExecutionContext context,
      DoubleConsumer progress) {
    int count = members.count();
    boolean device = choice.backend().isDevice();
    int width = axis.width(count, cap, device);
    long affordable = Math.min(cap / axis.bytes(width), (long) (work.cost() / THREAD_SECONDS));
    int threads = device ? 1 : Math.clamp(affordable, 1, context.threads());
    BatchProgram.Shapes shapes = axis.shapes(width);
    long entries = axis.footprint * width;
    List<Workspace> workspaces = new ArrayList<>();
    List<ForwardBackward> passes = new ArrayList<>();
    try {
      while (next < count) {
        progress.accept((double) next / count);
        int first = next;
        int chunks = Math.min(threads, Math.ceilDiv(count - first, width));
        while (passes.size() < chunks) {
          long own = threads == 1 ? cap - axis.heapBytes(width) : Workspace.leastBytes(entries);
          workspaces.add(choice.open(entries, own));
          passes.add(new ForwardBackward(axis, shapes, workspaces.getLast(), shared));
        }
        context.forEach(
            chunks,
            c -> {
              passes.get(c).run(members, first + c * width);
              if (!members.accumulates()) {
                passes.get(c).deliver(members, first + c * width);
              }
            });
        for (int c = 0; c < chunks && members.accumulates(); c++) {
          passes.get(c).deliver(members, first + c * width);
        }
        next = (int) Math.min(first + (long) chunks * width, count);
      }
    } finally {
      workspaces.forEach(Workspace::close);
    }
  }
}
