package dev.jointly.internal.engine.moments;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.internal.engine.plan.Work;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * All the moments of a dense Ising model up to the fourth order, from five matrix products of the
 * size of log Z's. Any four variables miss one of five groups. Summing that group G out leaves
 *
 * <pre>p(u, v) ∝ W[u,v] · Σ_g L[u,g] · R[g,v]</pre>
 *
 * on a block (u, v) of the others, with the rest sliced. The block's zeta transform, which is a
 * sweep with ratios of 0, turns its probabilities into the sums of all its monomials. That sweep
 * keeps each axis's first entry, so tables here have x = 1 first.
 */
final class FourthMoments {
  private static final int GROUPS = 5;

  /** Such a block stays in a second-level cache. */
  private static final int BLOCK_AXES = 16;

  /** Such a block keeps a device busy for longer than it takes to launch and read. */
  private static final int DEVICE_BLOCK_AXES = 24;

  /** With positive and negative coefficients that each sum to less, no product leaves the range. */
  private static final double MAX_LOG = 670;

  private final QuadraticForm logWeight;
  private final int variables;
  private final int groups;
  private final int blockAxes;

  /** The entries of L or R, and those of a block. */
  private final long side;

  private final long block;

  /** Takes the largest block for which {@link #entries} fits the room, or else the smallest. */
  FourthMoments(QuadraticForm logWeight, int variables, long room, boolean device) {
    this.logWeight = logWeight;
    this.variables = variables;
    groups = variables <= BLOCK_AXES - 2 ? 1 : GROUPS;
    int axes =
        Math.min(
            device ? DEVICE_BLOCK_AXES : BLOCK_AXES,
            variables - (groups == 1 ? 0 : variables / GROUPS));
    while (axes > 2 && entries(axes) > room) {
      axes--;
    }
    blockAxes = axes;
    side = Workspace.padded(1L << sideAxes(axes));
    block = Workspace.padded(1L << axes);
  }

  /** Whether the weights with these coefficients can be held without a scale. */
  static boolean inRange(double[] coefficients) {
    return Arrays.stream(coefficients).filter(c -> c > 0).sum() < MAX_LOG
        && Arrays.stream(coefficients).filter(c -> c < 0).sum() > -MAX_LOG;
  }

  private int sideAxes(int axes) {
    return Math.ceilDiv(axes, 2) + (groups == 1 ? 0 : Math.ceilDiv(variables, GROUPS));
  }

  private long entries(int axes) {
    return 3 * (Workspace.padded(1L << axes) + Workspace.padded(1L << sideAxes(axes)))
        + Workspace.padded(1L << Math.ceilDiv(variables, GROUPS))
        + QuadraticForm.scratch(Math.max(axes, sideAxes(axes)));
  }

  /** The size of the workspace. */
  long entries() {
    return entries(blockAxes);
  }

  Work work() {
    double states = Math.scalb((double) groups, variables);
    double kept = groups == 1 ? states : states / StrictMath.pow(2, (double) variables / GROUPS);
    return Work.of(Kernel.CONTRACT, states, 0)
        .plus(Work.of(Kernel.PRODUCT, 6 * kept, 50 * Math.scalb(kept, -blockAxes)));
  }

  /** The mean of each monomial, by its {@linkplain MomentSums#rank rank}. */
  double[] means(Workspace workspace, Runnable poll) {
    double[] means = new double[MomentSums.count(variables, MomentSums.MAX_DEGREE)];
    for (int group = 0; group < groups; group++) {
      long summed = 0;
      for (int v = group; v < variables && groups > 1; v += GROUPS) {
        summed |= 1L << v;
      }
      sumOut(summed, workspace, poll).store(variables, means);
    }
    return means;
  }

  private MomentSums sumOut(long summed, Workspace workspace, Runnable poll) {
    long kept = ((1L << variables) - 1) & ~summed;
    long inner = Long.expand((1L << blockAxes) - 1, kept);
    long sliced = kept & ~inner;
    int axes = Long.bitCount(inner);
    long columns = Long.expand((1L << Math.ceilDiv(axes, 2)) - 1, inner);
    long rows = inner & ~columns;

    long weights = 0;
    long sums = weights + block;
    long joint = sums + block;
    long left = joint + block;
    long tilted = left + side;
    long right = tilted + side;
    long scratch = right + side;
    tabulate(workspace, columns, rows, inner, weights, scratch);
    tabulate(workspace, summed, rows, summed, left, scratch);
    tabulate(workspace, columns, summed, 0, right, scratch);

    Contraction matrices =
        new Contraction(states(rows), states(summed), states(columns), false, false);
    Product tilt =
        new Product(
                new long[] {states(rows), states(summed)},
                new int[] {LEFT | OUT, LEFT | RIGHT | OUT})
            .joined();
    Product weigh = new Product(new long[] {states(inner)}, new int[] {LEFT | RIGHT | OUT});
    MomentSums result = new MomentSums(sliced, inner, MomentSums.MAX_DEGREE);
    long[] monomials = result.innerMonomials();
    double[] moments = new double[monomials.length];
    long slices = 1L << Long.bitCount(sliced);
    for (long slice = 0; slice < slices; slice++) {
      long state = Long.expand(slice, sliced);
      workspace.write(scratch, odds(summed, state), states(summed));
      workspace.product(tilt, Domain.LINEAR, left, scratch, tilted);
      workspace.contract(matrices, tilted, right, sums);
      workspace.product(weigh, Domain.LINEAR, sums, weights, joint);
      workspace.sweep(zetaTransform(inner, state), joint, joint);
      workspace.gather(new long[] {joint}, 1, monomials, moments);
      result.add(slice, logWeight.at(state), moments);
      poll.run();
    }
    return result;
  }

  /** The weights of the edges between two sets of variables, and of those within a third set. */
  private void tabulate(
      Workspace workspace, long fast, long slow, long within, long table, long scratch) {
    int[] axes = IntStream.concat(QuadraticForm.bits(fast), QuadraticForm.bits(slow)).toArray();
    int cut = Long.bitCount(fast);
    QuadraticForm form = new QuadraticForm(axes.length);
    for (int i = 0; i < axes.length; i++) {
      for (int j = 0; j < i; j++) {
        if ((j < cut && cut <= i) || (within >> axes[i] & 1) != 0) {
          form.set(i, j, logWeight.get(axes[i], axes[j]));
        }
      }
    }
    form.tabulate(workspace, table, scratch, true);
    workspace.exp(table, 1L << axes.length, 0, -700);
  }

  /** The product of some variables' odds given the sliced ones, at each of their states. */
  private double[] odds(long set, long state) {
    double[] table = new double[states(set)];
    table[0] = 1;
    int length = 1;
    for (long rest = set; rest != 0; rest &= rest - 1, length *= 2) {
      double odds = StrictMath.exp(logWeight.logOdds(Long.numberOfTrailingZeros(rest), state));
      for (int i = 0; i < length; i++) {
        table[length + i] = table[i];
        table[i] *= odds;
      }
    }
    return table;
  }

  private Sweep zetaTransform(long inner, long state) {
    int axes = Long.bitCount(inner);
    List<Sweep.Weights> weights = new ArrayList<>(axes);
    for (int axis = 0; axis < axes; axis++) {
      weights.add(new Sweep.Weights(1L << axis, odds(Long.expand(1L << axis, inner), state)));
    }
    return new Sweep(axes, weights, (1L << axes) - 1, new double[axes], true);
  }

  private static int states(long set) {
    return 1 << Long.bitCount(set);
  }
}
