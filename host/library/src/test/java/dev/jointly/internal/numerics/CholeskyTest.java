package dev.jointly.internal.numerics;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CholeskyTest {
  private record Entry(int row, int column, double value) {}

  private static Cholesky factor(int n, List<Entry> entries) {
    return Cholesky.of(
        n,
        entries.stream().mapToInt(Entry::row).toArray(),
        entries.stream().mapToInt(Entry::column).toArray(),
        entries.stream().mapToDouble(Entry::value).toArray());
  }

  private static double[] times(List<Entry> entries, double[] x) {
    double[] image = new double[x.length];
    for (Entry entry : entries) {
      image[entry.row] += entry.value * x[entry.column];
      image[entry.column] += entry.row == entry.column ? 0 : entry.value * x[entry.row];
    }
    return image;
  }

  /** A grid's Laplacian times a weight, plus a ridge. */
  private static List<Entry> grid(int side, double weight, double ridge) {
    List<Entry> entries = new ArrayList<>();
    for (int v = 0; v < side * side; v++) {
      entries.add(new Entry(v, v, ridge));
      for (int other : new int[] {v % side > 0 ? v - 1 : -1, v - side}) {
        if (other >= 0) {
          entries.add(new Entry(v, other, -weight));
          entries.add(new Entry(v, v, weight));
          entries.add(new Entry(other, other, weight));
        }
      }
    }
    return entries;
  }

  @Test
  void aGridHasTheDeterminantOfItsEigenvalues() {
    int side = 60;
    double expected = 0;
    for (int i = 0; i < side; i++) {
      for (int j = 0; j < side; j++) {
        expected +=
            Math.log(4.25 - 2 * Math.cos(Math.PI * i / side) - 2 * Math.cos(Math.PI * j / side));
      }
    }
    assertEquals(expected, factor(side * side, grid(side, 1, 0.25)).logDeterminant(), 1e-9);
    assertEquals(0, factor(0, List.of()).logDeterminant());
  }

  @Test
  void anIntrinsicAutoregressionIsSingularAtAnyScale() {
    for (int side : new int[] {2, 3, 7, 20, 41}) {
      for (double weight : new double[] {1e-30, 0.1, 1.0 / 3, 0.7, 1e40}) {
        Cholesky singular = factor(side * side, grid(side, weight, 0));
        assertFalse(singular.isPositiveDefinite());
        assertEquals(1, singular.failingDirection()[0] / singular.failingDirection()[1], 1e-6);
        assertThrows(IllegalStateException.class, singular::logDeterminant);
        assertTrue(factor(side * side, grid(side, weight, 1e-11 * weight)).isPositiveDefinite());
      }
    }
  }

  /** The Gram matrix of some random vectors, with rows in very different units. */
  private static double[][] gram(int n, int rank, SplittableRandom random) {
    double[] units = random.doubles(n, -100, 100).map(power -> Math.pow(10, power)).toArray();
    double[][] matrix = new double[n][n];
    for (int k = 0; k < rank; k++) {
      double[] vector = Arrays.stream(units).map(unit -> unit * random.nextGaussian()).toArray();
      Vectors.addOuter(matrix, 1, vector, vector);
    }
    return matrix;
  }

  @Test
  void aDenseFactorRebuildsItsMatrixInAnyUnits() {
    SplittableRandom random = new SplittableRandom(2);
    for (int n = 1; n < 24; n++) {
      double[][] matrix = gram(n, 2 * n + 3, random);
      CholeskyFactor factor = CholeskyFactor.of(matrix);
      assertTrue(factor.isPositiveDefinite());
      double[] z = random.doubles(n, -1, 1).toArray();
      double[] x = factor.colour(z);
      assertArrayEquals(z, factor.multiplyUpper(x.clone()), 1e-10);
      assertArrayEquals(z, factor.solveLower(Vectors.times(matrix, x)), 1e-10);
      for (int i = 0; i < n; i++) {
        assertEquals(1, factor.solve(Vectors.unit(n, i))[i] / factor.inverseDiagonal()[i], 1e-10);
      }
    }
  }

  @Test
  void aDenseMatrixOfLowerRankIsSingularInAnyUnits() {
    SplittableRandom random = new SplittableRandom(3);
    for (int trial = 0; trial < 100; trial++) {
      int n = 2 + trial % 10;
      double[][] matrix = gram(n, n - 1, random);
      CholeskyFactor factor = CholeskyFactor.of(matrix);
      assertFalse(factor.isPositiveDefinite());
      double[] x = factor.failingDirection();
      double size = IntStream.range(0, n).mapToDouble(i -> matrix[i][i] * x[i] * x[i]).sum();
      assertEquals(0, Vectors.dot(x, Vectors.times(matrix, x)) / size, 1e-13);
    }
  }

  @Test
  void storageIsReusedAfterAFailure() {
    CholeskyFactor factor = new CholeskyFactor(2);
    assertFalse(factor.refactor(new double[] {1, 2, 2, 1}));
    assertArrayEquals(new double[] {-2, 1}, factor.failingDirection());
    assertThrows(IllegalStateException.class, () -> factor.solve(new double[2]));
    assertFalse(factor.refactor(new double[] {1, 0, 0, Double.NaN}));
    assertTrue(factor.refactor(new double[] {4, 2, 2, 10}));
    assertTrue(factor.isPositiveDefinite());
    assertEquals(Math.log(36), factor.logDeterminant(), 1e-15);
  }

  @Test
  void randomMatricesAreSolvedOrRefuted() {
    SplittableRandom random = new SplittableRandom(5);
    int refuted = 0;
    for (int trial = 0; trial < 200; trial++) {
      int n = random.nextInt(1, trial % 20 == 0 ? 200 : 30);
      List<Entry> entries = new ArrayList<>();
      for (int i = 0; i < n; i++) {
        entries.add(new Entry(i, i, 1.5));
        entries.add(new Entry(0, i, 0.01));
      }
      for (int k = random.nextInt(4 * n); k > 0; k--) {
        entries.add(new Entry(random.nextInt(n), random.nextInt(n), random.nextDouble(-0.6, 0.6)));
      }
      Cholesky cholesky = factor(n, entries);
      if (cholesky.isPositiveDefinite()) {
        double[] diagonal = cholesky.inverseDiagonal();
        for (int i = 0; i < n; i++) {
          double[] unit = new double[n];
          unit[i] = 1;
          double[] column = cholesky.solve(unit);
          assertEquals(1, times(entries, column)[i], 1e-9);
          assertEquals(1, diagonal[i] / column[i], 1e-9);
        }
      } else {
        double[] x = cholesky.failingDirection();
        double[] image = times(entries, x);
        double value = 0;
        for (int i = 0; i < n; i++) {
          value += x[i] * image[i];
        }
        assertTrue(value < 0);
        refuted++;
      }
    }
    assertTrue(refuted > 20 && refuted < 180, refuted + " were refuted");
  }
}
