package dev.jointly.verification.kernels;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;
import static dev.jointly.verification.Decimals.DIGITS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.CrossMargins;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Decimals;
import dev.jointly.verification.Seeds;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Each backend, the reference included, against the formulas in the kernel contract. */
@Tag(Backends.EVERY_WIDTH)
@ParameterizedClass
@MethodSource(Backends.USABLE)
class DefinitionTest {
  private static final int ROOM = 4096;
  private static final int A = 0;
  private static final int B = ROOM;
  private static final int C = 2 * ROOM;
  private static final int RESULT = 3 * ROOM;

  /** Sums here have at most a few thousand terms, of one sign. */
  private static final double SUM_ULPS = 64;

  private final Backend backend;
  private final Workspace workspace;

  DefinitionTest(String name) {
    backend = Backends.open(name, 2);
    workspace = backend.open(4 * ROOM, Long.MAX_VALUE);
  }

  @AfterEach
  void close() {
    workspace.close();
    backend.close();
  }

  @Test
  void productSumsOverTheAxesThatTheOutputLacks() {
    Seeds.random(60, random -> checkProduct(random, Domain.LINEAR, 3));
  }

  @Test
  void logProductIsRightForLogsFarApart() {
    Seeds.random(40, random -> checkProduct(random, Domain.LOG, random.nextBoolean() ? 3 : 2000));
  }

  private void checkProduct(SplittableRandom random, Domain domain, double spread) {
    long[] sizes = random.longs(random.nextInt(6), 1, 6).toArray();
    int[] members = random.ints(sizes.length, 1, 8).toArray();
    Product shape = new Product(sizes, members);
    int terms = (int) Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
    int last = terms - 1;
    BigDecimal[] left =
        exact(fill(random, A, index(shape, LEFT, last) + 1, domain, spread), domain);
    BigDecimal[] right =
        exact(fill(random, B, index(shape, RIGHT, last) + 1, domain, spread), domain);
    BigDecimal[] sums = new BigDecimal[index(shape, OUT, last) + 1];
    Arrays.fill(sums, BigDecimal.ZERO);
    for (int term = 0; term < terms; term++) {
      BigDecimal product =
          left[index(shape, LEFT, term)].multiply(right[index(shape, RIGHT, term)]);
      sums[index(shape, OUT, term)] = sums[index(shape, OUT, term)].add(product, DIGITS);
    }

    workspace.product(random.nextBoolean() ? shape : shape.joined(), domain, A, B, RESULT);

    boolean logs = domain == Domain.LOG;
    double[] expected =
        Arrays.stream(sums).mapToDouble(logs ? Decimals::log : BigDecimal::doubleValue).toArray();
    assertResult(expected, x -> SUM_ULPS * Math.ulp(logs ? Math.max(Math.abs(x), 1) : x));
  }

  /** The entry of a table that a term reads, the terms being row-major over all the axes. */
  private static int index(Product shape, int table, int term) {
    int index = 0;
    for (int axis = shape.sizes().length - 1, stride = 1; axis >= 0; axis--) {
      int size = (int) shape.sizes()[axis];
      if ((shape.members()[axis] & table) != 0) {
        index += term % size * stride;
        stride *= size;
      }
      term /= size;
    }
    return index;
  }

  @Test
  void crossMarginsPairEachEntryWithItselfAndItsNeighbourAlongAnAxis() {
    Seeds.random(
        16,
        random -> {
          int axes = random.nextInt(1, 13);
          double[] left = fill(random, A, 1 << axes, Domain.LINEAR, 3);
          double[] right = fill(random, B, 1 << axes, Domain.LINEAR, 3);
          double[] expected = new double[4 * axes];
          for (int i = 0; i < left.length * axes; i++) {
            int axis = i >> axes;
            int entry = i % left.length;
            int u = entry >> axis & 1;
            expected[4 * axis + 3 * u] += left[entry] * right[entry];
            expected[4 * axis + 1 + u] += left[entry] * right[entry ^ (1 << axis)];
          }

          double[] found =
              workspace.crossMargins(new CrossMargins(axes, left.length - 1L), A, B, C);

          workspace.write(RESULT, found, found.length);
          assertResult(expected, x -> SUM_ULPS * Math.ulp(x));
        });
  }

