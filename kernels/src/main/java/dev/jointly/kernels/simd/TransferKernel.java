package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;

import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Transfer.Update;
import dev.jointly.kernels.TransferPass;
import dev.jointly.kernels.TransferPass.Window;
import java.util.ArrayList;
import java.util.List;

/**
 * The transfer kernel. In each pass a panel stays in the nearest caches through all the updates.
 * Threads take whole tiles.
 */
final class TransferKernel {
  /** Smaller panels need more passes, and larger ones leave too short a run for the lanes. */
  private static final int MAX_STATES = (64 << 10) / BYTES;

  private static final int TILE_ENTRIES = 1 << 16;

  /** With at least so many entries for the lanes, few are wasted in the last vector. */
  private static final int MIN_RUN = 2 * COUNT;

  private static final int MIN_SHARED_ENTRIES = 1 << 15;

  private final List<Update> updates;
  private final PanelLayout layout;
  private final Fibres[] fibres;

  private TransferKernel(StepResources resources, int[] levels, TransferPass pass) {
    updates = pass.updates();
    layout =
        new PanelLayout(resources.memory(), levels, pass.window().axes(), updates, TILE_ENTRIES);
    fibres = updates.stream().map(layout::fibres).toArray(Fibres[]::new);
  }

  static void run(StepResources resources, Transfer transfer, long from, long to) {
    for (TransferPass pass :
        TransferPass.schedule(transfer.updates(), windows(transfer), Integer.MAX_VALUE)) {
      TransferKernel kernel = new TransferKernel(resources, transfer.levels(), pass);
      long source = from;
      resources.run(
          kernel.layout.tiles,
          transfer.size() >= MIN_SHARED_ENTRIES,
          (worker, tile) -> kernel.tile(tile, source, to, resources.scratch(worker)));
      from = to;
    }
  }

  /** The fastest axes have one window, which is transposed as it is packed. */
  private static List<Window> windows(Transfer transfer) {
    int[] levels = transfer.levels();
    int low = 0;
    while (low < levels.length && transfer.stride(low) < MIN_RUN) {
      low++;
    }
    List<Window> windows = new ArrayList<>();
    for (int first = low; first < levels.length; first++) {
      windows.add(new Window(axesFrom(levels, first, MAX_STATES), (1L << low) - 1));
    }
    long most = Math.min(MAX_STATES, transfer.size() / MIN_RUN / levels[levels.length / 2]);
    windows.add(new Window(axesFrom(levels, 0, most), 0));
    return windows;
  }

  private static long axesFrom(int[] levels, int first, long most) {
    int end = first + 1;
    for (long states = levels[first]; end < levels.length && states * levels[end] <= most; ) {
      states *= levels[end++];
    }
    return (1L << end) - (1L << first);
  }

  private void tile(long tile, long from, long to, long scratch) {
    long corner = layout.corner(tile);
    int[] choices = layout.choices(updates, corner);
    long packed = scratch + Fibres.SPARE_BYTES;
    for (int first = 0; first < layout.panels; first += layout.batch()) {
      layout.pack(from + corner * Double.BYTES, first, packed);
      for (int p = 0; p < layout.batch(); p++) {
        for (int i = 0; i < fibres.length; i++) {
          fibres[i].multiply(
              packed + p * layout.apart, updates.get(i).matrices(), choices[i], scratch);
        }
      }
      layout.unpack(packed, first, to + corner * Double.BYTES);
    }
  }
}
