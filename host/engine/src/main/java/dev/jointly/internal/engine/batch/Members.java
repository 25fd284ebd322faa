package dev.jointly.internal.engine.batch;

import java.util.Arrays;

/** The members of a batch: where their log values come from, and where their results go. */
interface Members {
  int count();

  /**
   * Overwrites the buffer with a member's own log values, and returns it. Called from several
   * threads, and perhaps more than once for a member.
   */
  double[] logValues(int member, double[] buffer);

  /** The zeros to which a member's marginals are added. */
  default double[] zeros(int member, double[] buffer) {
    Arrays.fill(buffer, 0);
    return buffer;
  }

  /**
   * Takes a member's results, once. The marginals are zeros if Z is, and good only during the call.
   */
  void accept(int member, double logZ, double[] marginals);

  /**
   * Whether results add into shared totals. They then arrive in order and on the calling thread, so
   * that the totals do not depend on the number of threads.
   */
  boolean accumulates();
}
