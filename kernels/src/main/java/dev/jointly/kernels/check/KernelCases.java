package dev.jointly.kernels.check;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.kernels.Blocks;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.CrossMargins;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Margins;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Sweep.Weights;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Makes kernel cases: awkward ones from a seed, and one of typical size for timing. */
public final class KernelCases {
  private final SplittableRandom random;

  /** The share of entries that are zero. */
  private final double zeros;

  private KernelCases(long seed, boolean withZeros) {
    random = new SplittableRandom(seed);
    zeros = withZeros && random.nextBoolean() ? random.nextDouble() : 0;
  }

  /** A case of random shape, often with zeros, and now and then large enough for threads. */
  public static KernelCase awkward(Kernel kernel, long seed) {
    KernelCases cases = new KernelCases(seed, true);
    SplittableRandom random = cases.random;
    int limit = 1 << random.nextInt(2, 19);
    if (seed % 5 == 1 && (kernel == Kernel.PRODUCT || kernel == Kernel.CONTRACT)) {
      return cases.signed(kernel, seed % 3 == 0, limit);
    }
    if (seed % 16 == 3 && kernel == Kernel.PRODUCT) {
      return cases.product(cases.batchedMatrices(), Domain.LINEAR);
    }
    return switch (kernel) {
      case PRODUCT ->
          seed % 8 == 7
              ? cases.margins()
              : seed % 8 == 5
                  ? cases.crossMargins()
                  : cases.product(
                      seed % 2 == 0 ? cases.shape(limit) : cases.matrixLike(limit), Domain.LINEAR);
      case LOG_PRODUCT -> cases.product(cases.shape(limit / 2), Domain.LOG);
      case CONTRACT ->
          seed % 8 == 7
              ? cases.blocks()
              : cases.contract(
                  new Contraction(
                      random.nextInt(1, 40),
                      cases.length(600),
                      cases.length(600),
                      random.nextBoolean(),
                      random.nextBoolean()),
                  random.nextBoolean());
      case SWEEP -> {
        int axes = random.nextInt(1, 19);
        int count = seed % 4 == 3 ? 3 : 1;
        yield cases.sweep(
            Stream.generate(() ->
                    seed % 3 == 0
                        ? cases.column(axes, random.nextBoolean())
                        : cases.scattered(axes))
                .limit(count)
                .toList(),
            random.nextBoolean());
      }
      case TRANSFER -> new TransferCases(random, cases.zeros).awkward(limit / 2);
      case MAP ->
          seed % 8 == 6
              ? cases.gather(random.nextInt(1, limit))
              : cases.map(random.nextInt(1, limit), random.nextInt(3));
      case EXTENT ->
          cases.extent(random.nextInt(1, limit), random.nextBoolean() ? Domain.LOG : Domain.LINEAR);
    };
  }

  /** A case like the steps that dominate real plans, which can be called again and again. */
  public static KernelCase typical(Kernel kernel, boolean large) {
    int more = large ? 4 : 0;
    int side = 512 << (more / 2);
    KernelCases cases = new KernelCases(1, false);
    Product elimination =
        new Product(
            new long[] {2, 1L << (15 + more), 2, 2},
            new int[] {LEFT | RIGHT, LEFT | OUT, LEFT | RIGHT | OUT, RIGHT | OUT});
    return switch (kernel) {
      case PRODUCT -> cases.product(elimination, Domain.LINEAR);
      case LOG_PRODUCT -> cases.product(elimination, Domain.LOG);
      case CONTRACT -> cases.contract(new Contraction(side, side / 2, side, false, false), true);
      case SWEEP -> cases.sweep(List.of(cases.column(18 + more, true)), false);
      case TRANSFER -> new TransferCases(cases.random, 0).typical(8 + more / 2);
      case MAP -> cases.roundTrip(1 << (16 + more));
      case EXTENT -> cases.extent(1 << (17 + more), Domain.LINEAR);
    };
  }

