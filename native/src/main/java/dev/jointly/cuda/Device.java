package dev.jointly.cuda;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.CudaWorkspace.Kernels;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A card with its kernels loaded.
 *
 * @param capacity the most bytes that a workspace can have
 */
record Device(StreamPool streams, Kernels kernels, String description, long capacity) {
  /** Left free for the driver's own needs. */
  private static final long RESERVED_BYTES = 256L << 20;

  /**
   * Starts the first card with the fastest tile that passes the self-check.
   *
   * @throws BackendException with the reason if the card cannot be used
   */
  static Device start() {
    Context context = new Context();
    StreamPool streams = new StreamPool(context);
    try (Cleanup undo = new Cleanup()) {
      undo.add(streams::close);
      Device device = checked(context, streams);
      undo.cancel();
      return device;
    } catch (OutOfMemoryError e) {
      throw new BackendException("the card has too little free memory (" + e.getMessage() + ")");
    }
  }

  private static Device checked(Context context, StreamPool streams) {
    Entrywise entrywise = new Entrywise(context);
    Products products = new Products(context);
    Sweeps sweeps = new Sweeps(context);
    KernelFunction smallSteps = SmallSteps.kernel(context);
    Transfers transfers = new Transfers(context);
    long capacity = capacity(context.freeBytes());
    // The matrix product comes last, since it relies on the general one.
    List<Kernel> unchecked = new ArrayList<>(List.of(Kernel.values()));
    unchecked.remove(Kernel.CONTRACT);
    String setback = "";
    String fault = "";
    for (Tile tile : Tile.supportedBy(context)) {
      Contractions contractions;
      TiledProducts tiled;
      try {
        contractions = new Contractions(context, tile, products);
        tiled = new TiledProducts(context, tile);
      } catch (BackendException e) {
        context.clearFailure();
        fault = String.valueOf(e.getMessage());
        setback = "; a faster version did not load";
        continue;
      }
      Kernels kernels =
          new Kernels(entrywise, products, tiled, contractions, sweeps, smallSteps, transfers);
      String name = context.name + " (sm_" + context.architecture + "), " + tile.label;
      Device device = new Device(streams, kernels, name + setback, capacity);
      while (!unchecked.isEmpty()) {
        device.require(unchecked.removeFirst());
      }
      Optional<String> wrong = SelfCheck.fault(device, Kernel.CONTRACT);
      if (wrong.isEmpty()) {
        return device;
      }
      fault = wrong.get();
      setback = "; a faster version failed the self-check";
    }
    throw new BackendException(fault);
  }

  private void require(Kernel kernel) {
    Optional<String> fault = SelfCheck.fault(this, kernel);
    if (fault.isPresent()) {
      throw new BackendException(fault.get());
    }
  }

  /** Rounded down to five bits, so that plans do not change with each small use of the card. */
  private static long capacity(long free) {
    long usable = free - Math.min(RESERVED_BYTES, free / 2);
    return usable & -Math.max(1, Long.highestOneBit(usable) >> 4);
  }

  Workspace open(long entries, long maxBytes) {
    return new CudaWorkspace(kernels, streams.take(entries, maxBytes), entries, streams::release);
  }
}
