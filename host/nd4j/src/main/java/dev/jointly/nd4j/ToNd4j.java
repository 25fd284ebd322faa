package dev.jointly.nd4j;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.jointly.Draws;
import dev.jointly.Grid;
import dev.jointly.Joint;
import dev.jointly.Marginals;
import dev.jointly.Marginals.Marginal;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Variable;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Gives results as arrays. Each is a new array of doubles in C order, which belongs to the caller
 * and to no workspace.
 *
 * <p>In draws and points, a numeric level is its own value, and a level that is a word is its index
 * from 0.
 */
public final class ToNd4j {
  private ToNd4j() {}

  /** A grid, with its axes in the order that they were asked for. */
  public static INDArray grid(Grid grid) {
    return of(grid.probabilities(), Arrays.stream(grid.shape()).asLongStream().toArray());
  }

  /** One finite variable's probabilities, in level order. */
  public static INDArray probabilities(Marginal marginal) {
    if (marginal.levels().isEmpty()) {
      throw new BadInputException("a variable that ranges over numbers has a mean and an sd only");
    }
    return of(marginal.probabilities(), marginal.probabilities().length);
  }

  /**
   * A row for each free variable and a column for each level. A shorter row ends in zeros, and the
   * row of a variable that ranges over numbers is NaN.
   */
  public static INDArray probabilities(Marginals marginals) {
    Collection<Marginal> all = free(marginals);
    long width = Math.max(1, all.stream().mapToInt(one -> one.levels().size()).max().orElse(0));
    Doubles result = Doubles.create(all.size(), width);
    long at = 0;
    for (Marginal marginal : all) {
      double[] own = marginal.probabilities();
      for (int level = 0; level < width; level++) {
        double value = level < own.length ? own[level] : own.length == 0 ? Double.NaN : 0;
        result.memory().setAtIndex(JAVA_DOUBLE, at++, value);
      }
    }
    return result.publish();
  }

  /** Each free variable's mean, which is NaN if its levels are words. */
  public static INDArray means(Marginals marginals) {
    return each(marginals, Marginal::mean);
  }

  /** Each free variable's standard deviation, which is NaN if its levels are words. */
  public static INDArray sds(Marginals marginals) {
    return each(marginals, Marginal::sd);
  }

  /** A row for each draw, and a column for each of {@link Draws#variables}. */
  public static INDArray draws(Draws draws) {
    int width = draws.variables().size();
    Doubles result = Doubles.create(draws.count(), width);
    MemorySegment memory = result.memory();
    for (int draw = 0; draw < draws.count(); draw++) {
      for (int v = 0; v < width; v++) {
        memory.setAtIndex(JAVA_DOUBLE, (long) draw * width + v, draws.value(draw, v));
      }
    }
    return result.publish();
  }

  /**
   * The log probability or density of each row, which is negative infinity if it is impossible.
   *
   * @param columns the variable in each column, such as {@link dev.jointly.Model#variables} or
   *     {@link Draws#variables}; a given variable may be among them, with its given value. A free
   *     variable with no column is summed or integrated out.
   */
  public static INDArray logDensities(Joint joint, List<Variable> columns, INDArray points) {
    List<double[]> rows = FromNd4j.rows(points);
    if (points.size(1) != columns.size()) {
      throw new BadInputException(
          "the points have %s, for %s"
              .formatted(
                  Words.count(points.size(1), "column"), Words.count(columns.size(), "variable")));
    }
    Points reader = new Points(columns, FromNd4j.rounding(points.dataType()));
    Doubles result = Doubles.create(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      try {
        result.memory().setAtIndex(JAVA_DOUBLE, row, joint.logDensity(reader.point(rows.get(row))));
      } catch (BadInputException e) {
        throw new BadInputException("row " + (row + 1) + " of the points: " + e.getMessage());
      }
    }
    return result.publish();
  }

  private static INDArray each(Marginals marginals, ToDoubleFunction<Marginal> statistic) {
    double[] values = free(marginals).stream().mapToDouble(statistic).toArray();
    return of(values, values.length);
  }

  private static Collection<Marginal> free(Marginals marginals) {
    if (marginals.byName().isEmpty()) {
      throw new BadInputException("every variable has a given value, so there are no marginals");
    }
    return marginals.byName().values();
  }

  private static INDArray of(double[] values, long... shape) {
    Doubles result = Doubles.create(shape);
    result.memory().copyFrom(MemorySegment.ofArray(values));
    return result.publish();
  }
}
