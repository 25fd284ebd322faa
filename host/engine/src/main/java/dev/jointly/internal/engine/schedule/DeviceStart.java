package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.plan.Work;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;

/**
 * Whether a device's start has been paid for. By the break-even rule of the ski-rental problem, it
 * is started once the predicted time that it would have saved equals the cost of starting it, which
 * loses at most that cost again. Only predictions count, never the clock. Thread-safe.
 */
final class DeviceStart {
  private double forgone;
  private boolean asked;
  private boolean used;

  /** What starting adds to some work's time, unless earlier work has run on the device. */
  synchronized double seconds(Work work, Rates rates) {
    double seconds = 0;
    for (Kernel kernel : Kernel.values()) {
      seconds += !used && work.operations(kernel) > 0 ? rates.startSeconds() : 0;
    }
    return seconds;
  }

  /** The part of a start of so many seconds that should not count against the device. */
  synchronized double credit(double start) {
    return asked ? start : Math.min(start, forgone);
  }

  /** Notes that its driver has been started, or has failed to start. */
  synchronized void noteAsked() {
    asked = true;
  }

  synchronized void noteUsed() {
    used = true;
  }

  /** Notes work that ran elsewhere, and that the device would have done so much sooner. */
  synchronized void noteForgone(double seconds) {
    forgone += seconds;
  }
}
