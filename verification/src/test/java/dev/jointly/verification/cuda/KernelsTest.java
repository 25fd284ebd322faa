package dev.jointly.verification.cuda;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.cuda.ShapedCase;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCheck;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every kernel against the scalar reference, on random shapes and on those that take rare paths.
 */
@Tag(StandIn.TAG)
class KernelsTest {
  private static final int BOTH = LEFT | RIGHT;

  /** The stand-in runs blocks and warps in the opposite order the second time. */
  private static void check(Backend backend, ShapedCase trial) {
    assertThat(trial.passes(backend)).as("%s", trial).isTrue();
    assertThat(Arrays.equals(trial.result(backend), trial.result(backend)))
        .as("the same bits twice for %s", trial)
        .isTrue();
  }

  private static void checkRandom(Backend backend, Kernel kernel, int cases) {
    KernelCheck.Outcome outcome = KernelCheck.verify(backend, kernel, 1000, cases);
    assertThat(outcome.worstGap()).as(outcome.worstCase()).isLessThan(KernelCheck.TOLERANCE);
  }

  @ParameterizedTest
  @EnumSource(names = "CONTRACT", mode = EnumSource.Mode.EXCLUDE)
  void awkwardCases(Kernel kernel) {
    try (Backend backend = StandIn.started("")) {
      checkRandom(backend, kernel, 150);
    }
  }

  @ParameterizedTest
  @CsvSource({"90, 90, mma.m16n8k8", "80, 80, wmma", "86, 60, no tensor", "60, 60, no tensor"})
  void eachCardGetsItsTile(int card, int ptx, String label) {
    try (Backend backend = StandIn.started("sm=" + card)) {
      assertThat(backend.description()).contains("not a GPU", "sm_" + card, label);
      checkRandom(backend, Kernel.CONTRACT, 20);
      for (int form = 0; form < 8; form++) {
        int[] shape = form % 3 == 0 ? new int[] {128, 64, 256} : new int[] {131, 49 + form, 135};
        check(
            backend,
            ShapedCase.of(
                new Contraction(shape[0], shape[1], shape[2], form % 2 == 1, form / 2 % 2 == 1),
                form >= 4));
      }
      check(backend, ShapedCase.ofScaled(131, 53, 135));
      assertThat(StandIn.count("contract_scaled.sm" + ptx)).isPositive();
      // Short last tiles along both edges, a batch in the fastest axis, and a depth in two axes.
      int[] members = {LEFT | OUT, BOTH, RIGHT | OUT, LEFT, LEFT | OUT, BOTH | OUT};
      Product batched = new Product(new long[] {47, 5, 201, 7, 5, 2}, members);
      assertThat(ShapedCase.of(batched, Domain.LINEAR).passes(backend)).isTrue();
      assertThat(StandIn.count("product_tiled.sm" + ptx)).isEqualTo(1);
      for (String transposes : new String[] {"nn", "nt", "tn", "tt"}) {
        assertThat(StandIn.count("contract_" + transposes + ".sm" + ptx)).isPositive();
      }
    }
  }

  @Test
  void matrixProductsOnAxesInAnyOrderTakeTheTile() {
    List<Integer> kinds =
        new ArrayList<>(
            List.of(LEFT | OUT, LEFT | OUT, RIGHT | OUT, RIGHT | OUT, BOTH, BOTH, BOTH | OUT));
    Random random = new Random(1);
    try (Backend backend = StandIn.started("sm=80")) {
      for (int trial = 1; trial <= 6; trial++) {
        Collections.shuffle(kinds, random);
        int[] members = kinds.stream().mapToInt(Integer::intValue).toArray();
        long[] sizes =
            Arrays.stream(members)
                .mapToLong(kind -> kind == (BOTH | OUT) ? 2 : random.nextInt(5, 9) + kind / OUT * 2)
                .toArray();
        sizes[kinds.indexOf(LEFT | OUT)] += 8;
        ShapedCase product = ShapedCase.of(new Product(sizes, members), Domain.LINEAR);
        assertThat(product.passes(backend)).as("%s", product).isTrue();
        assertThat(StandIn.count("product_tiled.sm80")).as("%s", product).isEqualTo(trial);
      }
    }
  }

  /** The second has more offsets than one launch lists. */
  @ParameterizedTest
  @CsvSource({"700, 100, 2", "2, 16400, 4"})
  void gatheringMoreThanTheScratchHolds(int count, int length, int launches) {
    SplittableRandom random = new SplittableRandom(count);
    double[] table = random.doubles(6000).toArray();
    long[] starts = random.longs(count, 0, 3000).toArray();
    long[] offsets = random.longs(length, 0, 3000).toArray();
    double[] expected = new double[count * length];
    Arrays.setAll(expected, i -> table[(int) (starts[i / length] + offsets[i % length])]);
    try (Backend backend = StandIn.started("");
        var workspace = backend.open(table.length, Long.MAX_VALUE)) {
      workspace.write(0, table, table.length);
      double[] actual = new double[expected.length];
      workspace.gather(starts, count, offsets, actual);
      assertThat(Arrays.equals(actual, expected)).isTrue();
      assertThat(StandIn.count("gather.sm60")).isEqualTo(launches);
      assertThat(StandIn.count("bytes_out")).isEqualTo((long) actual.length * Double.BYTES);
    }
  }

