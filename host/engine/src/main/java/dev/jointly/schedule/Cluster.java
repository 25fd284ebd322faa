package dev.jointly.schedule;

import java.time.Duration;
import java.util.Optional;

/**
 * Other machines, which can run some of a program's slices each. It only carries a {@link Batch} to
 * them and the results back; the batch says what a task does. Thread-safe.
 */
public interface Cluster {
  /** The name of the backend that a cluster stands behind. */
  String BACKEND = "spark";

  /** Why it cannot run, or nothing if it can. Finding out may start it. */
  Optional<String> obstacle();

  /** How many tasks a usable cluster runs at once. This never changes an answer's bits. */
  int slots();

  /** How many threads each of them has. */
  int threadsPerTask();

  /** Starts every task of a batch, in order, and returns at once. */
  Running start(Batch batch);

  /** Numbered tasks, as a value made of records, lists and arrays: all that has to travel. */
  interface Batch {
    /** How many tasks there are. */
    int size();

    /**
     * Runs a task in this process, on its best backend.
     *
     * @param poll called after each step; it may throw to cancel
     * @return what {@link Running#take} has to hand back for this task
     */
    double[][] run(int task, int threads, Runnable poll);
  }

  /** A batch under way. */
  interface Running extends AutoCloseable {
    /**
     * Hands over what {@link Batch#run} gave for a task, or nothing if it has not ended in time.
     *
     * @throws dev.jointly.error.NoAnswerException if the batch has failed for good
     */
    Optional<double[][]> take(int task, Duration patience) throws InterruptedException;

    /** Cancels the tasks that have not ended. */
    @Override
    void close();
  }

  /** How the command line, which finds it as a service, comes by a cluster of its own. */
  interface Provider {
    /** What {@link #open} would run on, in a few words. Nothing is started. */
    String description(int threads);

    /** Starts a cluster that lasts until the process ends; a local one has this many threads. */
    Cluster open(int threads);
  }
}
