package dev.jointly.kernels;

import java.util.Map;

/**
 * How fast a backend is.
 *
 * @param perSecond each kernel's operations per second on one thread, once warm
 * @param threads how many threads share a large step
 * @param stepSeconds the cost of calling any kernel
 * @param startSeconds what the backend's first use in a process costs on top; on a device, what
 *     each kernel's does
 */
public record Rates(
    Map<Kernel, Double> perSecond, int threads, double stepSeconds, double startSeconds) {
  /** The time that warm threads need for this many operations of a kernel. */
  public double seconds(Kernel kernel, double operations) {
    return operations / (perSecond.getOrDefault(kernel, 0.0) * threads);
  }
}