  @Test
  void contractIsTheMatrixProductWithOrWithoutWeights() {
    Seeds.random(60, this::checkContract);
  }

  private void checkContract(SplittableRandom random) {
    int rows = random.nextInt(1, 20);
    int depth = random.nextInt(1, 40);
    int columns = random.nextInt(1, 70);
    Contraction shape =
        new Contraction(rows, depth, columns, random.nextBoolean(), random.nextBoolean());
    double[] left = fill(random, A, rows * depth, Domain.LINEAR, 3);
    double[] right = fill(random, B, depth * columns, Domain.LINEAR, 3);
    double[] weights = fill(random, C, rows * columns, Domain.LINEAR, 3);
    double[] product = new double[rows * columns];
    double[] weighed = new double[rows];
    for (int m = 0; m < rows; m++) {
      for (int n = 0; n < columns; n++) {
        for (int k = 0; k < depth; k++) {
          product[m * columns + n] +=
              left[shape.leftTransposed() ? k * rows + m : m * depth + k]
                  * right[shape.rightTransposed() ? n * depth + k : k * columns + n];
        }
        weighed[m] += product[m * columns + n] * weights[m * columns + n];
      }
    }

    workspace.contract(shape, A, B, RESULT);
    assertResult(product, x -> SUM_ULPS * Math.ulp(x));
    workspace.contract(shape, A, B, C, RESULT);
    assertResult(weighed, x -> SUM_ULPS * Math.ulp(x));
  }

  @Test
  void sweepIsItsTransferMatrixWrittenOut() {
    Seeds.random(60, this::checkSweep);
  }

  private void checkSweep(SplittableRandom random) {
    int axes = random.nextInt(1, 10);
    List<Sweep.Weights> weights = new ArrayList<>();
    for (int count = random.nextInt(5); count > 0; count--) {
      long mask = random.nextLong(1L << Math.min(axes, Sweep.MAX_WEIGHT_AXES));
      mask <<= random.nextInt(Math.max(axes - Sweep.MAX_WEIGHT_AXES, 0) + 1);
      weights.add(
          new Sweep.Weights(mask, fill(random, C, 1 << Long.bitCount(mask), Domain.LINEAR, 2)));
    }
    double[] ratios = fill(random, C, axes, Domain.LINEAR, 2);
    Sweep sweep =
        new Sweep(axes, weights, random.nextLong(1L << axes), ratios, random.nextBoolean());
    int from = random.nextBoolean() ? A : RESULT;
    double[] input = fill(random, from, 1 << axes, Domain.LINEAR, 3);
    double[] expected = new double[input.length];
    for (int to = 0; to < input.length; to++) {
      for (int i = 0; i < input.length; i++) {
        expected[to] += ((i ^ to) & ~sweep.mixed()) == 0 ? input[i] * transfer(sweep, i, to) : 0;
      }
    }

    workspace.sweep(sweep, from, RESULT);

    assertResult(expected, x -> SUM_ULPS * Math.ulp(x));
  }

  private static double transfer(Sweep sweep, int from, int to) {
    double entry = 1;
    for (Sweep.Weights weights : sweep.weights()) {
      entry *=
          weights.values()[(int) Long.compress(sweep.weighFirst() ? from : to, weights.axes())];
    }
    for (int axis = 0; axis < sweep.axes(); axis++) {
      entry *= ((from & to & sweep.mixed()) >> axis & 1) == 1 ? sweep.ratios()[axis] : 1;
    }
    return entry;
  }

  @Test
  void expHoldsToTheEndsOfItsRangeAndIsZeroBelowTheFloor() {
    double[] ends = {
      709, -708, Math.nextDown(-708.0), -1e300, Double.NEGATIVE_INFINITY, 0, -0.0, 1e-300, -0x1p-53
    };
    // Odd multiples of half of log 2 are where a reduced argument is largest.
    DoubleStream seams = DoubleStream.iterate(-1020.5, k -> k < 1022, k -> k + 1);
    double[] x =
        put(ends, seams.map(k -> k * Math.log(2)), new SplittableRandom(0).doubles(999, -708, 709));

    workspace.exp(RESULT, x.length, 0, -708);

    assertResult(
        Arrays.stream(x).map(v -> v < -708 ? 0 : Decimals.exp(v).doubleValue()).toArray(),
        y -> 2 * Math.ulp(y));
  }

