package dev.jointly.kernels.check;

import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.ScaledOperands;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Kernel cases on entries of both signs. They are small integers, so that every order of summation
 * is exact, however much cancels.
 */
record SignedCases(SplittableRandom random) {
  KernelCase product(Product shape) {
    return new KernelCase(
        Kernel.PRODUCT,
        "signed, sizes %s, members %s"
            .formatted(Arrays.toString(shape.sizes()), Arrays.toString(shape.members())),
        Domain.LINEAR,
        (double) shape.terms(),
        List.of(
            table(shape.size(Product.LEFT)),
            table(shape.size(Product.RIGHT)),
            unset(shape.size(Product.OUT))),
        (workspace, at) -> workspace.product(shape, Domain.LINEAR, at[0], at[1], at[2]));
  }

  KernelCase contract(Contraction shape) {
    return new KernelCase(
        Kernel.CONTRACT,
        "signed " + shape,
        Domain.LINEAR,
        (double) shape.terms(),
        List.of(
            table((long) shape.rows() * shape.depth()),
            table((long) shape.depth() * shape.columns()),
            unset((long) shape.rows() * shape.columns())),
        (workspace, at) -> workspace.contract(shape, at[0], at[1], at[2]));
  }

  /** The last table has each layer's sums and then the scratch. All but the sums is cleared. */
  KernelCase scaled(int rows, int depth, int columns) {
    Contraction shape = new Contraction(rows, depth, columns, false, false);
    int layers = random.nextInt(4) == 0 ? 1 : 2;
    int apart = (int) Workspace.padded(rows);
    int entries = layers * apart + (int) ScaledOperands.scratchEntries(shape);
    return new KernelCase(
        Kernel.CONTRACT,
        "signed " + shape + " with scales and " + layers + " layers",
        Domain.LINEAR,
        (double) shape.terms(),
        List.of(
            table((long) rows * depth),
            table(depth),
            table((long) depth * columns),
            table((long) rows * columns),
            table(columns),
            table((long) rows * columns),
            table(columns),
            unset(entries)),
        (workspace, at) -> {
          List<ScaledOperands.Layer> both =
              List.of(
                  new ScaledOperands.Layer(at[3], at[4], at[7]),
                  new ScaledOperands.Layer(at[5], at[6], at[7] + apart));
          long scratch = at[7] + (long) layers * apart;
          workspace.contract(
              shape, new ScaledOperands(at[0], at[1], at[2], both.subList(0, layers), scratch));
          double[] zeros = new double[entries];
          for (int layer = 0; layer < layers; layer++) {
            int end = layer * apart + rows;
            int count = layer + 1 < layers ? apart - rows : entries - end;
            if (count > 0) {
              workspace.write(at[7] + end, zeros, count);
            }
          }
        });
  }

  private double[] table(long size) {
    return random.ints(size, -9, 10).asDoubleStream().toArray();
  }

  private static double[] unset(long size) {
    double[] table = new double[Math.toIntExact(size)];
    Arrays.fill(table, Double.NaN);
    return table;
  }
}
