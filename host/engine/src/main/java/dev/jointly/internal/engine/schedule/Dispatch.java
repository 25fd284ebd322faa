package dev.jointly.internal.engine.schedule;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.run.Run;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Workspace;
import dev.jointly.schedule.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.DoubleConsumer;

/** Runs the slices that some jobs have left, in this process or on a cluster. */
final class Dispatch {
  /** How long progress and cancelling wait for a cluster. */
  private static final Duration PATIENCE = Duration.ofMillis(50);

  private Dispatch() {}

  /** Runs them on a plan's backend, within its limits. */
  static void run(Plan plan, List<Errand> errands, DoubleConsumer progress) {
    double total = 0;
    for (Errand errand : errands) {
      total += errand.job.program().work().cost();
    }
    if (plan.choice().backend() instanceof ClusterBackend(Cluster cluster)) {
      spread(cluster, plan.limits().maxBytes(), errands, total, progress);
      return;
    }
    double done = 0;
    for (Errand errand : errands) {
      double before = done;
      double share = errand.job.program().work().cost() / total;
      if (errand.hasSlices()) {
        here(plan, errand, fraction -> progress.accept(before + share * fraction));
      }
      done += share;
    }
  }

  private static void here(Plan plan, Errand errand, DoubleConsumer progress) {
    Backend backend = plan.choice().backend();
    try (Workspace workspace = open(backend, errand.job.program(), plan.limits().maxBytes())) {
      Run run = new Run(errand.job, workspace, errand.next, errand.subtotal);
      errand.bookmark.restore(run);
      try {
        run.sumTo(errand.job.slices(), progress, () -> errand.bookmark.offer(run));
      } finally {
        errand.bookmark.leave(run::standing);
      }
    }
  }

  static Workspace open(Backend backend, Program program, long maxBytes) {
    try {
      return backend.open(program.entries(), maxBytes);
    } catch (OutOfMemoryError e) {
      String reason =
          "there is no memory for the "
              + Amounts.bytes((double) program.bytes())
              + " that the plan needs; lower --max-memory, and the work is sliced to fit";
      throw backend.isDevice() ? new BackendException(reason) : new NoAnswerException(reason);
    }
  }

  /** The results are taken in the order of the tasks, whichever end first. */
  private static void spread(
      Cluster cluster, long maxBytes, List<Errand> errands, double total, DoubleConsumer progress) {
    List<Errand> open = errands.stream().filter(Errand::hasSlices).toList();
    if (open.isEmpty()) {
      return;
    }
    long[] next = open.stream().mapToLong(errand -> errand.next).toArray();
    Batch batch = Batch.of(open.stream().map(e -> e.job).toList(), next, cluster.slots(), maxBytes);
    double done = errands.stream().mapToDouble(e -> (double) e.next * e.job.sliceCost()).sum();
    try (Cluster.Running running = cluster.start(batch)) {
      for (int task = 0; task < batch.tasks().size(); task++) {
        Optional<double[][]> results = Optional.empty();
        while (results.isEmpty()) {
          progress.accept(done / total);
          results = running.take(task, PATIENCE);
        }
        for (int s = 0; s < results.get().length; s++) {
          Batch.Share share = batch.tasks().get(task).get(s);
          Errand errand = open.get(share.job());
          errand.subtotal.add(new Subtotal(errand.job, results.get()[s]));
          errand.next = share.to();
          errand.bookmark.offer(errand::standing);
          if (!errand.hasSlices()) {
            errand.bookmark.leave(errand::standing);
          }
          done += (double) (share.to() - share.from()) * errand.job.sliceCost();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the thread was interrupted");
    } finally {
      open.stream().filter(Errand::hasSlices).forEach(e -> e.bookmark.leave(e::standing));
    }
  }
}
