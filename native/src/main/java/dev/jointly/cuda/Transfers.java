package dev.jointly.cuda;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Transfer.Update;
import dev.jointly.kernels.TransferPass;
import dev.jointly.kernels.TransferPass.Window;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a transfer into passes of transfer.cu. A tile holds the table's fastest axes, so that memory
 * is touched in runs of 128 bytes or more, and a window of as many further axes as fit.
 */
final class Transfers {
  /** This mirrors a constant of the kernel. So many of the largest matrices fill the scratch. */
  private static final int MAX_UPDATES = 16;

  private static final int TILE_ENTRIES = 5120;
  private static final int MIN_RUN = 16;
  private static final int SHARED_BYTES = TILE_ENTRIES / 16 * 17 * Double.BYTES;

  /** The axes before {@code low}, and those from {@code first} up to {@code end}. */
  private record TileAxes(Transfer transfer, int low, int first, int end) {
    long mask() {
      return ((1L << low) - 1) | ((1L << end) - (1L << first));
    }

    /** The states of the axes between the run and the window. */
    long between() {
      return transfer.stride(first) / transfer.stride(low);
    }

    long entries() {
      return transfer.stride(end) / between();
    }

    /** An axis's stride in the tile, or else among the blocks. */
    long stride(int axis) {
      long whole = transfer.stride(axis);
      if (axis < first) {
        return axis < low ? whole : whole / transfer.stride(low);
      }
      return whole / (axis < end ? between() : entries());
    }
  }

  private final KernelFunction function;

  Transfers(Context context) {
    function =
        context.function("transfer", Context.MIN_COMPUTE_CAPABILITY, "transfer", SHARED_BYTES);
  }

  void transfer(Stream stream, Transfer transfer, long from, long to) {
    int axes = transfer.levels().length;
    int low = 0;
    while (low < axes - 1 && transfer.stride(low) < MIN_RUN) {
      low++;
    }
    List<TileAxes> tiles = new ArrayList<>();
    List<Window> windows = new ArrayList<>();
    for (int first = low, end = low; end < axes; first++) {
      while (end < axes && new TileAxes(transfer, low, first, end + 1).entries() <= TILE_ENTRIES) {
        end++;
      }
      tiles.add(new TileAxes(transfer, low, first, end));
      windows.add(new Window(tiles.getLast().mask(), 0));
    }
    long source = from;
    for (TransferPass pass : TransferPass.schedule(transfer.updates(), windows, MAX_UPDATES)) {
      launch(stream, tiles.get(windows.indexOf(pass.window())), pass.updates(), source, to);
      source = to;
    }
  }

  private void launch(Stream stream, TileAxes tile, List<Update> updates, long from, long to) {
    Transfer transfer = tile.transfer;
    double[] packed = new double[updates.stream().mapToInt(u -> u.matrices().length).sum()];
    int filled = 0;
    for (Update update : updates) {
      System.arraycopy(update.matrices(), 0, packed, filled, update.matrices().length);
      filled += update.matrices().length;
    }
    stream.write(stream.scratch(), packed, filled);
    Arguments arguments = stream.arguments().integers(from, to, tile.entries());
    divisor(arguments, transfer.stride(tile.low)).integers(tile.between(), updates.size());
    long matrices = stream.scratch();
    double operations = 0;
    for (Update update : updates) {
      describe(arguments, tile, update, matrices);
      matrices += update.matrices().length;
      operations += transfer.levels()[update.axis()] + 2;
    }
    double entries = (double) tile.entries();
    BlockCost cost = new BlockCost(entries * operations, entries * 2 * Double.BYTES);
    stream.launch(function, transfer.size() / tile.entries(), 1, Stream.THREADS, cost);
  }

  private static void describe(Arguments arguments, TileAxes tile, Update update, long matrices) {
    int levels = tile.transfer.levels()[update.axis()];
    long stride = tile.stride(update.axis());
    int choices = tile.transfer.choices(update);
    boolean inside = (update.controlMask() & tile.mask()) != 0;
    int teams = inside ? choices : 1;
    long controlStride = choices == 1 ? 1 : tile.stride(update.control());
    long gap = inside ? controlStride : 1;
    arguments.integers(levels, stride, matrices, tile.entries() / levels / teams);
    divisor(arguments, Stream.THREADS / teams).integers(teams, gap, controlStride, choices / teams);
    if (gap < stride) {
      divisor(arguments, gap).integers(gap * (teams - 1));
      divisor(arguments, stride).integers(stride * (levels - 1));
    } else {
      divisor(arguments, stride).integers(stride * (levels - 1));
      divisor(arguments, gap).integers(gap * (teams - 1));
    }
  }

  private static Arguments divisor(Arguments arguments, long value) {
    return arguments.integers(value, Math.ceilDiv(1L << 31, value));
  }
}
