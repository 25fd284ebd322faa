package dev.jointly.kernels;

import java.util.Optional;

/**
 * A place where the kernels run. Thread-safe; each caller opens a workspace of its own. Backends in
 * other jars are found by {@link java.util.ServiceLoader}, so creating one must cost nothing.
 */
public interface Backend extends AutoCloseable {
  /** The name that selects this backend. */
  String name();

  /** Why this backend cannot run here, or nothing if it can. Finding out may take a moment. */
  Optional<String> obstacle();

  /** What a usable backend runs on, in a few words. */
  String description();

  /**
   * Typical speeds, which stand in until this machine's are measured. Answers at once, usable or
   * not.
   */
  Rates rates();

  /** What the first use of a kernel costs a process, while it is compiled. Answers at once. */
  default double compileSeconds(Kernel kernel) {
    return 0;
  }

  /**
   * Whether the kernels run on a device of their own. A call then costs microseconds and may return
   * before its work is done, so plans for it have fewer and larger steps.
   */
  default boolean isDevice() {
    return false;
  }

  /** The most bytes that a workspace of a usable backend can have, whatever the cap. */
  default long capacity() {
    return Long.MAX_VALUE;
  }

  /**
   * Reserves memory for tables. Its contents are undefined.
   *
   * @param entries how many doubles the tables need
   * @param maxBytes a cap on tables and scratch together, at least {@link Workspace#leastBytes}; a
   *     tight cap costs threads, never bits
   * @throws OutOfMemoryError if the machine cannot supply the memory
   */
  Workspace open(long entries, long maxBytes);

  /** A usable backend's kernels for data in the host's memory. A device or a cluster has none. */
  default Optional<HostKernels> hostKernels() {
    return Optional.empty();
  }

  /** Frees the memory and threads that are kept between workspaces. */
  @Override
  void close();
}
