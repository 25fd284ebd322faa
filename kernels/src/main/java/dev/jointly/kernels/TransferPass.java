package dev.jointly.kernels;

import dev.jointly.kernels.Transfer.Update;
import java.util.ArrayList;
import java.util.List;

/**
 * Updates of a {@link Transfer} that share one trip through memory, since all their axes lie in a
 * window whose states fit in fast memory. A control may lie outside it.
 *
 * <p>Passes are found by greedy list scheduling. On a lattice that gives diamond tiling: a window
 * of k rows runs ahead by several columns, and so holds about k²/2 sites rather than k.
 */
public record TransferPass(Window window, List<Update> updates) {
  /**
   * Axes that a backend can hold at once.
   *
   * @param axes those that may be updated, as a bit mask
   * @param barred those that may not be controls
   */
  public record Window(long axes, long barred) {}

  /**
   * Groups the updates into passes of at most {@code most}. An update that fits none of the windows
   * gets one of its axis alone.
   */
  public static List<TransferPass> schedule(List<Update> updates, List<Window> windows, int most) {
    List<TransferPass> passes = new ArrayList<>();
    List<Update> waiting = new ArrayList<>(updates);
    int[] ready = new int[Math.min(most, updates.size())];
    while (!waiting.isEmpty()) {
      Window best = new Window(1L << waiting.getFirst().axis(), 0);
      int count = 0;
      for (Window window : windows) {
        int own = ready(waiting, window, ready);
        if (own > count) {
          count = own;
          best = window;
        }
      }
      Update[] taken = new Update[ready(waiting, best, ready)];
      for (int i = taken.length - 1; i >= 0; i--) {
        taken[i] = waiting.remove(ready[i]);
      }
      passes.add(new TransferPass(best, List.of(taken)));
    }
    return passes;
  }

  /** Lists the updates in a window that commute with all those left before them. */
  private static int ready(List<Update> waiting, Window window, int[] ready) {
    long written = 0;
    long used = 0;
    int count = 0;
    for (int i = 0; i < waiting.size() && count < ready.length; i++) {
      Update update = waiting.get(i);
      long axis = 1L << update.axis();
      long control = update.controlMask();
      if ((axis & window.axes & ~used) != 0 && (control & (written | window.barred)) == 0) {
        ready[count++] = i;
      } else {
        written |= axis;
        used |= axis | control;
        if ((window.axes & ~used) == 0) {
          break;
        }
      }
    }
    return count;
  }
}
