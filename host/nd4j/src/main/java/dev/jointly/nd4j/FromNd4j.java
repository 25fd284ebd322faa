package dev.jointly.nd4j;

import dev.jointly.Data;
import dev.jointly.Model;
import dev.jointly.Sites;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.Scan;
import dev.jointly.model.ConditionalTable;
import dev.jointly.model.NetworkBuilder;
import dev.jointly.model.Probabilities;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Turns arrays into what the builders and the fits take. An array may be a view, in either order,
 * and of any numeric or boolean type. Doubles are read where they lie.
 *
 * <pre>{@code
 * Model model = Model.builder()
 *     .binary("rain", "wet")
 *     .of("rain").given("wet").table(FromNd4j.table(rainGivenWet))
 *     .of("wet").given("rain").table(FromNd4j.table(wetGivenRain))
 *     .build();
 * }</pre>
 *
 * <p>An array that is empty, closed, of the wrong shape or from an ended workspace scope raises
 * {@link BadInputException}. No array may be changed or closed during a call that reads it.
 */
public final class FromNd4j {
  private FromNd4j() {}

  /**
   * A conditional table, with an axis for each given variable and then for each of the block.
   *
   * <p>The model keeps contiguous doubles in C order and does not copy them. Closing such an array
   * then has no effect, and its memory goes when nothing refers to it. If its entries change, the
   * model's next use raises {@link BadInputException}. Any other array is copied, and so is one
   * that has an entry below 1e-60, such as a zero, or lies in a workspace.
   */
  public static Function<ConditionalTable, Probabilities> table(INDArray probabilities) {
    return table -> {
      Doubles entries = Doubles.of(probabilities);
      table.requireShape(entries.shape());
      if (probabilities.dataType() != DataType.DOUBLE) {
        return new Probabilities(entries.take(), null, rounding(probabilities.dataType()));
      }
      // The model copies a table that its scans cannot take, and the pin would outlast the copy.
      if (!entries.canBeLent() || !entries.allAtLeast(Scan.MIN_ENTRY)) {
        return new Probabilities(Doubles.copyOf(probabilities).take(), null, 0);
      }
      entries.pin();
      return Probabilities.lent(entries.memory(), entries::isHeld);
    };
  }

  /** Starts a network of regressions. Row j of the coefficients belongs to j's conditional. */
  public static NetworkBuilder<Model> network(INDArray intercepts, INDArray coefficients) {
    return Model.network(vector(intercepts)).coefficients(rows(coefficients));
  }

  /** Observations, with a row for each and NaN for a missing value. */
  public static Data data(List<String> names, INDArray rows) {
    return Data.of(names, rows(rows));
  }

  /** Two-valued observations on a lattice, with NaN for a missing value. */
  public static Sites sites(INDArray grid) {
    return Sites.of(matrix(grid));
  }

  /**
   * A matrix's rows, each read from the array when it is asked for, as a network's coefficients and
   * a lattice's values are taken.
   */
  public static List<double[]> rows(INDArray matrix) {
    Doubles entries = Doubles.of(matrix);
    int[] shape = entries.shape();
    if (shape.length != 2) {
      throw wrongShape(shape, "a matrix");
    }
    return new AbstractList<>() {
      @Override
      public double[] get(int row) {
        return entries.line(1, Objects.checkIndex(row, shape[0]));
      }

      @Override
      public int size() {
        return shape[0];
      }
    };
  }

  /** A matrix on the heap, as {@link Sites} takes its masks and covariates. */
  public static double[][] matrix(INDArray matrix) {
    return rows(matrix).toArray(double[][]::new);
  }

  /** A scalar or a vector, which may stand as one row or one column. */
  public static double[] vector(INDArray vector) {
    Doubles entries = Doubles.copyOf(vector);
    int[] shape = entries.shape();
    if (shape.length > 2 || (shape.length == 2 && Math.min(shape[0], shape[1]) > 1)) {
      throw wrongShape(shape, "a vector");
    }
    return entries.take();
  }

  /** A lattice's mask, from booleans, or from 1 inside and 0 outside. */
  public static boolean[][] mask(INDArray inside) {
    List<double[]> rows = rows(inside);
    boolean[][] mask = new boolean[rows.size()][];
    for (int i = 0; i < mask.length; i++) {
      double[] row = rows.get(i);
      mask[i] = new boolean[row.length];
      for (int j = 0; j < row.length; j++) {
        if (row[j] != 0 && row[j] != 1) {
          throw new BadInputException(
              "the mask has %s in row %s, column %s, but holds only 0 and 1"
                  .formatted(Words.number(row[j]), i + 1, j + 1));
        }
        mask[i][j] = row[j] == 1;
      }
    }
    return mask;
  }

  /** The greatest relative error with which a type holds a number. */
  static double rounding(DataType type) {
    return switch (type) {
      case FLOAT -> 0x1p-24;
      case HALF -> 0x1p-11;
      case BFLOAT16 -> 0x1p-8;
      default -> 0;
    };
  }

  private static BadInputException wrongShape(int[] shape, String wanted) {
    return new BadInputException(
        "the array has shape %s, but must be %s".formatted(Arrays.toString(shape), wanted));
  }
}
