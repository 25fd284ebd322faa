package dev.jointly.cuda;

import static dev.jointly.kernels.Sweep.MAX_WEIGHT_AXES;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Sweep.Weights;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Cuts a sweep into passes of sweep.cu. A pass mixes up to eight axes, and the lowest four besides.
 * The weights ride on the first pass, or on the last if mixing comes first.
 */
final class Sweeps {
  // These mirror constants of the kernel.
  private static final int TILE_AXES = 12;
  private static final int LOW_AXES = 4;
  private static final int WEIGHTS_STRIDE = 1 + (1 << MAX_WEIGHT_AXES);
  private static final int SHARED_BYTES = (1 << TILE_AXES) / 16 * 17 * Double.BYTES;

  private static final long LOW = (1 << LOW_AXES) - 1;
  private static final int TABLES_PER_PASS = Stream.SCRATCH / WEIGHTS_STRIDE;

  private record Pass(long mixed, List<Weights> tables) {}

  private final KernelFunction function;

  Sweeps(Context context) {
    function = context.function("sweep", Context.MIN_COMPUTE_CAPABILITY, "sweep", SHARED_BYTES);
  }

  void sweep(Stream stream, Sweep sweep, long from, long to) {
    List<Pass> passes = new ArrayList<>();
    List<Weights> tables = merged(sweep.weights());
    long rest = sweep.mixed();
    do {
      int count = Math.min(tables.size(), TABLES_PER_PASS);
      long mixed =
          count < tables.size() ? 0 : (rest & LOW) | lowest(rest & ~LOW, TILE_AXES - LOW_AXES);
      passes.add(new Pass(mixed, tables.subList(0, count)));
      tables = tables.subList(count, tables.size());
      rest &= ~mixed;
    } while (rest != 0 || !tables.isEmpty());
    long source = from;
    for (Pass pass : sweep.weighFirst() ? passes : passes.reversed()) {
      launch(stream, sweep, pass, source, to);
      source = to;
    }
  }

  private static long lowest(long mask, int count) {
    return Long.expand((1L << count) - 1, mask);
  }

  /** Multiplies neighbouring small tables together, since each costs every thread a look-up. */
  private static List<Weights> merged(List<Weights> tables) {
    List<Weights> sorted = new ArrayList<>(tables);
    sorted.sort(Comparator.comparingLong(Weights::axes));
    List<Weights> merged = new ArrayList<>();
    for (Weights table : sorted) {
      int home = merged.size() - 1;
      while (home >= 0 && Long.bitCount(merged.get(home).axes() | table.axes()) > MAX_WEIGHT_AXES) {
        home--;
      }
      if (home < 0) {
        merged.add(table);
      } else {
        merged.set(home, product(merged.get(home), table));
      }
    }
    return merged;
  }

  private static Weights product(Weights first, Weights second) {
    long axes = first.axes() | second.axes();
    int inFirst = (int) Long.compress(first.axes(), axes);
    int inSecond = (int) Long.compress(second.axes(), axes);
    double[] values = new double[1 << Long.bitCount(axes)];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          first.values()[Integer.compress(i, inFirst)]
              * second.values()[Integer.compress(i, inSecond)];
    }
    return new Weights(axes, values);
  }

  private void launch(Stream stream, Sweep sweep, Pass pass, long from, long to) {
    int count = pass.tables.size();
    double[] packed = new double[count * WEIGHTS_STRIDE];
    for (int i = 0; i < count; i++) {
      Weights table = pass.tables.get(i);
      packed[i * WEIGHTS_STRIDE] = (double) table.axes();
      int length = 1 << Long.bitCount(table.axes());
      System.arraycopy(table.values(), 0, packed, i * WEIGHTS_STRIDE + 1, length);
    }
    stream.write(stream.scratch(), packed, packed.length);

    // The lowest idle axes fill the tile, which makes its runs of memory longer.
    long busy = LOW | pass.mixed;
    long tile = busy | lowest(~busy, TILE_AXES - Long.bitCount(busy));
    long[] steps = new long[TILE_AXES];
    double[] ratios = new double[TILE_AXES];
    for (int i = 0; i < TILE_AXES; i++) {
      steps[i] = Long.expand(1L << i, tile) & (sweep.size() - 1);
      if ((steps[i] & pass.mixed) != 0) {
        ratios[i] = sweep.ratios()[Long.numberOfTrailingZeros(steps[i])];
      }
    }
    stream
        .arguments()
        .integers(from, to, stream.scratch())
        .integers(sweep.weighFirst() ? count : 0, sweep.weighFirst() ? 0 : count)
        .integers(Long.compress(pass.mixed, tile))
        .integers(steps)
        .reals(ratios);
    // An entry takes one operation for each axis, and four for the look-up in each table.
    double entries = 1 << TILE_AXES;
    BlockCost cost =
        new BlockCost(entries * (TILE_AXES + 1 + 4 * count), entries * 2 * Double.BYTES);
    stream.launch(function, Math.max(1, sweep.size() >> TILE_AXES), 1, Stream.THREADS, cost);
  }
}
