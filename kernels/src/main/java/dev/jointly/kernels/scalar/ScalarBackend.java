package dev.jointly.kernels.scalar;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.cpu.MemoryPool;
import java.util.Map;
import java.util.Optional;

/** The reference backend: one thread of plain Java, usable everywhere. */
public final class ScalarBackend implements Backend {
  /** The name that selects this backend. */
  public static final String NAME = "scalar";

  /** The reference forms, which also serve work too small to repay any choice. */
  public static final HostKernels HOST_KERNELS =
      new HostKernels(
          NAME,
          new ScalarDensePass(),
          new ScalarProbitPass(),
          new ScalarHeatBath(),
          new ScalarScan());

  private static final Rates RATES =
      new Rates(
          Map.of(
              Kernel.PRODUCT, 0.3e9,
              Kernel.LOG_PRODUCT, 0.04e9,
              Kernel.CONTRACT, 2e9,
              Kernel.SWEEP, 1e9,
              Kernel.TRANSFER, 1.5e9,
              Kernel.MAP, 0.1e9,
              Kernel.EXTENT, 0.5e9),
          1,
          0.3e-6,
          0.01);

  private final MemoryPool memory = new MemoryPool();

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Optional<String> obstacle() {
    return Optional.empty();
  }

  @Override
  public String description() {
    return "plain Java on one thread";
  }

  @Override
  public Rates rates() {
    return RATES;
  }

  @Override
  public Workspace open(long entries, long maxBytes) {
    return new ScalarWorkspace(memory, entries, maxBytes);
  }

  @Override
  public Optional<HostKernels> hostKernels() {
    return Optional.of(HOST_KERNELS);
  }

  @Override
  public void close() {
    memory.close();
  }
}
