package dev.jointly.verification.kernels;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.kernels.Scan;
import dev.jointly.kernels.scalar.ScalarScan;
import dev.jointly.kernels.simd.SimdBackend;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Each scan passes what is right, and finds a fault planted in any one entry. */
class ScanTest {
  private static final List<Scan> SCANS =
      List.of(new ScalarScan(), SimdBackend.bestHostKernels().scan());
  private static final int[] SIDES = {2, 4, 5, 8, 11, 16, 19};

  private static MemorySegment segment(double[] values) {
    return Arena.ofAuto().allocateFrom(JAVA_DOUBLE, values);
  }

  @Test
  void tilesAgreeUntilOneEntryMoves() {
    Random random = new Random(1);
    for (int rows : SIDES) {
      for (int columns : SIDES) {
        // The first table interleaves the rows of its two tiles, and the second does not.
        double[] first = random.doubles(2L * rows * columns, 0.1, 1).toArray();
        double[] second = new double[first.length];
        Arrays.setAll(
            second,
            i -> {
              int tile = i / (rows * columns);
              int row = i / columns % rows;
              int column = i % columns;
              return first[(2 * column + tile) * rows + row] * (row + 2 + tile) / (column + 3);
            });
        Scan.Tiles left = new Scan.Tiles(segment(first), rows, 2 * rows, new int[] {0, rows});
        Scan.Tiles right =
            new Scan.Tiles(segment(second), columns, columns, new int[] {0, rows * columns});
        for (int cell = 0; cell < second.length; cell++) {
          for (Scan scan : SCANS) {
            right.table().setAtIndex(JAVA_DOUBLE, cell, second[cell] * (1 + 2e-12));
            assertThat(scan.agree(left, right, 1e-12)).isFalse();
            right.table().setAtIndex(JAVA_DOUBLE, cell, second[cell]);
            assertThat(scan.agree(left, right, 1e-12)).isTrue();
          }
        }
      }
    }
  }

  @Test
  void rowsAreStochasticUntilOneEntryIsNot() {
    for (int width : SIDES) {
      double[] rows = new double[3 * width];
      Arrays.fill(rows, 1.0 / width);
      for (Scan scan : SCANS) {
        assertThat(scan.isStochastic(segment(rows), width, 1e-12)).isTrue();
        for (int cell = 0; cell < rows.length; cell++) {
          for (double wrong : new double[] {0, 1e-70, -0.01, 2, Double.NaN}) {
            double[] damaged = rows.clone();
            damaged[cell] = wrong;
            assertThat(scan.isStochastic(segment(damaged), width, 0.9)).isFalse();
          }
        }
      }
    }
  }
}
