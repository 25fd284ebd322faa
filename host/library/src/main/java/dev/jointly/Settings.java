package dev.jointly;

import com.sun.management.OperatingSystemMXBean;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.internal.io.SettingsFile;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.schedule.Cluster;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Where work runs, and within which limits. Immutable. A value out of range raises {@link
 * BadInputException}.
 *
 * @param backend one of {@link #BACKENDS}; a named backend runs or fails, and is never swapped
 * @param threads how many threads may share a step; it never changes an answer's bits
 * @param maxMemory a cap in bytes on each call's tables and scratch, at least 1 MiB
 * @param maxTime work that is predicted to take longer is refused before it starts
 * @param oneOff whether the process ends after one call, so that a backend's warm-up counts against
 *     it
 * @param checkpoint where exact sums are saved as they go, and resumed from
 */
public record Settings(
    String backend,
    int threads,
    long maxMemory,
    Duration maxTime,
    boolean oneOff,
    Optional<Checkpoint> checkpoint) {
  /** The names that select a backend. */
  public static final List<String> BACKENDS =
      List.of(Scheduler.AUTO, "scalar", "simd", "cuda", Cluster.BACKEND);

  /** The settings that can be written as text, named as their flags are. */
  public static final List<String> KEYS = List.of("backend", "threads", "max-memory", "max-time");

  private static final int MAX_THREADS = 4096;
  private static final long MIN_MEMORY = 1 << 20;
  private static final long MAX_MEMORY = 1L << 60;

  /** Asks about the machine once, and only if the defaults are wanted. */
  private static final class Machine {
    static final long BYTES =
        ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
  }

  /** Settings with no checkpoint. */
  public Settings(String backend, int threads, long maxMemory, Duration maxTime, boolean oneOff) {
    this(backend, threads, maxMemory, maxTime, oneOff, Optional.empty());
  }

  /** Checks each value. */
  public Settings {
    if (!BACKENDS.contains(backend)) {
      throw Words.unknown("backend", backend, BACKENDS);
    }
    if (threads < 1 || threads > MAX_THREADS) {
      throw new BadInputException(
          "the number of threads must be from 1 to " + MAX_THREADS + ", but is " + threads);
    }
    if (maxMemory < MIN_MEMORY) {
      throw new BadInputException(
          "the memory cap must be at least 1m, but is " + Amounts.bytes((double) maxMemory));
    }
    if (!maxTime.isPositive()) {
      throw new BadInputException("the time limit must be more than zero");
    }
    // No machine has more, and sums of sizes stay clear of overflow.
    maxMemory = Math.min(maxMemory, MAX_MEMORY);
  }

  /**
   * The cheapest backend, all processors, half the memory that the machine or container allows, and
   * 10 minutes. Neither the environment nor any file is read.
   */
  public static Settings defaults() {
    int processors = Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
    return new Settings(
        Scheduler.AUTO, processors, Machine.BYTES / 2, Duration.ofMinutes(10), false);
  }

  /**
   * The defaults, overridden by a config file, then by the environment, then by flags.
   *
   * @param config the file; without one, {@code jointly.yaml} in the working folder if it exists
   * @param environment variables such as {@code JOINTLY_MAX_MEMORY}; a blank one counts as unset
   * @param flags values by {@link #KEYS key}
   */
  public static Settings layered(
      Optional<Path> config, Map<String, String> environment, Map<String, String> flags) {
    Settings settings = defaults();
    Path file = config.orElse(Path.of("jointly.yaml"));
    if (config.isPresent() || Files.exists(file)) {
      settings = SettingsFile.read(file, KEYS, settings, Settings::with);
    }
    for (String key : KEYS) {
      String variable = "JOINTLY_" + key.toUpperCase(Locale.ROOT).replace('-', '_');
      String value = environment.getOrDefault(variable, "");
      settings = value.isBlank() ? settings : settings.with(variable, key, value);
    }
    for (Map.Entry<String, String> flag : flags.entrySet()) {
      settings = settings.with("--" + flag.getKey(), flag.getKey(), flag.getValue());
    }
    return settings;
  }

  /** These settings with another backend. */
  public Settings withBackend(String name) {
    return new Settings(name, threads, maxMemory, maxTime, oneOff, checkpoint);
  }

  /** These settings with another number of threads. */
  public Settings withThreads(int count) {
    return new Settings(backend, count, maxMemory, maxTime, oneOff, checkpoint);
  }

  /** These settings with another memory cap, in bytes. */
  public Settings withMaxMemory(long bytes) {
    return new Settings(backend, threads, bytes, maxTime, oneOff, checkpoint);
  }

  /** These settings with a memory cap such as {@code 512m} or {@code 1.5g}, in powers of 1024. */
  public Settings withMaxMemory(String size) {
    return withMaxMemory(Units.bytes(size));
  }

  /** These settings with another limit on predicted time. */
  public Settings withMaxTime(Duration time) {
    return new Settings(backend, threads, maxMemory, time, oneOff, checkpoint);
  }

  /** These settings with a limit such as {@code 90s}, {@code 10m} or {@code 2h}. */
  public Settings withMaxTime(String time) {
    return withMaxTime(Units.time(time));
  }

  /** These settings for a process that ends after one call, or for one that does not. */
  public Settings withOneOff(boolean once) {
    return new Settings(backend, threads, maxMemory, maxTime, once, checkpoint);
  }

  /** These settings for a run that is saved in a file, and resumed from it if it exists. */
  public Settings withCheckpoint(Path file) {
    return withCheckpoint(new Checkpoint(file));
  }

  /** As {@link #withCheckpoint(Path)}, with more to know the run by. */
  public Settings withCheckpoint(Checkpoint saved) {
    return new Settings(backend, threads, maxMemory, maxTime, oneOff, Optional.of(saved));
  }

  /** These settings with one of the {@link #KEYS} set from text. */
  public Settings with(String key, String value) {
    String text = value.strip();
    return switch (key) {
      case "backend" -> withBackend(text);
      case "threads" -> withThreads(Numbers.whole(text, "the number of threads", 1, MAX_THREADS));
      case "max-memory" -> withMaxMemory(text);
      case "max-time" -> withMaxTime(text);
      default -> throw Words.unknown("setting", key, KEYS);
    };
  }

  private Settings with(String place, String key, String value) {
    try {
      return with(key, value);
    } catch (BadInputException e) {
      throw new BadInputException(place + ": " + e.getMessage());
    }
  }
}
