package dev.jointly;

import java.util.function.DoubleConsumer;
import java.util.function.LongSupplier;

/** Turns the engine's report of every step into a few reports with the time left. */
final class Pace implements DoubleConsumer {
  private static final long INTERVAL_NANOS = 100_000_000;

  private record Mark(long nanos, double fraction) {}

  private final ProgressListener listener;
  private final double predictedSeconds;
  private final LongSupplier clock;
  private final long created;
  private long start;
  private long due;

  // The pace is taken from the older mark, which trails at a quarter to a half of the time so far.
  // That forgets the slow start of a cold JVM, and still spans many steps.
  private Mark older;
  private Mark newer;

  /** With a prediction of 0, the first estimates come from the time that has passed. */
  Pace(ProgressListener listener, double predictedSeconds, LongSupplier clock) {
    this.listener = listener;
    this.predictedSeconds = predictedSeconds;
    this.clock = clock;
    start = clock.getAsLong();
    created = start;
    due = start;
    older = new Mark(start, Double.POSITIVE_INFINITY);
    newer = older;
  }

  @Override
  public void accept(double fraction) {
    long now = clock.getAsLong();
    if (now - due < 0) {
      return;
    }
    due = now + INTERVAL_NANOS;
    if (fraction < newer.fraction) {
      start = now;
      older = new Mark(now, fraction);
      newer = older;
    } else if (now - newer.nanos >= newer.nanos - start) {
      older = newer;
      newer = new Mark(now, fraction);
    }
    double whole =
        fraction > older.fraction
            ? (double) (now - older.nanos) * 1e-9 / (fraction - older.fraction)
            : predictedSeconds > 0 || fraction <= 0
                ? predictedSeconds
                : (double) (now - created) * 1e-9 / fraction;
    double done = Math.min(fraction, 1);
    listener.progress(done, Units.duration(whole * (1 - done)));
  }
}
