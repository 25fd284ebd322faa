package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.checkpoint.JobCheckpoint;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.JobProgress;
import dev.jointly.internal.engine.run.Subtotal;
import java.util.Optional;
import java.util.function.DoubleConsumer;

/** A job under way: where it stands, and where that is saved. */
final class JobState {
  final Job job;
  final JobCheckpoint checkpoint;
  final Subtotal subtotal;

  /** The slices that the subtotal is of, which an earlier release may have chosen. */
  private final Optional<JobProgress> start;

  /** The first of the program's slices that the subtotal lacks. */
  long next;

  JobState(Job job, JobCheckpoint checkpoint) {
    this.job = job;
    this.checkpoint = checkpoint;
    start = checkpoint.start();
    subtotal = start.isEmpty() ? new Subtotal(job) : new Subtotal(job, start.get().numbers());
    if (start.isPresent()) {
      next = start.get().continues(job) && !subtotal.gaveUp() ? start.get().next() : job.slices();
    }
  }

  /** Sums what is left of slices that are not the program's, after which it has none to do. */
  void finishOtherSlices(Engine engine, DoubleConsumer progress) {
    if (start.isPresent() && !start.get().continues(job) && !subtotal.gaveUp()) {
      JobProgress from = start.get();
      engine.addByOwnPlans(job, from.sliced(), from.next(), from.slices(job), subtotal, progress);
    }
  }

  /** Whether the program has slices to run. */
  boolean hasSlices() {
    return next < job.slices();
  }

  JobProgress progress() {
    return JobProgress.of(job, next, subtotal);
  }
}
