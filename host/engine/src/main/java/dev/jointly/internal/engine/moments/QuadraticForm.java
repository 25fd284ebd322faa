package dev.jointly.internal.engine.moments;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The function Σᵢ aᵢxᵢ + Σᵢⱼ bᵢⱼxᵢxⱼ of some bits, where xᵢ is bit i of a table's index. */
final class QuadraticForm {
  private final int axes;

  /** A symmetric matrix, with the linear coefficients on its diagonal. */
  private final double[] matrix;

  QuadraticForm(int axes) {
    this.axes = axes;
    matrix = new double[axes * axes];
  }

  /** The bits that are set in a mask, ascending. */
  static IntStream bits(long mask) {
    return IntStream.range(0, Long.SIZE).filter(i -> (mask >> i & 1) != 0);
  }

  /** Sets the coefficient of xᵢxⱼ, which is that of xᵢ if the two are the same. */
  void set(int i, int j, double coefficient) {
    matrix[i * axes + j] = coefficient;
    matrix[j * axes + i] = coefficient;
  }

  double get(int i, int j) {
    return matrix[i * axes + j];
  }

  boolean sameAs(QuadraticForm other) {
    return Arrays.equals(matrix, other.matrix);
  }

  double at(long bits) {
    double value = 0;
    for (long rest = bits; rest != 0; rest &= rest - 1) {
      int i = Long.numberOfTrailingZeros(rest);
      value += logOdds(i, rest);
    }
    return value;
  }

  /** What setting bit i adds, when these other bits are set. */
  double logOdds(int i, long bits) {
    double value = get(i, i);
    for (long rest = bits & ~(1L << i); rest != 0; rest &= rest - 1) {
      value += get(i, Long.numberOfTrailingZeros(rest));
    }
    return value;
  }

  /** The entries of scratch that {@link #tabulate} needs. */
  static long scratch(int axes) {
    return 2 * Workspace.padded((axes / 2 + 2L) << (axes - axes / 2));
  }

  /**
   * Writes the table of its values. As a matrix over the high and the low bits it has a small rank,
   * so it is the product of two thin matrices, and no table of its size is ever on the heap.
   *
   * @param reversed whether xᵢ is 1 where the bit is 0, which reverses the table
   */
  void tabulate(Workspace workspace, long table, long scratch, boolean reversed) {
    int high = axes / 2;
    int low = axes - high;
    int[] crossing =
        IntStream.range(low, axes)
            .filter(i -> IntStream.range(0, low).anyMatch(j -> get(i, j) != 0))
            .toArray();
    int rank = 2 + crossing.length;
    double[] rowValues = values(low, high);
    double[] left = new double[rank << high];
    for (int row = 0; row < rowValues.length; row++) {
      int at = rank * (reversed ? rowValues.length - 1 - row : row);
      left[at] = rowValues[row];
      left[at + 1] = 1;
      for (int r = 2; r < rank; r++) {
        left[at + r] = row >> (crossing[r - 2] - low) & 1;
      }
    }
    double[] right = new double[rank << low];
    Arrays.fill(right, 0, 1 << low, 1);
    for (int r = 1; r < rank; r++) {
      double[] row = r == 1 ? values(0, low) : linear(crossing[r - 2], 0, low);
      for (int column = 0; column < row.length; column++) {
        right[(r << low) + (reversed ? row.length - 1 - column : column)] = row[column];
      }
    }
    long second = scratch + scratch(axes) / 2;
    workspace.write(scratch, left, left.length);
    workspace.write(second, right, right.length);
    Product shape =
        new Product(
            new long[] {1L << high, rank, 1L << low},
            new int[] {LEFT | OUT, LEFT | RIGHT, RIGHT | OUT});
    workspace.product(shape.joined(), Domain.LINEAR, scratch, second, table);
  }

  /** The values at each state of some consecutive bits, with the others at 0. */
  private double[] values(int from, int count) {
    double[] values = new double[1 << count];
    for (int i = 0; i < count; i++) {
      double[] cross = linear(from + i, from, i);
      for (int state = 0; state < cross.length; state++) {
        values[cross.length + state] = values[state] + get(from + i, from + i) + cross[state];
      }
    }
    return values;
  }

  /** Σⱼ bᵢⱼxⱼ at each state of some consecutive bits. */
  private double[] linear(int i, int from, int count) {
    double[] values = new double[1 << count];
    for (int j = 0; j < count; j++) {
      for (int state = 0; state < 1 << j; state++) {
        values[(1 << j) + state] = values[state] + get(i, from + j);
      }
    }
    return values;
  }
}