  private KernelCase signed(Kernel kernel, boolean matrixProduct, int limit) {
    SignedCases cases = new SignedCases(random);
    if (kernel == Kernel.PRODUCT) {
      return cases.product(matrixProduct ? matrixLike(limit) : shape(limit));
    }
    int rows = random.nextInt(1, 40);
    return matrixProduct
        ? cases.contract(
            new Contraction(
                rows, length(600), length(600), random.nextBoolean(), random.nextBoolean()))
        : cases.scaled(rows, length(600), length(600));
  }

  private int length(int most) {
    return random.nextInt(1, random.nextBoolean() ? most : 40);
  }

  private Product shape(int limit) {
    long[] sizes = new long[24];
    int[] members = new int[sizes.length];
    int longest = random.nextBoolean() ? 2 : 1 << random.nextInt(1, 8);
    int count = 0;
    for (long terms = 1; count < sizes.length; count++) {
      sizes[count] = random.nextInt(longest == 2 ? 2 : 1, longest + 1);
      members[count] = random.nextInt(1, 4) | (random.nextInt(3) == 0 ? 0 : OUT);
      members[count] = random.nextInt(12) == 0 ? OUT : members[count];
      terms *= sizes[count];
      if (terms > limit) {
        break;
      }
    }
    Product shape = new Product(Arrays.copyOf(sizes, count), Arrays.copyOf(members, count));
    return random.nextBoolean() ? shape.joined() : shape;
  }

  /** A shape whose every axis is in two tables or more, as most of those in a plan are. */
  private Product matrixLike(int limit) {
    int[] kinds = {
      LEFT | RIGHT, LEFT | OUT, RIGHT | OUT, LEFT | OUT, RIGHT | OUT, LEFT | RIGHT | OUT
    };
    Product shape = shape(limit);
    Arrays.setAll(shape.members(), _ -> kinds[random.nextInt(kinds.length)]);
    return shape;
  }

  /** Matrix products that are large enough for a device's tile, on axes in any order. */
  private Product batchedMatrices() {
    List<Integer> kinds = new ArrayList<>(List.of(LEFT | OUT, RIGHT | OUT, LEFT | RIGHT));
    kinds.addAll(List.copyOf(kinds));
    kinds.add(LEFT | RIGHT | OUT);
    Collections.shuffle(kinds, random);
    return new Product(
        kinds.stream()
            .mapToLong(
                kind -> kind == (LEFT | RIGHT | OUT) ? 2 : random.nextInt(5, 9) + kind / OUT * 3)
            .toArray(),
        kinds.stream().mapToInt(Integer::intValue).toArray());
  }

  /** Entries whose logs lie within {@code spread} of zero. */
  private double[] table(long size, Domain domain, double spread) {
    double[] values = new double[(int) size];
    for (int i = 0; i < values.length; i++) {
      double log = random.nextDouble(-spread, spread);
      boolean zero = random.nextDouble() < zeros;
      values[i] = zero ? domain.zero() : domain == Domain.LOG ? log : StrictMath.exp(log);
    }
    return values;
  }

  private static double[] unset(long size) {
    double[] values = new double[(int) size];
    Arrays.fill(values, Double.NaN);
    return values;
  }

  private KernelCase product(Product shape, Domain domain) {
    double spread = domain == Domain.LOG && random.nextBoolean() ? 2000 : 3;
    return new KernelCase(
        domain == Domain.LOG ? Kernel.LOG_PRODUCT : Kernel.PRODUCT,
        Arrays.toString(shape.sizes()) + " in " + Arrays.toString(shape.members()),
        domain,
        (double) shape.terms(),
        List.of(
            table(shape.size(LEFT), domain, spread),
            table(shape.size(RIGHT), domain, spread),
            unset(shape.size(OUT))),
        (workspace, at) -> workspace.product(shape, domain, at[0], at[1], at[2]));
  }

