package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Runs the tasks of one call, under one time limit and with one report of progress. */
final class BatchRunner {
  private final ContractionEngine engine;
  private final ExecutionContext context;
  private final ExecutionContext timed;
  private @Nullable DoubleConsumer listener;
  private double done;

  BatchRunner(ContractionEngine engine) {
    this.engine = engine;
    context = engine.context();
    timed = context.started();
  }

  /** Throws if the call has been cancelled. */
  void poll() {
    context.poll();
  }

  /** Planning is in no prediction, so it stops by the clock. */
  void checkPlanning() {
    timed.checkLimits("the planning of a sum for each pattern of empty cells");
  }

  /**
   * Runs some tasks on one backend. The first to run stand for the whole call in the prediction of
   * its time.
   *
   * @param share their part of the whole call
   */
  void run(List<BatchTask> tasks, double share) {
    if (!tasks.isEmpty()) {
      Work work = tasks.stream().map(task -> task.work).reduce(Work.NONE, Work::plus);
      double repeats = listener == null ? (1 - done) / share : 1;
      double singly = tasks.stream().mapToDouble(task -> task.singleSeconds).sum();
      // Priced as the whole call, since the cost of starting a backend is paid once.
      engine.runKernels(
          work.times(repeats),
          choice -> {
            if (listener == null) {
              double seconds = choice.predicted() + singly * repeats;
              double sums = repeats * tasks.stream().mapToDouble(BatchTask::count).sum();
              context.deadline().admit("a batch of " + Amounts.count(sums) + " sums", seconds);
              listener = engine.progress(seconds);
            }
            run(tasks, choice, work.cost() + singly, share);
          });
    }
    done += share;
    report(done);
  }

  private void run(List<BatchTask> tasks, BackendChoice choice, double cost, double share) {
    double start = done;
    for (BatchTask task : tasks) {
      double before = start;
      double own = share * (task.work.cost() + task.singleSeconds) / cost;
      task.run(choice, context, fraction -> report(before + own * fraction));
      start += own;
    }
  }

  private void report(double fraction) {
    poll();
    if (listener != null) {
      listener.accept(fraction > 1 - 1e-9 ? 1 : fraction);
    }
  }
}
