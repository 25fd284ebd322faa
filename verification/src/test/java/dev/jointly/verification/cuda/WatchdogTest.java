package dev.jointly.verification.cuda;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.cuda.ShapedCase;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Work that is cut up for a weak card's watchdog. The stand-in counts the kernels' arithmetic, and
 * ends launches that its card would take two seconds over. A slow clock keeps the cases small.
 */
@Tag(StandIn.TAG)
class WatchdogTest {
  private static final String WEAK = "sm=86 ratio=64 multiprocessors=2 watchdog=1 kilohertz=";

  /** Each would take the weak card more than two seconds at this clock rate, but no block would. */
  static Stream<Arguments> longGrids() {
    Product outer = new Product(new long[] {301, 997}, new int[] {LEFT | OUT, RIGHT | OUT});
    Product inParts = new Product(new long[] {701, 601}, new int[] {LEFT | RIGHT, LEFT | OUT});
    Product tiled =
        new Product(new long[] {510, 23, 500}, new int[] {LEFT | OUT, LEFT | RIGHT, RIGHT | OUT});
    return Stream.of(
        Arguments.of(ShapedCase.of(outer, Domain.LINEAR), 20),
        Arguments.of(ShapedCase.of(inParts, Domain.LINEAR), 100),
        Arguments.of(ShapedCase.of(inParts, Domain.LOG), 700),
        Arguments.of(ShapedCase.of(new Contraction(520, 23, 390, true, false), false), 500),
        Arguments.of(ShapedCase.of(new Contraction(520, 23, 390, false, true), true), 500),
        Arguments.of(ShapedCase.ofScaled(520, 23, 390), 500),
        Arguments.of(ShapedCase.of(tiled, Domain.LINEAR), 500),
        Arguments.of(ShapedCase.ofTransfer(1, 4, 4, 3, 4, 4, 5, 4, 4, 4), 300),
        Arguments.of(ShapedCase.ofSweep(17, 0x1a5a7, true, 0x10c30), 40),
        Arguments.of(
            new ShapedCase("exp", 100_003, tables -> tables.exp(0, 100_003, 1, -708)), 100),
        Arguments.of(new ShapedCase("extent", 100_003, WatchdogTest::plantAndFindExtent), 10));
  }

  private static void plantAndFindExtent(Workspace tables) {
    tables.write(50_000, new double[] {0.25}, 1);
    tables.write(100_002, new double[] {7}, 1);
    assertThat(tables.extent(0, 100_003, Domain.LINEAR)).isEqualTo(new Extent(0.25, 7));
  }

  @ParameterizedTest
  @MethodSource
  void longGrids(ShapedCase trial, int kilohertz) {
    double[] whole;
    try (Backend backend = StandIn.started("sm=86")) {
      assertThat(trial.passes(backend)).isTrue();
      whole = trial.result(backend);
      // The backend goes on as for the fast card that it found.
      StandIn.set(WEAK + kilohertz);
      assertThatThrownBy(() -> trial.result(backend)).hasMessageContaining("LAUNCH_TIMEOUT");
    }
    try (Backend backend = startedWeak(kilohertz)) {
      assertThat(Arrays.equals(trial.result(backend), whole)).as("the same bits").isTrue();
    }
  }

  /** At so slow a clock, the self-check's blocks are too long for the watchdog. */
  private static Backend startedWeak(int kilohertz) {
    Backend backend = StandIn.started(WEAK + kilohertz + " timeout=1000000");
    StandIn.set(WEAK + kilohertz);
    return backend;
  }

  /** Here one block alone would take too long, if it had the whole depth. */
  @ParameterizedTest
  @CsvSource({"true, false, false", "false, true, true"})
  void aDeepMatrixProduct(boolean leftTransposed, boolean rightTransposed, boolean weighed) {
    Contraction shape = new Contraction(3, 8192 + 1021, 5, leftTransposed, rightTransposed);
    try (Backend backend = StandIn.started(WEAK + 35_000)) {
      assertThat(ShapedCase.of(shape, weighed).passes(backend)).isTrue();
    }
  }

  @Test
  void aDeepScaledProduct() {
    try (Backend backend = StandIn.started(WEAK + 35_000)) {
      assertThat(ShapedCase.ofScaled(3, 8192 + 21, 5).passes(backend)).isTrue();
      assertThat(StandIn.count("contract_scaled.sm60")).isEqualTo(2);
    }
  }

  /** Only the first and last blocks run, since the tile takes no deep product with few of them. */
  @Test
  void aDeepTiledProduct() {
    int depth = 8192 + 21;
    int[] members = {OUT, LEFT | OUT, RIGHT | OUT, LEFT | RIGHT};
    Product shape = new Product(new long[] {16, 64, 80, depth}, members);
    long out = Workspace.padded(144L * depth);
    double[] steps = IntStream.range(0, depth).asDoubleStream().toArray();
    try (Backend backend = StandIn.started("sm=86");
        Workspace tables = backend.open(out + shape.size(OUT), Long.MAX_VALUE)) {
      StandIn.set("sm=86 ends=1");
      tables.write(63L * depth, steps, depth);
      tables.write(143L * depth, steps, depth);
      tables.product(shape, Domain.LINEAR, 0, 64L * depth, out);
      tables.read(out + shape.size(OUT) - 1, steps, 1);
      assertThat(steps[0]).isEqualTo((depth - 1.0) * depth * (2 * depth - 1) / 6);
      assertThat(StandIn.count("product_tiled.sm60")).isEqualTo(2);
    }
  }

  /** The second has its sums in two parts, and enough terms left for only one of them. */
  @ParameterizedTest
  @CsvSource({"LOG, 32768, 1031, 2", "LINEAR, 21846, 2051, 3"})
  void aDeepProductOfTables(Domain domain, long outputs, long depth, int launches) {
    Product shape = new Product(new long[] {depth, outputs}, new int[] {RIGHT, LEFT | OUT});
    try (Backend backend = StandIn.started("")) {
      assertThat(ShapedCase.of(shape, domain).passes(backend)).isTrue();
      assertThat(StandIn.count("cuLaunchKernel")).isEqualTo(launches);
    }
  }

  @Test
  void aDataCentreCardTakesLargeWorkInOneLaunchWithNoWait() {
    int side = 1 << 13;
    long cells = (long) side * side;
    try (Backend backend = StandIn.started("")) {
      StandIn.set("ends=0");
      try (Workspace tables = backend.open(3 * cells, Long.MAX_VALUE)) {
        tables.contract(new Contraction(side, side, side, false, false), 0, cells, 2 * cells);
        int[] members = {LEFT | OUT, LEFT | RIGHT, RIGHT | OUT};
        Product shape = new Product(new long[] {side, 64, side}, members);
        tables.product(shape, Domain.LOG, 0, cells, 2 * cells);
        tables.exp(0, 3 * cells, 0, -708);
        assertThat(StandIn.count("cuLaunchKernel")).isEqualTo(3);
        assertThat(StandIn.count("cuStreamSynchronize")).isZero();
      }
    }
  }
}
