package dev.jointly.internal.engine.checkpoint;

import java.util.function.LongSupplier;

/** When to save: every second at first and every minute later, but for 5% of the time at most. */
final class SaveSchedule {
  private static final double WORK_PER_SAVE = 20;

  /** What is assumed of a disk until a save has been timed. */
  private static final double BYTES_PER_SECOND = 500e6;

  private final LongSupplier clock;
  private final long opened;
  private long saved;
  private double cost;

  SaveSchedule(LongSupplier clock) {
    this.clock = clock;
    opened = clock.getAsLong();
    saved = opened;
  }

  /** Whether the work since the last save repays a save like it. */
  boolean repays() {
    return since(saved) >= WORK_PER_SAVE * cost;
  }

  /** Whether it is time for a save that has this many bytes of tables. */
  boolean due(long bytes) {
    double interval = Math.clamp(since(opened) / WORK_PER_SAVE, 1, 60);
    return repays()
        && since(saved) >= Math.max(interval, WORK_PER_SAVE * (double) bytes / BYTES_PER_SECOND);
  }

  /** The clock's reading, for {@link #repaysTables}. */
  long now() {
    return clock.getAsLong();
  }

  /** Whether a slice that began then has lasted long enough to be saved, and not done again. */
  boolean repaysTables(long began, long bytes) {
    return since(began) >= Math.max(1, WORK_PER_SAVE * (double) bytes / BYTES_PER_SECOND);
  }

  /** Times a save. */
  void time(Runnable save) {
    long start = clock.getAsLong();
    save.run();
    cost = since(start);
    saved = clock.getAsLong();
  }

  private double since(long nanos) {
    return (double) (clock.getAsLong() - nanos) * 1e-9;
  }
}
