package dev.jointly.internal.engine.schedule;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Workspace;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The backend for some work.
 *
 * @param backend the one to run on
 * @param seconds the predicted time on each backend, by name
 * @param reason why this one
 * @param start the part of the chosen backend's time that only its first use costs
 * @param devices what running the work means for each device's start
 */
public record BackendChoice(
    Backend backend,
    Map<String, Double> seconds,
    String reason,
    double start,
    List<Device> devices) {
  /** A device that was chosen, or that would be faster than the choice if it had been started. */
  static final class Device {
    private final DeviceStart account;
    private final double start;
    private final double saving;

    /** The saving is zero for the device that was chosen. */
    Device(DeviceStart account, double start, double saving) {
      this.account = account;
      this.start = start;
      this.saving = saving;
    }
  }

  /** A choice in which no start plays a part. */
  public BackendChoice(Backend backend, Map<String, Double> seconds, String reason) {
    this(backend, seconds, reason, 0, List.of());
  }

  /** The predicted time of each later run of the same work. */
  public double repeated() {
    return predicted() - start;
  }

  /** Notes that the work has run once. */
  void noteRun() {
    for (Device device : devices) {
      if (device.saving > 0) {
        device.account.noteForgone(device.saving);
      } else {
        device.account.noteUsed();
      }
    }
  }

  /** Whether a faster device's start has since been paid for, so that it is worth asking. */
  boolean isOutdated() {
    for (Device device : devices) {
      if (device.saving > 0 && device.saving > device.start - device.account.credit(device.start)) {
        return true;
      }
    }
    return false;
  }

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
    return new BackendChoice(
        backend, Collections.unmodifiableMap(scaled), reason, start * share, devices);
  }
}