  @Test
  void expShiftsBeforeItComparesWithTheFloor() {
    double[] x = put(new double[0], DoubleStream.iterate(1950, v -> v < 2050, v -> v + 1));

    workspace.exp(RESULT, x.length, 2000, -20);

    assertResult(
        Arrays.stream(x).map(v -> v < 1980 ? 0 : StrictMath.exp(v - 2000)).toArray(),
        y -> 2 * Math.ulp(y));
  }

  @Test
  void logHoldsToTheEndsOfItsRangeAndNearOne() {
    double[] ends = {
      0, Double.MIN_NORMAL, Double.MAX_VALUE, 1, Math.nextUp(1.0), Math.nextDown(1.0), 2, 0.5
    };
    DoubleStream seams = DoubleStream.iterate(Math.sqrt(2) * 0x1p-1022, v -> v < 1e308, v -> 2 * v);
    double[] x = put(ends, seams, new SplittableRandom(0).doubles(999, 0.5, 2));

    workspace.log(RESULT, x.length);

    assertResult(Arrays.stream(x).map(StrictMath::log).toArray(), y -> 2 * Math.ulp(y));
  }

  @Test
  void affineIsExactForAPowerOfTwoAndKeepsZeros() {
    Seeds.random(
        20,
        random -> {
          double[] linear = fill(random, RESULT, random.nextInt(1, 300), Domain.LINEAR, 5);
          workspace.affine(RESULT, linear.length, 0x1p-1000, 0);
          assertResult(Arrays.stream(linear).map(x -> Math.scalb(x, -1000)).toArray(), _ -> 0);

          double[] logs = fill(random, RESULT, random.nextInt(1, 300), Domain.LOG, 2000);
          workspace.affine(RESULT, logs.length, 1, -0.1);
          assertResult(Arrays.stream(logs).map(x -> x - 0.1).toArray(), _ -> 0);
        });
  }

  @Test
  void extentSkipsZeros() {
    for (Domain domain : Domain.values()) {
      Seeds.random(
          60,
          random -> {
            double[] x = fill(random, A, random.nextInt(1, 300), domain, 700);
            var span = Arrays.stream(x).filter(v -> v != domain.zero()).summaryStatistics();
            assertThat(workspace.extent(A, x.length, domain))
                .isEqualTo(new Extent(span.getMin(), Math.max(span.getMax(), domain.zero())));
          });
    }
  }

  /** Writes a random table with no zeros, a few, many, or nothing else. */
  private double[] fill(SplittableRandom random, int at, int count, Domain domain, double spread) {
    double zeros = new double[] {0, 0, 0, 0.1, 0.1, 0.1, 0.7, 1}[random.nextInt(8)];
    double[] values = new double[count];
    for (int i = 0; i < count; i++) {
      double log = random.nextDouble(-spread, spread);
      log = random.nextDouble() < zeros ? Double.NEGATIVE_INFINITY : log;
      values[i] = domain == Domain.LOG ? log : StrictMath.exp(log);
    }
    workspace.write(at, values, count);
    return values;
  }

  private double[] put(double[] first, DoubleStream... more) {
    double[] values =
        Arrays.stream(more).reduce(Arrays.stream(first), DoubleStream::concat).toArray();
    workspace.write(RESULT, values, values.length);
    return values;
  }

  private static BigDecimal[] exact(double[] entries, Domain domain) {
    return Arrays.stream(entries)
        .mapToObj(x -> domain == Domain.LOG ? Decimals.exp(x) : new BigDecimal(x))
        .toArray(BigDecimal[]::new);
  }

  private void assertResult(double[] expected, DoubleUnaryOperator tolerance) {
    double[] actual = new double[expected.length];
    workspace.read(RESULT, actual, actual.length);
    for (int i = 0; i < actual.length; i++) {
      boolean exact = expected[i] == 0 || Double.isInfinite(expected[i]);
      double gap = exact ? 0 : tolerance.applyAsDouble(expected[i]);
      // isCloseTo subtracts the printed decimals, which is too coarse for a count of ulps.
      assertThat(actual[i]).as("entry %d", i).isBetween(expected[i] - gap, expected[i] + gap);
    }
  }
}