  /** With so many rows the scratch holds the sums of only one strip of columns, or two. */
  @ParameterizedTest
  @CsvSource({"32769, 129", "21846, 257"})
  void rowSumsOverSeveralLaunches(int rows, int columns) {
    try (Backend backend = StandIn.started("sm=80")) {
      Contraction shape = new Contraction(rows, 1, columns, false, false);
      assertThat(ShapedCase.of(shape, true).passes(backend)).isTrue();
      assertThat(StandIn.count("contract_nn.sm80")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void productsOfEveryLayout(Domain domain) {
    Product[] shapes = {
      new Product(new long[0], new int[0]),
      // One sum in many parts, of which the last is short.
      new Product(new long[] {100_003}, new int[] {BOTH}),
      // Too many outputs to cut the sums, and more terms than shared memory lists at once.
      new Product(new long[] {1031, 3, 1367}, new int[] {LEFT, BOTH | OUT, RIGHT | OUT}),
      new Product(new long[] {2100, 8200}, new int[] {RIGHT, LEFT | OUT}),
      // Blocks that take many stretches of outputs.
      new Product(new long[] {1201, 1499}, new int[] {LEFT | OUT, RIGHT | OUT}),
      // Summed axes that are the fastest, and do not fill their lanes.
      new Product(new long[] {301, 7, 3, 5}, new int[] {LEFT | OUT, BOTH, RIGHT | OUT, LEFT})
    };
    try (Backend backend = StandIn.started("")) {
      for (Product shape : shapes) {
        if (shape.terms() < 1 << 21) {
          check(backend, ShapedCase.of(shape, domain));
        } else if (domain == Domain.LINEAR || shape.terms() < 1 << 23) {
          assertThat(ShapedCase.of(shape, domain).passes(backend)).isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void sweepsOfSeveralPasses(boolean weighFirst) {
    try (Backend backend = StandIn.started("")) {
      long[] tables = {0, 0x180001, 0x3f, 0x1f8000, 0x10c30};
      assertThat(ShapedCase.ofSweep(21, 0x1fffff, weighFirst, tables).passes(backend)).isTrue();
      assertThat(StandIn.count("sweep.sm60")).isEqualTo(3);
      check(backend, ShapedCase.ofSweep(16, 0xa5a2, weighFirst, 0x8001, 0x0f30));
      check(backend, ShapedCase.ofSweep(14, 0, weighFirst));
      check(backend, ShapedCase.ofSweep(0, 0, weighFirst, 0));
    }
  }

  @Test
  void sitesOfATransferShareTheirPasses() {
    try (Backend backend = StandIn.started("")) {
      check(backend, ShapedCase.ofTransfer(2, 3, 16, 2, 7, 5, 4, 3));
      int[] levels = new int[13];
      Arrays.fill(levels, 4);
      List<Transfer.Update> sites = new ArrayList<>();
      for (int site = 0; site < 8 * levels.length; site++) {
        int row = site % levels.length;
        sites.add(new Transfer.Update(row, row == 12 ? Transfer.NONE : row + 1, new double[64]));
      }
      StandIn.set("ends=1");
      try (Workspace tables = backend.open(1L << 26, Long.MAX_VALUE)) {
        tables.transfer(new Transfer(levels, sites), 0, 0);
        // Each launch reads and writes the table once.
        assertThat(StandIn.count("cuLaunchKernel")).isEqualTo(15);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void moreSmallTablesThanTheScratchHolds(boolean weighFirst) {
    long[] tables = new long[1716];
    for (int mask = 0, filled = 0; filled < tables.length; mask++) {
      if (Integer.bitCount(mask) == 6) {
        tables[filled++] = mask;
      }
    }
    try (Backend backend = StandIn.started("")) {
      assertThat(ShapedCase.ofSweep(13, 0x0fff, weighFirst, tables).passes(backend)).isTrue();
      assertThat(StandIn.count("sweep.sm60")).isEqualTo(2);
    }
  }

  @Test
  void anExtentOfMoreEntriesThanTheGridHasThreads() {
    double[] values = new SplittableRandom(5).doubles(1_200_001, 1, 2).toArray();
    values[1_100_000] = 0.25;
    values[1_200_000] = 7;
    try (Backend backend = StandIn.started("");
        var workspace = backend.open(values.length, Long.MAX_VALUE)) {
      workspace.write(0, values, values.length);
      assertThat(workspace.extent(0, values.length, Domain.LINEAR)).isEqualTo(new Extent(0.25, 7));
    }
  }
}
