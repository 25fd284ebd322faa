package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.schedule.Cluster;
import java.util.ArrayList;
import java.util.List;

/**
 * Some jobs, cut into tasks for a cluster. It is a value made of records, lists and arrays, and it
 * is all that has to travel.
 *
 * @param tasks for each task, the shares that it sums one after another
 * @param maxBytes the cap on the memory of all the tasks that one process runs at once
 */
public record ClusterBatch(List<Job> jobs, List<List<Share>> tasks, long maxBytes)
    implements Cluster.Batch {
  /** A share costs at least this many of the planner's seconds, if its job does. */
  private static final double MIN_SHARE = 0.02;

  /** A job has at most so many shares, and their subtotals at most so many numbers together. */
  private static final int MAX_SHARES = 1 << 16;

  private static final int MAX_NUMBERS = 1 << 24;

  /** A task of this many seconds hides the cost of sending it. */
  private static final double LONG_TASK = 1;

  private static final int TASKS_PER_SLOT = 8;

  /** The slices of a job from {@code from} until {@code to}, which get a subtotal of their own. */
  public record Share(int job, long from, long to) {}

  /**
   * Cuts up what is left of some jobs. Where the shares end depends on each job alone, and fixes
   * the bits; how they are gathered into tasks suits the cluster.
   *
   * @param next each job's first slice that is still to do
   */
  static ClusterBatch of(List<Job> jobs, long[] next, int slots, long maxBytes) {
    double left = 0;
    for (int j = 0; j < next.length; j++) {
      left += (double) (jobs.get(j).slices() - next[j]) * jobs.get(j).sliceCost();
    }
    double enough = Math.clamp(left / TASKS_PER_SLOT / slots, MIN_SHARE, LONG_TASK);
    List<List<Share>> tasks = new ArrayList<>();
    double filled = enough;
    for (int j = 0; j < next.length; j++) {
      Job job = jobs.get(j);
      long slices = job.slices();
      long stride = stride(job);
      double sliceCost = job.sliceCost();
      for (long from = next[j], to; from < slices; from = to) {
        to = Math.min(slices, (from / stride + 1) * stride);
        if (filled >= 0.99 * enough) {
          tasks.add(new ArrayList<>());
          filled = 0;
        }
        tasks.getLast().add(new Share(j, from, to));
        filled += (double) (to - from) * sliceCost;
      }
    }
    return new ClusterBatch(jobs, tasks, maxBytes);
  }

  private static long stride(Job job) {
    int most = Math.clamp(MAX_NUMBERS / new Subtotal(job).size(), 1, MAX_SHARES);
    long least = (long) Math.ceil(MIN_SHARE / job.sliceCost());
    return Math.max(Math.ceilDiv(job.slices(), most), least);
  }

  @Override
  public int size() {
    return tasks.size();
  }

  /** Returns the {@linkplain Subtotal#numbers numbers} of each share's subtotal. */
  @Override
  public double[][] run(int task, int threads, Runnable poll) {
    List<Share> shares = tasks.get(task);
    long bytes = shares.stream().mapToLong(s -> jobs.get(s.job).program().bytes()).max().orElse(0);
    try (ExecutorSlot slot = ExecutorSlot.take(threads, bytes, maxBytes, poll)) {
      return shares.stream()
          .map(share -> slot.sum(jobs.get(share.job), share.from, share.to, poll).numbers())
          .toArray(double[][]::new);
    }
  }
}
