package dev.jointly.internal.engine.schedule;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.simd.SimdBackend;
import dev.jointly.schedule.Cluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Owns the backends, and picks one for each piece of work. Thread-safe.
 *
 * <p>Prices start from each backend's typical rates. Only the one that looks cheapest is asked
 * whether it can run, and priced again from its measured rates, since asking may start a driver. A
 * device's start counts against it until that is {@linkplain DeviceStart paid for}.
 */
public final class Scheduler implements AutoCloseable {
  /** The name that leaves the choice to the prices. */
  public static final String AUTO = "auto";

  static final String BY_NAME = "it was asked for by name";
  private static final String CHEAPEST = "it has the lowest predicted time";

  /** Work that is shorter than this does not repay looking rates up. */
  private static final double MIN_RECALLED_SECONDS = 0.02;

  /** Work on the processor that is longer than this repays measuring, unless it is hopeless. */
  private static final double MIN_MEASURED_SECONDS = 60;

  private static final double MAX_MEASURED_SECONDS = 86_400;

  private static final ScopedValue<Integer> MEMBERS = ScopedValue.newInstance();

  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

  private final List<Backend> backends;
  private final RateCache cache;
  private final String wanted;
  private final boolean oneOff;
  private final Map<String, DeviceStart> starts;

  /** How many sums share the cost of starting a backend on the processor. */
  private final int sums;

  /**
   * Creates the backends of this build, which costs nothing until one is used.
   *
   * @param wanted a backend's name, or {@link #AUTO}
   * @param oneOff whether the process ends after one call, so that warming a backend up counts
   */
  public Scheduler(String wanted, int threads, boolean oneOff) {
    this(wanted, new Workers(threads), oneOff);
  }

  /** The same on a pool that an {@link ExecutionContext} shares, and that closes with this. */
  public Scheduler(String wanted, Workers workers, boolean oneOff) {
    this(installed(workers, oneOff), RateCache.ofUser(), wanted, oneOff);
  }

  /** Takes over some backends, of which the first can always run. */
  public Scheduler(List<Backend> backends, RateCache cache, String wanted, boolean oneOff) {
    this(backends, cache, wanted, oneOff, new ConcurrentHashMap<>(), 1);
  }

  private Scheduler(
      List<Backend> backends,
      RateCache cache,
      String wanted,
      boolean oneOff,
      Map<String, DeviceStart> starts,
      int sums) {
    this.starts = starts;
    this.sums = sums;
    this.backends = List.copyOf(backends);
    this.cache = cache;
    this.wanted = wanted;
    this.oneOff = oneOff;
  }

  private static List<Backend> installed(Workers workers, boolean oneOff) {
    List<Backend> backends =
        new ArrayList<>(List.of(new ScalarBackend(), new SimdBackend(workers, oneOff)));
    for (Backend backend : ServiceLoader.load(Backend.class, Backend.class.getClassLoader())) {
      backends.add(backend);
    }
    return backends;
  }

  /** A view of the same backends, for a call that will do each of its sums about so many times. */
  public Scheduler repeating(int times) {
    return new Scheduler(backends, cache, wanted, oneOff, starts, times);
  }

  /**
   * Plans, on this thread, the sums of a batch of so many members that are summed one by one. They
   * share the cost of compiling the kernels.
   */
  public static <T> T forBatch(int members, Supplier<T> planning) {
    return ScopedValue.where(MEMBERS, Math.max(members, MEMBERS.orElse(1))).call(planning::get);
  }

  /** Every backend, usable or not; the first is the reference. */
  public List<Backend> backends() {
    return backends;
  }

  /** Measures a usable backend's rates afresh, and prices from them from now on. */
  public Rates measure(Backend backend) {
    return cache.measure(backend);
  }

  /**
   * The named backend, or else the cheapest that is usable.
   *
   * @throws NoAnswerException if the named backend cannot run
   */
  public BackendChoice choose(Work work) {
    return choose(work, work);
  }

  /**
   * Gives the chosen backend to work that calls the kernels itself. If a device fails under {@code
   * auto}, the job is called again with another. A cluster has no kernels, so this process does it.
   */
  public void runKernels(Work work, Consumer<BackendChoice> job) {
    Scheduler local = local();
    BackendChoice choice = local.choose(work);
    try {
      job.accept(choice);
      choice.noteRun();
    } catch (BackendException e) {
      job.accept(local.chooseWithout(choice.backend(), String.valueOf(e.getMessage()), work));
    }
  }

  /** The backend that {@link #runKernels} would give, for work that may never run. */
  public BackendChoice chooseKernels(Work work) {
    return local().choose(work);
  }

  private Scheduler local() {
    return wanted.equals(Cluster.BACKEND)
        ? new Scheduler(backends, cache, AUTO, oneOff, starts, sums)
        : this;
  }

  /** As {@link #choose(Work)}, where a device would do the job another way. */
  BackendChoice choose(Work work, Work onDevice) {
    return choose(new ArrayList<>(backends), work, onDevice, CHEAPEST);
  }

  /** As {@link #choose(Work)}, when a backend has turned out unable to do this job. */
  BackendChoice chooseWithout(Backend failed, String why, Work work) {
    List<Backend> others = new ArrayList<>(backends);
    return choose(others, work, work, ruleOut(others, failed, why));
  }

  /**
   * A backend's price for some work.
   *
   * @param warm the time once it has started
   * @param start what starting adds
   * @param credit the part of the start that has been paid for, or that other sums will share
   */
  private record Price(double warm, double start, double credit) {
    double owed() {
      return warm + (start - credit);
    }
  }

