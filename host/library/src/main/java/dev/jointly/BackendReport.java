package dev.jointly;

import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/**
 * One backend on this machine.
 *
 * @param description what it runs on if it is usable, and otherwise why it is not
 * @param rates each kernel's measured operations per second; empty if it is not usable
 */
public record BackendReport(
    String name, boolean usable, String description, Map<Kernel, Double> rates) {

  static BackendReport measure(Backend backend, Scheduler scheduler) {
    Optional<String> obstacle = backend.obstacle();
    if (obstacle.isPresent()) {
      return new BackendReport(backend.name(), false, obstacle.get(), Map.of());
    }
    Map<Kernel, Double> rates = new EnumMap<>(Kernel.class);
    try {
      Rates measured = scheduler.measure(backend);
      for (Kernel kernel : Kernel.values()) {
        rates.put(kernel, 1 / measured.seconds(kernel, 1));
      }
    } catch (BackendException | OutOfMemoryError e) {
      return new BackendReport(backend.name(), false, String.valueOf(e.getMessage()), Map.of());
    }
    return new BackendReport(
        backend.name(), true, backend.description(), Collections.unmodifiableMap(rates));
  }
}
