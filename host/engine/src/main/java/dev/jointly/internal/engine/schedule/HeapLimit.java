package dev.jointly.internal.engine.schedule;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;

/** Refuses a table before it can exhaust the heap. */
public final class HeapLimit {
  private static final double MAX_DOUBLES = 0x1p30;

  private HeapLimit() {}

  /** Refuses so many numbers, which a noun phrase names, if they would take half of the heap. */
  public static void require(double doubles, String what) {
    double limit = Math.min(MAX_DOUBLES, Runtime.getRuntime().maxMemory() / 2.0 / Double.BYTES);
    if (doubles > limit) {
      throw new NoAnswerException(
          "%s would take %s MB, and the limit is %s MB: half of the Java heap, and at most 8 GiB"
              .formatted(what, megabytes(doubles), megabytes(limit)));
    }
  }

  private static String megabytes(double doubles) {
    return Words.number(doubles * Double.BYTES / 1e6, 3);
  }
}
