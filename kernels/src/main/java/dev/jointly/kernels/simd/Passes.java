package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Pass.LANE_AXES;
import static dev.jointly.kernels.simd.Pass.LANE_MASK;
import static dev.jointly.kernels.simd.Pass.RADIX_AXES;

import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Sweep.Weights;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a sweep into passes. A small table must be applied before any of its axes is mixed, and may
 * be applied sooner. Weighing nearly doubles a pass's cost, so a pass that weighs at all takes on
 * the tables of as many of the next passes as it can. A transposed sweep runs the same passes
 * backwards.
 */
final class Passes {
  private final Sweep sweep;
  private final List<Pass> passes = new ArrayList<>();

  /** A pass's table of weights has to be much quicker to build than the pass is to run. */
  private final int maxControls;

  private Passes(Sweep sweep) {
    this.sweep = sweep;
    maxControls = Math.clamp(sweep.axes() - 12, 2, Sweep.MAX_WEIGHT_AXES);
  }

  /** The passes go up the axes within each block; the blocks' turns go up or down. */
  static List<Pass> of(Sweep sweep, boolean downwards) {
    List<Long> ascending = new ArrayList<>();
    long rest = sweep.mixed();
    do {
      ascending.add((rest & LANE_MASK) | lowest(rest & ~LANE_MASK, RADIX_AXES));
      rest &= ~ascending.getLast();
    } while (rest != 0);
    List<Long> chunks = new ArrayList<>();
    for (SweepKernel.Group<Long> group :
        SweepKernel.group(ascending, chunk -> chunk, sweep.size() - 1)) {
      chunks.addAll(downwards ? 0 : chunks.size(), group.members());
    }
    Passes cut = new Passes(sweep);
    cut.add(chunks);
    return sweep.weighFirst() ? cut.passes : cut.passes.reversed();
  }

  /** The lowest {@code count} bits of a mask. */
  static long lowest(long mask, int count) {
    return Long.expand((1L << count) - 1, mask);
  }

  private void add(List<Long> chunks) {
    List<List<Weights>> due = new ArrayList<>();
    chunks.forEach(_ -> due.add(new ArrayList<>()));
    long[] involved = new long[chunks.size()];
    for (Weights table : sweep.weights()) {
      int k = 0;
      while (k < chunks.size() - 1 && (table.axes() & chunks.get(k)) == 0) {
        k++;
      }
      due.get(k).add(table);
      involved[k] |= table.axes();
    }
    for (int k = 0; k < chunks.size(); k++) {
      long mixed = chunks.get(k);
      for (int next = k + 1; next < chunks.size() && !due.get(k).isEmpty(); next++) {
        involved[k] |= involved[next];
        if (Long.bitCount(involved[k] & ~(mixed | LANE_MASK)) > maxControls) {
          break;
        }
        due.get(k).addAll(due.set(next, List.of()));
      }
    }
    for (int k = 0, source = 0; k < chunks.size() && !Lanes.WIDE; k++) {
      // Narrow shuffles are slow, so a later pass that does not weigh takes over one lane axis.
      if (due.get(k).isEmpty() && (chunks.get(k) & LANE_MASK) == 0) {
        long lane = Long.lowestOneBit(chunks.get(source) & LANE_MASK);
        chunks.set(source, chunks.get(source) ^ lane);
        chunks.set(k, chunks.get(k) | lane);
      } else if ((chunks.get(k) & LANE_MASK) != 0) {
        source = k;
      }
    }
    for (int k = 0; k < chunks.size(); k++) {
      add(due.get(k), chunks.get(k));
    }
  }

  /** Adds the passes that apply some tables, and then mix. */
  private void add(List<Weights> tables, long mixed) {
    List<Weights> taken = new ArrayList<>();
    long involved = 0;
    for (Weights weights : tables) {
      long both = involved | weights.axes();
      long controls = both & ~(corners(mixed, both) | LANE_MASK);
      if (Long.bitCount(controls) > maxControls && (controls & ~involved) != 0 && involved != 0) {
        passes.add(pass(corners(mixed, involved), 0, taken, involved));
        taken = new ArrayList<>();
        involved = 0;
      }
      taken.add(weights);
      involved |= weights.axes();
    }
    passes.add(pass(corners(mixed, involved), mixed, taken, involved));
  }

  /** A pass that mixes nothing lays its corners along axes of its weights, and so takes more. */
  private static long corners(long mixed, long involved) {
    return mixed != 0
        ? mixed
        : lowest(involved & ~LANE_MASK & ((1L << SweepKernel.BLOCK_AXES) - 1), RADIX_AXES);
  }

  /** Where too few axes are {@code wanted}, the lowest make up the three; every block has them. */
  private Pass pass(long wanted, long mixed, List<Weights> tables, long involved) {
    double[] ratios = new double[RADIX_AXES];
    long[] axes = new long[RADIX_AXES];
    long taken = LANE_MASK;
    for (int i = 0; i < RADIX_AXES; i++) {
      axes[i] = Long.lowestOneBit((wanted & ~taken) != 0 ? wanted & ~taken : ~taken);
      taken |= axes[i];
      ratios[i] = sweep.ratios()[Long.numberOfTrailingZeros(axes[i])];
    }
    double[] own = new double[RADIX_AXES * COUNT];
    for (int i = 0; (mixed & LANE_MASK) != 0 && i < LANE_AXES * COUNT; i++) {
      own[i] = ((i % COUNT) & (1 << (i / COUNT))) == 0 ? 1 : sweep.ratios()[i / COUNT];
    }
    long controls = involved & ~taken;
    double[] weights =
        tables.isEmpty() ? new double[0] : multiply(tables, axes, controls, involved);
    return new Pass(
        mixed & LANE_MASK,
        axes,
        Long.bitCount(mixed & ~LANE_MASK),
        ratios,
        own,
        controls,
        weights,
        sweep.weighFirst());
  }

  /**
   * The product of small tables, over the lanes, then the three axes, then the controls. It doubles
   * in length with each axis, and a table is multiplied in as soon as all its axes are there.
   */
  private static double[] multiply(
      List<Weights> tables, long[] axes, long controls, long involved) {
    int count = LANE_AXES + RADIX_AXES + Long.bitCount(controls);
    // Without lane axes, only one lane is worked out, and then copied to the others.
    int skipped = (involved & LANE_MASK) == 0 ? LANE_AXES : 0;
    double[] product = new double[1 << count];
    long[] entries = new long[1 << (count - skipped)];
    product[0] = 1;
    long present = 0;
    for (int i = skipped, length = 1; i < count; i++) {
      int corner = i - LANE_AXES;
      long axis =
          corner < 0
              ? 1L << i
              : corner < RADIX_AXES ? axes[corner] : Long.lowestOneBit(controls & ~present);
      for (int j = 0; j < length; j++) {
        product[length + j] = product[j];
        entries[length + j] = entries[j] | axis;
      }
      length *= 2;
      present |= axis;
      for (Weights table : tables) {
        if ((table.axes() & ~present) == 0 && (length == 2 || (table.axes() & axis) != 0)) {
          for (int j = 0; j < length; j++) {
            product[j] *= table.values()[(int) Long.compress(entries[j], table.axes())];
          }
        }
      }
    }
    for (int j = product.length - 1; skipped > 0 && j > 0; j--) {
      product[j] = product[j >> skipped];
    }
    return product;
  }
}
