package dev.jointly.cli;

import dev.jointly.ProgressListener;
import dev.jointly.internal.engine.schedule.Amounts;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/** One line that appears after a second of work, and is wiped when the work ends. */
final class ProgressBar implements ProgressListener, AutoCloseable {
  private static final long QUIET_NANOS = 1_000_000_000;
  private static final int CELLS = 24;

  private final PrintWriter terminal;
  private final LongSupplier clock;
  private final long start;
  private int width;

  ProgressBar(PrintWriter terminal, LongSupplier clock) {
    this.terminal = terminal;
    this.clock = clock;
    start = clock.getAsLong();
  }

  @Override
  public void progress(double fraction, Duration timeLeft) {
    if (clock.getAsLong() - start >= QUIET_NANOS) {
      int filled = (int) (fraction * CELLS);
      draw(
          "[%s%s] %3d%%  %s left"
              .formatted(
                  "#".repeat(filled),
                  "-".repeat(CELLS - filled),
                  (int) (100 * fraction),
                  Amounts.time((double) timeLeft.toSeconds() + 1)));
    }
  }

  @Override
  public void close() {
    if (width > 0) {
      draw("");
      terminal.print('\r');
      terminal.flush();
    }
  }

  private void draw(String line) {
    width = Math.max(width, line.length());
    terminal.print("\r" + line + " ".repeat(width - line.length()));
    terminal.flush();
  }
}
