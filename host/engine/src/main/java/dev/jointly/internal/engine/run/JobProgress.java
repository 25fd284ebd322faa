package dev.jointly.internal.engine.run;

import java.util.Arrays;

/**
 * How far a job has come. It names no step or table, so any program can carry on from it.
 *
 * @param sliced the variables whose states number the slices
 * @param next the first slice that is still to do
 * @param numbers the {@linkplain Subtotal#numbers subtotal} of the slices before it
 */
public record JobProgress(int[] sliced, long next, double[] numbers) {
  /** After some of a job's own slices, with this subtotal. */
  public static JobProgress of(Job job, long next, Subtotal subtotal) {
    return new JobProgress(job.program().sliced(), next, subtotal.numbers());
  }

  /** How many slices there are in all. */
  public long slices(Job job) {
    return Slices.count(sliced, job.graph().levels());
  }

  /** Whether slices are left, and are those of the job's own program. */
  public boolean continues(Job job) {
    return Arrays.equals(sliced, job.program().sliced()) && next < slices(job);
  }

  /** The share of the slices that is done. */
  public double done(Job job) {
    return (double) next / (double) slices(job);
  }
}
