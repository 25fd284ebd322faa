package dev.jointly.internal.engine.schedule;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.check.KernelCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Each backend's rates on this machine: measured once, and kept in a small file. The file only
 * saves time, so one that is damaged or cannot be written is no error. Thread-safe.
 */
public final class RateCache {
  private static final Duration TRY = Duration.ofMillis(100);

  /**
   * Tries go on while a kernel looks this much slower than is typical, as it does until compiled.
   */
  private static final double COLD = 8;

  private static final int MAX_TRIES = 30;

  private final Path folder;
  private final Map<String, Optional<Rates>> known = new HashMap<>();

  /** Keeps its files in a folder, which need not exist. */
  public RateCache(Path folder) {
    this.folder = folder;
  }

  /** The cache under {@code $XDG_CACHE_HOME}, or else under {@code ~/.cache}. */
  public static RateCache ofUser() {
    String base = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    return new RateCache(
        base.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".cache", "jointly")
            : Path.of(base, "jointly"));
  }

  /** The rates of a usable backend, if they have been measured. */
  public synchronized Optional<Rates> recall(Backend backend) {
    Optional<Rates> rates = known.get(backend.name());
    if (rates == null) {
      rates = read(backend);
      known.put(backend.name(), rates);
    }
    return rates;
  }

  /** Measures a usable backend, which takes a few seconds, and replaces what was known of it. */
  public Rates measure(Backend backend) {
    Rates typical = backend.rates();
    Map<Kernel, Double> perSecond = new EnumMap<>(Kernel.class);
    StringBuilder text = new StringBuilder(machine(backend)).append('\n');
    for (Kernel kernel : Kernel.values()) {
      double cold = backend.isDevice() ? 0 : 1 / typical.seconds(kernel, COLD);
      double best = 0;
      double last = 0;
      for (int tries = 0; tries < MAX_TRIES && (best <= cold || best > 1.1 * last); tries++) {
        ExecutionContext.checkCancelled();
        last = best;
        best = Math.max(best, KernelCheck.measure(backend, kernel, TRY));
      }
      perSecond.put(kernel, best / typical.threads());
      text.append(kernel.label()).append('=').append(best / typical.threads()).append('\n');
    }
    write(file(backend), text.toString() + text.toString().hashCode() + '\n');
    Rates rates = rates(typical, perSecond);
    synchronized (this) {
      known.put(backend.name(), Optional.of(rates));
    }
    return rates;
  }

  private static Rates rates(Rates typical, Map<Kernel, Double> perSecond) {
    return new Rates(
        Collections.unmodifiableMap(perSecond),
        typical.threads(),
        typical.stepSeconds(),
        typical.startSeconds());
  }

  /** What the rates depend on. A home folder may be shared by machines of several kinds. */
  private static String machine(Backend backend) {
    return String.join(
        ", ",
        backend.description(),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors() + " processors",
        "Java " + Runtime.version().feature());
  }

  private Path file(Backend backend) {
    return folder.resolve(
        backend.name() + "-" + Integer.toHexString(machine(backend).hashCode()) + ".rates");
  }

  /** The lines are the machine, a rate for each kernel, and a check sum of all that. */
  private Optional<Rates> read(Backend backend) {
    try {
      List<String> lines = Files.readAllLines(file(backend));
      StringBuilder text = new StringBuilder(machine(backend)).append('\n');
      Map<Kernel, Double> perSecond = new EnumMap<>(Kernel.class);
      for (Kernel kernel : Kernel.values()) {
        String line = lines.get(perSecond.size() + 1);
        double rate = Double.parseDouble(line.substring(line.indexOf('=') + 1));
        perSecond.put(kernel, rate);
        text.append(kernel.label()).append('=').append(rate).append('\n');
      }
      return lines.getLast().equals(Integer.toString(text.toString().hashCode()))
          ? Optional.of(rates(backend.rates(), perSecond))
          : Optional.empty();
    } catch (IOException | IndexOutOfBoundsException | NumberFormatException e) {
      return Optional.empty();
    }
  }

  private void write(Path file, String text) {
    try {
      Path partial = Files.createTempFile(Files.createDirectories(folder), "rates", ".partial");
      Files.move(Files.writeString(partial, text), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      System.getLogger("dev.jointly").log(System.Logger.Level.DEBUG, "Rates were not saved.", e);
    }
  }
}
