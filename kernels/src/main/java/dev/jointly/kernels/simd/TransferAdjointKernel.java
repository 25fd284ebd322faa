package dev.jointly.kernels.simd;

import static dev.jointly.kernels.TransferAdjoint.MAX_FUSED_ENTRIES;
import static dev.jointly.kernels.TransferAdjoint.MAX_FUSED_STATES;
import static dev.jointly.kernels.TransferAdjoint.MAX_FUSED_UPDATES;
import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Transfer.Update;
import dev.jointly.kernels.TransferAdjoint;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/**
 * The adjoint of a few neighbouring updates in one trip through memory. A panel of the table goes
 * forward through them, keeping each update's input, and the adjoint's panel then comes back.
 */
final class TransferAdjointKernel {
  private static final int TILE_ENTRIES = 20 << 10;

  /** The tiles are summed in so many parts at most, whatever the number of threads. */
  private static final int MAX_PARTS = 256;

  // The scratch has a fibre, the sums by lane, the updates' inputs and a tile of each table.
  private static final int SUMS = Fibres.SPARE_BYTES;
  private static final int INPUTS = SUMS + MAX_FUSED_ENTRIES * BYTES;
  private static final int TABLE = INPUTS + MAX_FUSED_UPDATES * MAX_FUSED_STATES * BYTES;
  private static final int ADJOINT = TABLE + (224 << 10);

  private final MemorySegment memory;
  private final TransferAdjoint call;
  private final List<Update> updates;
  private final List<Update> transposes;
  private final PanelLayout layout;
  private final Fibres[] fibres;

  /** Where each update's sums start, and the last one's end. */
  private final int[] firsts;

  private TransferAdjointKernel(MemorySegment memory, TransferAdjoint call, long window) {
    this.memory = memory;
    this.call = call;
    updates = call.transfer().updates();
    transposes = updates.stream().map(call.transfer()::transposed).toList();
    layout = new PanelLayout(memory, call.transfer().levels(), window, updates, TILE_ENTRIES);
    fibres = updates.stream().map(layout::fibres).toArray(Fibres[]::new);
    firsts = new int[fibres.length + 1];
    for (int i = 0; i < fibres.length; i++) {
      firsts[i + 1] = firsts[i] + updates.get(i).matrices().length;
    }
  }

  /** Nothing if the updates are too many or too far apart. */
  static Optional<double[][]> run(StepResources resources, TransferAdjoint call) {
    Transfer transfer = call.transfer();
    int first = transfer.updates().stream().mapToInt(Update::axis).min().orElseThrow();
    int end = transfer.updates().stream().mapToInt(Update::axis).max().orElseThrow() + 1;
    if (transfer.stride(end) / transfer.stride(first) > MAX_FUSED_STATES
        || transfer.updates().size() > MAX_FUSED_UPDATES
        || transfer.updates().stream().mapToInt(u -> u.matrices().length).sum()
            > MAX_FUSED_ENTRIES) {
      return Optional.empty();
    }
    // A wider window makes the loops longer, as long as enough is left for the lanes.
    long most = Math.min(MAX_FUSED_STATES, transfer.size() / (8L * COUNT));
    while (end < transfer.levels().length
        && transfer.stride(end + 1) / transfer.stride(first) <= most) {
      end++;
    }
    while (first > 0
        && transfer.stride(first - 1) >= 8L * COUNT
        && transfer.stride(end) / transfer.stride(first - 1) <= most) {
      first--;
    }
    long window = (1L << end) - (1L << first);
    return Optional.of(new TransferAdjointKernel(resources.memory(), call, window).run(resources));
  }

  private double[][] run(StepResources resources) {
    double[][] parts = new double[Math.clamp(layout.tiles / 4, 1, MAX_PARTS)][];
    resources.run(
        parts.length,
        true,
        (worker, part) ->
            parts[(int) part] =
                sum(
                    layout.tiles * part / parts.length,
                    layout.tiles * (part + 1) / parts.length,
                    resources.scratch(worker)));
    double[][] sums = new double[fibres.length][];
    for (int i = 0; i < sums.length; i++) {
      sums[i] = new double[firsts[i + 1] - firsts[i]];
      for (double[] part : parts) {
        for (int entry = 0; entry < sums[i].length; entry++) {
          sums[i][entry] += part[firsts[i] + entry];
        }
      }
    }
    return sums;
  }

  private double[] sum(long firstTile, long endTile, long scratch) {
    double[] sums = new double[firsts[fibres.length]];
    memory.asSlice(scratch + SUMS, (long) sums.length * BYTES, 1).fill((byte) 0);
    for (long tile = firstTile; tile < endTile; tile++) {
      long corner = layout.corner(tile);
      int[] choices = layout.choices(updates, corner);
      for (int first = 0; first < layout.panels; first += layout.batch()) {
        layout.pack((call.table() + corner) * Double.BYTES, first, scratch + TABLE);
        layout.pack((call.adjoint() + corner) * Double.BYTES, first, scratch + ADJOINT);
        for (int p = 0; p < layout.batch(); p++) {
          long panel = scratch + p * layout.apart;
          if (first + p == layout.panels - 1) {
            layout.clearRepeats(panel + TABLE);
          }
          thereAndBack(panel + TABLE, panel + ADJOINT, choices, scratch);
        }
        layout.unpack(scratch + ADJOINT, first, (call.out() + corner) * Double.BYTES);
      }
    }
    for (int i = 0; i < sums.length * COUNT; i++) {
      sums[i / COUNT] += memory.get(JAVA_DOUBLE_UNALIGNED, scratch + SUMS + i * 8L);
    }
    return sums;
  }

  /** The table's own panel ends as the last update's input. */
  private void thereAndBack(long table, long adjoint, int[] choices, long scratch) {
    int last = fibres.length - 1;
    for (int i = 0; i < last; i++) {
      MemorySegment.copy(memory, table, memory, input(i, scratch), layout.panelBytes);
      fibres[i].multiply(table, updates.get(i).matrices(), choices[i], scratch);
    }
    for (int i = last; i >= 0; i--) {
      long sums = scratch + SUMS + (long) firsts[i] * BYTES;
      fibres[i].addMoments(
          i == last ? table : input(i, scratch), adjoint, sums, choices[i], scratch);
      fibres[i].multiply(adjoint, transposes.get(i).matrices(), choices[i], scratch);
    }
  }

  private long input(int update, long scratch) {
    return scratch + INPUTS + (long) update * layout.panelBytes;
  }
}