  private BackendChoice choose(List<Backend> open, Work work, Work onDevice, String reason) {
    Map<Backend, Price> prices = new LinkedHashMap<>();
    for (Backend backend : open) {
      prices.put(backend, price(backend.isDevice() ? onDevice : work, backend, backend.rates()));
    }
    for (List<Backend> examined = new ArrayList<>(); ; ) {
      Backend best = wanted.equals(AUTO) ? cheapest(prices) : named();
      if (examined.contains(best)) {
        return choice(best, prices, wanted.equals(AUTO) ? reason : BY_NAME);
      }
      examined.add(best);
      Optional<String> obstacle = best.obstacle();
      if (best.isDevice()) {
        start(best).noteAsked();
      }
      try {
        if (obstacle.isEmpty()) {
          Work own = best.isDevice() ? onDevice : work;
          prices.put(best, price(own, best, rates(best, own)));
        }
      } catch (BackendException | OutOfMemoryError e) {
        obstacle = Optional.of("measuring it failed: " + e.getMessage());
      }
      if (obstacle.isPresent()) {
        prices.remove(best);
        reason = ruleOut(open, best, obstacle.get());
      }
    }
  }

  private static Backend cheapest(Map<Backend, Price> prices) {
    Map.Entry<Backend, Price> best = prices.entrySet().iterator().next();
    for (Map.Entry<Backend, Price> entry : prices.entrySet()) {
      best = entry.getValue().owed() < best.getValue().owed() ? entry : best;
    }
    return best.getKey();
  }

  private BackendChoice choice(Backend best, Map<Backend, Price> prices, String reason) {
    Price chosen = Objects.requireNonNull(prices.get(best));
    Map<String, Double> seconds = new LinkedHashMap<>();
    List<BackendChoice.Device> devices = new ArrayList<>();
    for (Map.Entry<Backend, Price> entry : prices.entrySet()) {
      Backend backend = entry.getKey();
      Price price = entry.getValue();
      seconds.put(backend.name(), price.warm + price.start);
      double saving = wanted.equals(AUTO) ? chosen.warm - price.warm : 0;
      if (backend.isDevice() && (backend.equals(best) || saving > 0)) {
        devices.add(new BackendChoice.Device(start(backend), price.start, saving));
      }
      if (wanted.equals(AUTO) && price.warm + price.start < chosen.warm + chosen.start) {
        reason = CHEAPEST + " apart from its start, which is paid for";
      } else if (saving > MIN_RECALLED_SECONDS && !backend.isDevice() && reason.equals(CHEAPEST)) {
        reason +=
            ", counting the %s that %s takes to compile its kernels"
                .formatted(Amounts.time(price.start), backend.name());
      }
    }
    return new BackendChoice(
        best, Collections.unmodifiableMap(seconds), reason, chosen.start, List.copyOf(devices));
  }

  private DeviceStart start(Backend device) {
    DeviceStart fresh = new DeviceStart();
    return Objects.requireNonNullElse(starts.putIfAbsent(device.name(), fresh), fresh);
  }

  private Backend named() {
    for (Backend backend : backends) {
      if (backend.name().equals(wanted)) {
        return backend;
      }
    }
    throw new NoAnswerException(
        cannotRun(
            wanted,
            wanted.equals(Cluster.BACKEND)
                ? "it has no kernels of its own, and only sums on a cluster given to Jointly.open"
                : "it is not installed"));
  }

  /**
   * Most machines have no device, so only a missing backend on the processor is worth a warning.
   */
  private String ruleOut(List<Backend> open, Backend backend, String why) {
    String reason = cannotRun(backend.name(), why);
    if (!wanted.equals(AUTO) || backend.equals(backends.getFirst())) {
      throw new NoAnswerException(reason);
    }
    open.remove(backend);
    if (!backend.isDevice() && REPORTED.add(backend.name())) {
      System.getLogger("dev.jointly")
          .log(System.Logger.Level.WARNING, "Running on a slower backend, since " + reason + ".");
    }
    return CHEAPEST + ", since " + reason;
  }

  static String cannotRun(String name, String obstacle) {
    return "the " + name + " backend cannot run: " + obstacle;
  }

  /**
   * Devices differ a hundredfold and are quick to measure, so one is measured before it is chosen.
   */
  private Rates rates(Backend backend, Work work) {
    double seconds = work.seconds(backend.rates());
    boolean contending = backend.isDevice() && wanted.equals(AUTO);
    if (seconds < MIN_RECALLED_SECONDS && !contending) {
      return backend.rates();
    }
    Optional<Rates> known = cache.recall(backend);
    if (known.isEmpty()
        && (contending || (seconds > MIN_MEASURED_SECONDS && seconds < MAX_MEASURED_SECONDS))) {
      return cache.measure(backend);
    }
    return known.orElse(backend.rates());
  }

  private Price price(Work work, Backend backend, Rates rates) {
    if (backend.isDevice()) {
      double start = start(backend).seconds(work, rates);
      double credit = Math.max(start(backend).credit(start), start - start / sums);
      return new Price(work.seconds(rates), start, credit);
    }
    double start = oneOff ? rates.startSeconds() : 0;
    for (Kernel kernel : Kernel.values()) {
      start += oneOff && work.operations(kernel) > 0 ? backend.compileSeconds(kernel) : 0;
    }
    return new Price(work.seconds(rates), start, start - start / sums / MEMBERS.orElse(1));
  }

  @Override
  public void close() {
    for (Backend backend : backends) {
      backend.close();
    }
  }
}
