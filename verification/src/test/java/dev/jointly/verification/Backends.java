package dev.jointly.verification;

import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Backend;
import java.util.List;

/** The backends under test. They come from the scheduler, so a new one joins every test unasked. */
public final class Backends {
  /** The tag of the tests that run again in a JVM of each vector width. */
  public static final String EVERY_WIDTH = "every-width";

  /** Names {@link #usable} as the source of a parameterised test. */
  public static final String USABLE = "dev.jointly.verification.Backends#usable";

  private Backends() {}

  /** The names of the backends that can run here, the reference first. */
  public static List<String> usable() {
    try (Scheduler scheduler = new Scheduler(Scheduler.AUTO, 1, false)) {
      return scheduler.backends().stream()
          .filter(backend -> backend.obstacle().isEmpty())
          .map(Backend::name)
          .toList();
    }
  }

  /** A fresh backend, for the caller to close. Its siblings hold nothing until they are used. */
  public static Backend open(String name, int threads) {
    return new Scheduler(name, threads, false)
        .backends().stream().filter(backend -> backend.name().equals(name)).findAny().orElseThrow();
  }
}