  private KernelCase crossMargins() {
    int axes = random.nextInt(1, 17);
    long all = (1L << axes) - 1;
    CrossMargins shape =
        new CrossMargins(axes, random.nextBoolean() ? all : random.nextLong(all) + 1);
    int scratch = (int) Workspace.padded(1L << shape.scratchAxes());
    return new KernelCase(
        Kernel.PRODUCT,
        shape.toString(),
        Domain.LINEAR,
        Math.scalb(2.0 * Long.bitCount(shape.wanted()), axes),
        List.of(
            table(all + 1, Domain.LINEAR, 3),
            table(all + 1, Domain.LINEAR, 3),
            unset(scratch + 4L * axes)),
        (workspace, at) -> {
          double[] margins = workspace.crossMargins(shape, at[0], at[1], at[2]);
          Arrays.setAll(margins, i -> (shape.wanted() >> (i / 4) & 1) == 0 ? 0 : margins[i]);
          workspace.write(at[2], new double[scratch], scratch);
          workspace.write(at[2] + scratch, margins, margins.length);
        });
  }

  private KernelCase margins() {
    int parts = random.nextInt(1, 3);
    Margins shape =
        new Margins(random.nextInt(1, 9), length(60), parts * length(600 / parts), parts);
    long size = shape.rowSums().terms();
    long rows = shape.rowSums().size(OUT);
    double[] sums = unset(Workspace.padded(rows) + shape.columnSums().size(OUT));
    return new KernelCase(
        Kernel.PRODUCT,
        shape.toString(),
        Domain.LINEAR,
        (double) size,
        List.of(table(size, Domain.LINEAR, 3), table(size, Domain.LINEAR, 3), sums),
        (workspace, at) -> {
          long padded = Workspace.padded(rows);
          workspace.margins(shape, Domain.LINEAR, at[0], at[1], at[2], at[2] + padded);
          workspace.write(at[2] + rows, new double[Workspace.ALIGNMENT], (int) (padded - rows));
        });
  }

  private KernelCase contract(Contraction shape, boolean weighted) {
    long cells = (long) shape.rows() * shape.columns();
    return new KernelCase(
        Kernel.CONTRACT,
        shape + (weighted ? " with weights" : ""),
        Domain.LINEAR,
        (double) shape.terms(),
        List.of(
            table((long) shape.rows() * shape.depth(), Domain.LINEAR, 3),
            table((long) shape.depth() * shape.columns(), Domain.LINEAR, 3),
            table(cells, Domain.LINEAR, 3),
            unset(weighted ? shape.rows() : cells)),
        weighted
            ? (workspace, at) -> workspace.contract(shape, at[0], at[1], at[2], at[3])
            : (workspace, at) -> workspace.contract(shape, at[0], at[1], at[3]));
  }

  private KernelCase blocks() {
    int rows = Workspace.ALIGNMENT * random.nextInt(1, 4);
    int depth = Workspace.ALIGNMENT * random.nextInt(1, 6);
    Blocks shape =
        new Blocks(
            new Contraction(rows, depth, length(70), false, false),
            random.nextInt(1, 4),
            random.nextInt(1, 4));
    int columns = shape.block().columns();
    return new KernelCase(
        Kernel.CONTRACT,
        shape.toString(),
        Domain.LINEAR,
        (double) shape.terms(),
        List.of(
            table((long) shape.depthBlocks() * rows * depth, Domain.LINEAR, 3),
            table((long) shape.count() * depth * columns, Domain.LINEAR, 3),
            table((long) shape.columnBlocks() * rows * columns, Domain.LINEAR, 3),
            unset((long) shape.count() * rows)),
        (workspace, at) ->
            workspace.contract(shape, new Blocks.Starts(at[0], at[1], at[2], at[3])));
  }

  private Weights weights(long axes) {
    double[] values = table(1 << Long.bitCount(axes), Domain.LINEAR, 2);
    values[0] = 1;
    return new Weights(axes, values);
  }

