package dev.jointly.kernels.simd;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.cpu.MemoryPool;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The Vector API backend. It can be created and asked about without the vector module. */
public final class SimdBackend implements Backend {
  /** The name that selects this backend. */
  public static final String NAME = "simd";

  /** One thread of a 256-bit core, which errs on the slow side for wider ones. */
  private static final Map<Kernel, Double> PER_THREAD =
      Map.of(
          Kernel.PRODUCT, 5e9,
          Kernel.LOG_PRODUCT, 0.8e9,
          Kernel.CONTRACT, 30e9,
          Kernel.SWEEP, 15e9,
          Kernel.TRANSFER, 15e9,
          Kernel.MAP, 1.5e9,
          Kernel.EXTENT, 5e9);

  /** Loading and linking the vector module, which the JVM's start-up cache cannot hold. */
  private static final double LOAD_SECONDS = 0.12;

  /** The reference goes through about so many entries in the time that one kernel takes to warm. */
  private static final long SCALAR_ALLOWANCE = 1 << 26;

  private final MemoryPool memory = new MemoryPool();
  private final Workers workers;
  private final AtomicLong scalarAllowance;

  /** Allows this many threads to share a step. */
  public SimdBackend(int threads) {
    this(new Workers(threads), false);
  }

  /**
   * Takes over a pool, which others may use until this backend is closed.
   *
   * @param oneOff whether the process may end before its lesser kernels would repay compiling
   */
  public SimdBackend(Workers workers, boolean oneOff) {
    scalarAllowance = new AtomicLong(oneOff ? SCALAR_ALLOWANCE : 0);
    this.workers = workers;
  }

  /** The vector forms if this JVM can run them, and otherwise the reference. */
  public static HostKernels bestHostKernels() {
    return VectorSupport.OBSTACLE.isEmpty() ? VectorForms.KERNELS : ScalarBackend.HOST_KERNELS;
  }

  /** Loaded on first use, since it needs the vector module. */
  private static final class VectorForms {
    static final HostKernels KERNELS =
        new HostKernels(
            NAME, new SimdDensePass(), new SimdProbitPass(), new SimdHeatBath(), new SimdScan());
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Optional<String> obstacle() {
    return VectorSupport.OBSTACLE;
  }

  @Override
  public String description() {
    int threads = workers.threads();
    return Lanes.BYTES * Byte.SIZE
        + "-bit vectors on "
        + (threads == 1 ? "one thread" : threads + " threads");
  }

  @Override
  public Rates rates() {
    int processors = Runtime.getRuntime().availableProcessors();
    return new Rates(PER_THREAD, Math.min(workers.threads(), processors), 0.3e-6, LOAD_SECONDS);
  }

  /** On two cores, with the launchers' options. A sweep has several large loops. */
  @Override
  public double compileSeconds(Kernel kernel) {
    return switch (kernel) {
      case SWEEP -> 0.35;
      case LOG_PRODUCT -> 0.2;
      case CONTRACT, PRODUCT -> 0.12;
      case TRANSFER -> 0.06;
      case MAP, EXTENT -> 0.02;
    };
  }

  @Override
  public Workspace open(long entries, long maxBytes) {
    long spare = maxBytes - Workspace.leastBytes(entries);
    int threads = Math.clamp(1 + spare / Workspace.SCRATCH_BYTES, 1, workers.threads());
    return new SimdWorkspace(memory, entries, maxBytes, workers, threads, scalarAllowance);
  }

  @Override
  public Optional<HostKernels> hostKernels() {
    return Optional.of(bestHostKernels());
  }

  @Override
  public void close() {
    workers.close();
    memory.close();
  }
}
