package dev.jointly.cuda;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.ScaledOperands;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Sweep.Weights;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCheck;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * A kernel call of a chosen shape, for the paths through the card's kernels that random cases are
 * too small to take. The whole workspace starts random and is compared afterwards, so a stray write
 * shows as well as a wrong one.
 *
 * @param name what the call is
 * @param entries the size of its workspace
 * @param call the call
 */
public record ShapedCase(String name, long entries, Consumer<Workspace> call) {
  /** A product of this shape. */
  public static ShapedCase of(Product shape, Domain domain) {
    long right = Workspace.padded(shape.size(Product.LEFT));
    long out = right + Workspace.padded(shape.size(Product.RIGHT));
    return new ShapedCase(
        domain + " " + Arrays.toString(shape.sizes()) + " in " + Arrays.toString(shape.members()),
        out + shape.size(Product.OUT),
        workspace -> workspace.product(shape, domain, 0, right, out));
  }

  /** A matrix product of this shape, stored or else weighed. */
  public static ShapedCase of(Contraction shape, boolean weighed) {
    long right = Workspace.padded((long) shape.rows() * shape.depth());
    long cells = right + Workspace.padded((long) shape.depth() * shape.columns());
    long out = cells + Workspace.padded((long) shape.rows() * shape.columns());
    return new ShapedCase(
        shape + (weighed ? " with weights" : ""),
        out + shape.rows(),
        weighed
            ? workspace -> workspace.contract(shape, 0, right, cells, out)
            : workspace -> workspace.contract(shape, 0, right, cells));
  }

  /** A scaled three-table product with two layers. The scratch is cleared afterwards. */
  public static ShapedCase ofScaled(int rows, int depth, int columns) {
    Contraction shape = new Contraction(rows, depth, columns, false, false);
    long cells = (long) rows * columns;
    int scratch = (int) ScaledOperands.scratchEntries(shape);
    long[] sizes = {
      (long) rows * depth, depth, (long) depth * columns, cells, columns, rows, cells, columns, rows
    };
    long[] at = new long[sizes.length + 1];
    for (int i = 0; i < sizes.length; i++) {
      at[i + 1] = at[i] + Workspace.padded(sizes[i]);
    }
    List<ScaledOperands.Layer> layers =
        List.of(
            new ScaledOperands.Layer(at[3], at[4], at[5]),
            new ScaledOperands.Layer(at[6], at[7], at[8]));
    return new ShapedCase(
        shape + " with scales",
        at[9] + scratch,
        workspace -> {
          workspace.contract(shape, new ScaledOperands(at[0], at[1], at[2], layers, at[9]));
          workspace.write(at[9], new double[scratch], scratch);
        });
  }

  /** A sweep from one table to another, with a small table on each of these sets of axes. */
  public static ShapedCase ofSweep(int axes, long mixed, boolean weighFirst, long... weighed) {
    List<Weights> weights = new ArrayList<>();
    for (long mask : weighed) {
      weights.add(new Weights(mask, nearOne(1 << Long.bitCount(mask), mask)));
    }
    Sweep sweep = new Sweep(axes, weights, mixed, nearOne(axes, mixed), weighFirst);
    long to = Workspace.padded(sweep.size());
    return new ShapedCase(
        "on " + axes + " axes, mixing " + Long.toBinaryString(mixed),
        to + sweep.size(),
        workspace -> workspace.sweep(sweep, 0, to));
  }

  /** Some columns of a cylinder in place: each axis in turn, under the control of the next. */
  public static ShapedCase ofTransfer(int columns, int... levels) {
    List<Transfer.Update> updates = new ArrayList<>();
    for (int site = 0; site < columns * levels.length; site++) {
      int axis = site % levels.length;
      int control = (axis + 1) % levels.length;
      long entries = (long) levels[axis] * levels[axis] * levels[control];
      updates.add(new Transfer.Update(axis, control, nearOne(entries, site)));
    }
    Transfer transfer = new Transfer(levels, updates);
    return new ShapedCase(
        "on " + Arrays.toString(levels),
        transfer.size(),
        workspace -> workspace.transfer(transfer, 0, 0));
  }

  private static double[] nearOne(long count, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double[] values = new double[Math.toIntExact(count)];
    for (int i = 0; i < values.length; i++) {
      values[i] = 0.5 + random.nextDouble();
    }
    return values;
  }

  /** The whole workspace after the call. */
  public double[] result(Backend backend) {
    double[] image = nearOne(entries, 1);
    try (Workspace workspace = backend.open(entries, Long.MAX_VALUE)) {
      workspace.write(0, image, image.length);
      call.accept(workspace);
      workspace.read(0, image, image.length);
    }
    return image;
  }

  /** Whether a backend's result is the scalar reference's, up to rounding. */
  public boolean passes(Backend backend) {
    double[] actual = result(backend);
    try (Backend reference = KernelCheck.reference()) {
      double[] expected = result(reference);
      for (int i = 0; i < expected.length; i++) {
        if (!(Math.abs(actual[i] - expected[i]) <= KernelCheck.TOLERANCE * expected[i])) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return name;
  }
}
