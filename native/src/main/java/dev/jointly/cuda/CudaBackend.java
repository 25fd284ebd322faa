package dev.jointly.cuda;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.Workspace;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The backend on the first NVIDIA card that the driver shows. Creating it loads nothing: the driver
 * starts, and every kernel is checked against the scalar reference, when it is first needed.
 */
public final class CudaBackend implements Backend {
  /**
   * Estimates, not measurements: about half of what the data sheet of a data-centre card allows.
   * The start-up, about half a second, is spread over the kernels that a plan usually calls. A
   * launch or a copy takes about 8 µs, and a plan makes about one for every two of its steps.
   */
  private static final Rates ESTIMATES =
      new Rates(
          Map.of(
              Kernel.PRODUCT, 100e9,
              Kernel.LOG_PRODUCT, 50e9,
              Kernel.CONTRACT, 10e12,
              Kernel.SWEEP, 700e9,
              Kernel.TRANSFER, 2000e9,
              Kernel.MAP, 80e9,
              Kernel.EXTENT, 150e9),
          1,
          4e-6,
          0.15);

  private @Nullable Device device;
  private @Nullable String obstacle;

  /** Creates the backend without looking for a card. */
  public CudaBackend() {}

  /** A view of a card that has yet to be trusted, for the self-check. It is never closed. */
  CudaBackend(Device device) {
    this.device = device;
  }

  @Override
  public String name() {
    return "cuda";
  }

  @Override
  public boolean isDevice() {
    return true;
  }

  @Override
  public synchronized Optional<String> obstacle() {
    if (device == null && obstacle == null) {
      try {
        DriverLoader.load();
        device = Device.start();
      } catch (BackendException e) {
        obstacle = e.getMessage();
      }
    }
    return Optional.ofNullable(obstacle);
  }

  private synchronized Device device() {
    Optional<String> reason = obstacle();
    if (device == null) {
      throw new BackendException(reason.orElseThrow());
    }
    return device;
  }

  @Override
  public synchronized String description() {
    return obstacle().isEmpty() ? device().description() : "no usable card";
  }

  /** Estimates for a data-centre card, whatever card there is. None was measured. */
  @Override
  public Rates rates() {
    return ESTIMATES;
  }

  /** Nearly all that was free on the card when it was started. */
  @Override
  public long capacity() {
    return device().capacity();
  }

  @Override
  public synchronized Workspace open(long entries, long maxBytes) {
    return device().open(entries, maxBytes);
  }

  /** Frees everything on the card, as soon as any open workspaces are closed too. */
  @Override
  public synchronized void close() {
    Device started = device;
    device = null;
    obstacle = null;
    if (started != null) {
      started.streams().close();
    }
  }
}