  /** A column of a lattice: a chain of pairs, and every axis mixed. */
  private Sweep column(int axes, boolean weighFirst) {
    List<Weights> weights = new ArrayList<>();
    for (int axis = 1; axis < axes; axis++) {
      weights.add(weights(3L << (axis - 1)));
    }
    return new Sweep(axes, weights, (1L << axes) - 1, table(axes, Domain.LINEAR, 1), weighFirst);
  }

  private Sweep scattered(int axes) {
    List<Weights> weights = new ArrayList<>();
    for (int count = random.nextInt(2 * axes); count > 0; count--) {
      long mask = 0;
      for (int arity = random.nextInt(Sweep.MAX_WEIGHT_AXES + 1); arity > 0; arity--) {
        mask |= 1L << random.nextInt(axes);
      }
      weights.add(weights(mask));
    }
    long mixed = random.nextBoolean() ? (1L << axes) - 1 : random.nextLong(1L << axes);
    return new Sweep(axes, weights, mixed, table(axes, Domain.LINEAR, 3), random.nextBoolean());
  }

  private KernelCase sweep(List<Sweep> sweeps, boolean inPlace) {
    Sweep sweep = sweeps.getFirst();
    double[] input = table(sweep.size(), Domain.LINEAR, 3);
    return new KernelCase(
        Kernel.SWEEP,
        "on " + sweep.axes() + " axes, mixing " + Long.toBinaryString(sweep.mixed()),
        Domain.LINEAR,
        (double) sweep.size() * sweeps.stream().mapToInt(each -> Long.bitCount(each.mixed())).sum(),
        inPlace ? List.of(input) : List.of(input, unset(sweep.size())),
        (workspace, at) -> workspace.sweep(sweeps, at[0], at[at.length - 1]));
  }

  private KernelCase map(int count, int which) {
    double shift = random.nextDouble(-5, 5);
    double floor = random.nextBoolean() ? -708 : -354;
    return new KernelCase(
        Kernel.MAP,
        List.of("exp", "log", "affine").get(which) + " of " + count,
        which == 1 ? Domain.LOG : Domain.LINEAR,
        count,
        List.of(table(count, which == 0 ? Domain.LOG : Domain.LINEAR, which == 2 ? 300 : 704)),
        (workspace, at) -> {
          switch (which) {
            case 0 -> workspace.exp(at[0], count, shift, floor);
            case 1 -> workspace.log(at[0], count);
            default -> workspace.affine(at[0], count, 0x1p-77, Math.abs(shift));
          }
        });
  }

  private KernelCase gather(int size) {
    long[] offsets = random.longs(length(300), 0, size).toArray();
    int count = length(400);
    long[] starts = random.longs(count + 1, 0, size).toArray();
    double[] values = new double[count * offsets.length];
    return new KernelCase(
        Kernel.MAP,
        "gather of " + count + " × " + offsets.length,
        Domain.LINEAR,
        values.length,
        List.of(table(2L * size, Domain.LINEAR, 3), unset(values.length)),
        (workspace, at) -> {
          long[] placed = Arrays.stream(starts).map(start -> at[0] + start).toArray();
          workspace.gather(placed, count, offsets, values);
          workspace.write(at[1], values, values.length);
        });
  }

  private KernelCase roundTrip(int count) {
    return new KernelCase(
        Kernel.MAP,
        "exp and log of " + count,
        Domain.LOG,
        2.0 * count,
        List.of(table(count, Domain.LOG, 30)),
        (workspace, at) -> {
          workspace.exp(at[0], count, 0, -708);
          workspace.log(at[0], count);
        });
  }

  private KernelCase extent(int count, Domain domain) {
    return new KernelCase(
        Kernel.EXTENT,
        "of " + count + " " + domain,
        domain,
        count,
        List.of(table(count, domain, 700), unset(2)),
        (workspace, at) -> {
          Extent extent = workspace.extent(at[0], count, domain);
          workspace.write(at[1], new double[] {extent.least(), extent.greatest()}, 2);
        });
  }
}
