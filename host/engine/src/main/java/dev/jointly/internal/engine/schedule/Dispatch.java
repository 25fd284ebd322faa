package dev.jointly.internal.engine.schedule;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.run.ProgramRun;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Workspace;
import dev.jointly.schedule.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleConsumer;

/** Runs the slices that some jobs have left, in this process or on a cluster. */
final class Dispatch {
  /** How long progress and cancelling wait for a cluster. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private Dispatch() {}

  /** Runs them on a plan's backend, within its limits. */
  static void run(Plan plan, List<JobState> jobStates, DoubleConsumer progress) {
    double total = 0;
    for (JobState jobState : jobStates) {
      total += jobState.job.program().work().cost();
    }
    if (plan.choice().backend() instanceof ClusterBackend(Cluster cluster)) {
      runOnCluster(cluster, plan.limits().maxBytes(), jobStates, total, progress);
      return;
    }
    double done = 0;
    for (JobState jobState : jobStates) {
      double before = done;
      double share = jobState.job.program().work().cost() / total;
      if (jobState.hasSlices()) {
        runLocally(plan, jobState, fraction -> progress.accept(before + share * fraction));
      }
      done += share;
    }
  }

  private static void runLocally(Plan plan, JobState jobState, DoubleConsumer progress) {
    Backend backend = plan.choice().backend();
    try (Workspace workspace = open(backend, jobState.job.program(), plan.limits().maxBytes())) {
      ProgramRun run = new ProgramRun(jobState.job, workspace, jobState.next, jobState.subtotal);
      jobState.checkpoint.restore(run);
      try {
        run.sumTo(jobState.job.slices(), progress, () -> jobState.checkpoint.offer(run));
      } finally {
        jobState.checkpoint.leave(run::progress);
      }
    }
  }

  static Workspace open(Backend backend, Program program, long maxBytes) {
    return open(backend, program.entries(), maxBytes);
  }

  static Workspace open(Backend backend, long entries, long maxBytes) {
    try {
      return backend.open(entries, maxBytes);
    } catch (OutOfMemoryError e) {
      String lack =
          "there is no memory for the "
              + Amounts.bytes((double) Workspace.leastBytes(entries))
              + " that the plan needs";
      throw backend.isDevice()
          ? new BackendException(lack + "; lower --max-memory, and the work is sliced to fit")
          : new NoAnswerException(
              Message.of(
                  "%s; lower %s, and the work is sliced to fit", lack, Remedy.LOWER_MEMORY_CAP));
    }
  }

  /** The results are taken in the order of the tasks, whichever end first. */
  private static void runOnCluster(
      Cluster cluster,
      long maxBytes,
      List<JobState> jobStates,
      double total,
      DoubleConsumer progress) {
    List<JobState> open = jobStates.stream().filter(JobState::hasSlices).toList();
    if (open.isEmpty()) {
      return;
    }
    long[] next = open.stream().mapToLong(jobState -> jobState.next).toArray();
    ClusterBatch batch =
        ClusterBatch.of(open.stream().map(e -> e.job).toList(), next, cluster.slots(), maxBytes);
    double done = jobStates.stream().mapToDouble(e -> (double) e.next * e.job.sliceCost()).sum();
    try (Cluster.Running running = cluster.start(batch)) {
      for (int task = 0; task < batch.tasks().size(); task++) {
        Optional<double[][]> results = Optional.empty();
        while (results.isEmpty()) {
          progress.accept(done / total);
          results = running.take(task, POLL_INTERVAL);
        }
        for (int s = 0; s < results.get().length; s++) {
          ClusterBatch.Share share = batch.tasks().get(task).get(s);
          JobState jobState = open.get(share.job());
          jobState.subtotal.add(new Subtotal(jobState.job, results.get()[s]));
          jobState.next = share.to();
          jobState.checkpoint.offer(jobState::progress);
          if (!jobState.hasSlices()) {
            jobState.checkpoint.leave(jobState::progress);
          }
          done += (double) (share.to() - share.from()) * jobState.job.sliceCost();
        }
      }
    } catch (InterruptedException e) {
      throw ExecutionContext.cancelledBy(e);
    } finally {
      open.stream().filter(JobState::hasSlices).forEach(e -> e.checkpoint.leave(e::progress));
    }
  }
}
