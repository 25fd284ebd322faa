package dev.jointly.kernels.check;

import static dev.jointly.kernels.HeatBath.TILE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.HeatBath;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.ProbitPass;
import dev.jointly.kernels.Scan;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Seeded cases of awkward shapes, for each of the {@link HostKernels}. */
public enum HostKernelCases {
  /** Every method of {@link DensePass}. The inputs are positive, so no sum cancels. */
  DENSE_PASS {
    @Override
    double[] results(HostKernels kernels, SplittableRandom random) {
      int rows = random.nextInt(1 << random.nextInt(2, 12));
      int width = random.nextInt(11);
      double[][] columns = new double[width][];
      Arrays.setAll(columns, _ -> positive(rows + GUARD, random));
      double[] weights = positive(rows + GUARD, random);
      double[] product = positive(rows + GUARD, random);
      double[] dots = positive(width + GUARD, random);
      double[] gram = new double[width * width + GUARD];
      double[] powers = random.doubles(rows + GUARD, -400, 400).toArray();
      DensePass pass = kernels.dense();
      pass.times(columns, rows, positive(width, random), product);
      pass.addDots(columns, rows, weights, dots);
      pass.addGram(columns, rows, weights, gram);
      pass.addLagged(weights, weights, width, rows, product);
      pass.exp(powers, rows, -2, powers);
      return concatenate(product, dots, gram, powers);
    }
  },

  /** {@link ProbitPass}, out to both far tails. Each row carries its sign, so no sum cancels. */
  PROBIT_PASS {
    @Override
    double[] results(HostKernels kernels, SplittableRandom random) {
      int rows = random.nextInt(ProbitPass.BLOCK + 1);
      double[] signs = random.doubles(rows).map(u -> u < 0.5 ? -1 : 1).toArray();
      double[][] columns = new double[random.nextInt(1, 8)][rows];
      for (double[] column : columns) {
        Arrays.setAll(column, r -> signs[r] * random.nextDouble());
      }
      double scale = random.nextBoolean() ? 1 : 25;
      double[] theta = random.doubles(columns.length, -scale, scale).toArray();
      // A term near 0 is accurate only absolutely, so the sums start away from 0.
      double[] gradient = positive(columns.length + GUARD, random);
      double sum = kernels.probit().add(columns, signs, theta, new ProbitPass.Rows(), gradient);
      return concatenate(new double[] {sum - 1}, gradient);
    }
  },

  /** {@link HeatBath}: the levels, log weights and random streams after three sweeps. */
  HEAT_BATH {
    @Override
    double[] results(HostKernels kernels, SplittableRandom random) {
      int count = random.nextInt(1, 40);
      int components = random.nextInt(1, 4);
      double scale = random.nextBoolean() ? 1 : 30;
      double[][] priors = new double[count][];
      int[][] neighbours = new int[count][];
      double[][] couplings = new double[count][];
      Arrays.setAll(priors, _ -> random.doubles(components, -scale, scale).toArray());
      Arrays.setAll(
          neighbours,
          site ->
              IntStream.range(0, count).filter(v -> v != site && random.nextBoolean()).toArray());
      Arrays.setAll(couplings, site -> random.doubles(neighbours[site].length, -1, 1).toArray());
      HeatBath.Sites sites =
          new HeatBath.Sites(priors, random.doubles(count, -1, 1).toArray(), neighbours, couplings);
      HeatBath.Tile tile =
          new HeatBath.Tile(
              new double[count * TILE],
              random.ints(TILE, 0, components).toArray(),
              new double[TILE],
              random.longs(TILE).toArray(),
              random.longs(TILE).toArray());
      for (double beta : new double[] {0, random.nextDouble(), 1}) {
        kernels.heatBath().sweep(sites, beta, tile);
      }
      double[] streams = LongStream.of(tile.state1()).mapToDouble(Long::hashCode).toArray();
      return concatenate(tile.levels(), tile.logRatios(), streams);
    }
  },

  /** {@link Scan}: its verdicts on sound tables, and with a fault planted in one entry. */
  SCAN {
    @Override
    double[] results(HostKernels kernels, SplittableRandom random) {
      int rows = random.nextInt(2, 40);
      int columns = random.nextInt(2, 40);
      double[] joint = positive(rows * columns, random);
      double[] transposed = new double[joint.length];
      Arrays.setAll(transposed, i -> joint[i % rows * columns + i / rows]);
      // Native memory, as a mapped file is, so that the compiler sees one kind of segment.
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment first = arena.allocateFrom(JAVA_DOUBLE, conditional(transposed, rows));
        MemorySegment second = arena.allocateFrom(JAVA_DOUBLE, conditional(joint, columns));
        Scan.Tiles left = new Scan.Tiles(first, rows, rows, new int[1]);
        Scan.Tiles right = new Scan.Tiles(second, columns, columns, new int[1]);
        DoubleStream.Builder verdicts = DoubleStream.builder();
        for (double factor : new double[] {1, 1 + 1e-8, 0.5, 1e-70}) {
          int cell = random.nextInt(joint.length);
          double entry = second.getAtIndex(JAVA_DOUBLE, cell);
          second.setAtIndex(JAVA_DOUBLE, cell, entry * factor);
          verdicts.add(kernels.scan().isStochastic(second, columns, 1e-12) ? 1 : 0);
          verdicts.add(kernels.scan().agree(left, right, 1e-12) ? 1 : 0);
          second.setAtIndex(JAVA_DOUBLE, cell, entry);
        }
        return verdicts.build().toArray();
      }
    }
  };

  /** Arrays are longer than asked for by this much, so that a stray write shows. */
  private static final int GUARD = 9;

  /** The name that reports use. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Every output of one case, whose inputs depend on the random numbers alone. */
  abstract double[] results(HostKernels kernels, SplittableRandom random);

  /** The largest relative gap, which is infinite for a NaN, or where the bits must be the same. */
  double gap(double[] expected, double[] actual) {
    double worst = 0;
    for (int i = 0; i < expected.length; i++) {
      if (expected[i] != actual[i]) {
        double gap = Math.abs((expected[i] - actual[i]) / expected[i]);
        boolean exact = this == HEAT_BATH || this == SCAN;
        worst = Math.max(worst, exact || Double.isNaN(gap) ? Double.POSITIVE_INFINITY : gap);
      }
    }
    return worst;
  }

  private static double[] positive(int count, SplittableRandom random) {
    return random.doubles(count, 0.5, 1).toArray();
  }

  private static double[] concatenate(double[]... parts) {
    return Stream.of(parts).flatMapToDouble(Arrays::stream).toArray();
  }

  /** Each row of a table, divided by its sum. */
  private static double[] conditional(double[] table, int width) {
    double[] sums = new double[table.length / width];
    Arrays.setAll(sums, row -> Arrays.stream(table, row * width, (row + 1) * width).sum());
    return IntStream.range(0, table.length).mapToDouble(i -> table[i] / sums[i / width]).toArray();
  }
}
