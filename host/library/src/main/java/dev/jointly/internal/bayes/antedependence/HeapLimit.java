package dev.jointly.internal.bayes.antedependence;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;

/** Refuses a table before it can exhaust the heap. */
final class HeapLimit {
  private static final double MAX_NUMBERS = 0x1p30;

  private HeapLimit() {}

  static void require(double numbers, String what) {
    double most = Math.min(MAX_NUMBERS, Runtime.getRuntime().maxMemory() / 2.0 / Double.BYTES);
    if (numbers > most) {
      throw new NoAnswerException(
          "%s would take %s MB, and the limit is %s MB: half of the Java heap, and at most 8 GiB"
              .formatted(what, megabytes(numbers), megabytes(most)));
    }
  }

  private static String megabytes(double numbers) {
    return Words.number(numbers * Double.BYTES / 1e6, 3);
  }
}
