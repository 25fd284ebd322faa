package dev.jointly.internal.engine.schedule;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Workspace;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The backend for some work.
 *
 * @param backend the one to run on
 * @param seconds the predicted time on each backend, by name
 * @param reason why this one
 */
public record BackendChoice(Backend backend, Map<String, Double> seconds, String reason) {
  /** The predicted time on the chosen backend. */
  public double predicted() {
    return seconds.getOrDefault(backend.name(), Double.NaN);
  }

  /** A workspace on the chosen backend, or an error that says how much memory was lacking. */
  public Workspace open(long entries, long maxBytes) {
    return Dispatch.open(backend, entries, maxBytes);
  }

  /** The same choice for a share of the work. */
  BackendChoice times(double share) {
    Map<String, Double> scaled = new LinkedHashMap<>(seconds);
    scaled.replaceAll((_, whole) -> whole * share);
    return new BackendChoice(backend, Collections.unmodifiableMap(scaled), reason);
  }
}
