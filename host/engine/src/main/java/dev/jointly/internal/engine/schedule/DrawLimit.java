package dev.jointly.internal.engine.schedule;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;

/** The limit on draws, which are held on the Java heap. */
public final class DrawLimit {
  /** The scratch of one draw in one step. */
  private static final int SCRATCH_BYTES = 48;

  private DrawLimit() {}

  /** Refuses draws that would take more than half of the heap. */
  public static void require(long count, int variables, int bytesEach) {
    double each = (double) variables * bytesEach + SCRATCH_BYTES;
    double room = (double) Runtime.getRuntime().maxMemory() / 2;
    if ((double) count * each > room || count > 1 << 30) {
      throw new NoAnswerException(
          "%s of %s need %s, and the limit is %s, half of the Java heap; make at most %s at a time, each batch with its own --seed"
              .formatted(
                  Words.count(count, "draw"),
                  Words.count(variables, "variable"),
                  Amounts.bytes((double) count * each),
                  Amounts.bytes(room),
                  (long) Math.min(room / each, 1 << 30)));
    }
  }
}
