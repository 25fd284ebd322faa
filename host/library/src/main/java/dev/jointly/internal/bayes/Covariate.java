package dev.jointly.internal.bayes;

import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.text.Numbers;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A column of numbers, or the indicator of one level of a column of text.
 *
 * @param levels all those of the column, in sorted order; empty for numbers
 * @param level the one that is indicated
 */
public record Covariate(
    String column, List<String> levels, int level, double[] values, double average) {
  private Covariate(String column, List<String> levels, int level, double[] values) {
    this(column, levels, level, values, DoubleStream.of(values).average().orElseThrow());
  }

  /** A column that keeps its numbers, however few differ. */
  public static Covariate numeric(String column, double[] values) {
    return new Covariate(column, List.of(), 0, values);
  }

  /** A column's sorted words, or none for numbers. A stray word among numbers is an error. */
  public static List<String> levels(DataTable table, String name) {
    List<String> words = table.column(name).words();
    if (2 * words.stream().filter(Numbers::isDecimal).count() > words.size()) {
      table.numbers(name);
    }
    return words;
  }

  /** A column's covariates at these rows. The first level has none. */
  public static List<Covariate> of(DataTable table, String name, int[] rows) {
    List<String> levels = levels(table, name);
    double[] cells = table.column(name).cells();
    if (levels.isEmpty()) {
      return List.of(numeric(name, IntStream.of(rows).mapToDouble(r -> cells[r] + 0.0).toArray()));
    }
    return IntStream.range(1, levels.size())
        .mapToObj(level ->
            new Covariate(
                name,
                levels,
                level,
                IntStream.of(rows).mapToDouble(r -> cells[r] == level ? 1 : 0).toArray()))
        .toList();
  }

  /** Such as {@code dose} or {@code site=b}. */
  public String label() {
    return levels.isEmpty() ? column : column + "=" + levels.get(level);
  }

  /** Its column, as a model file declares it. */
  public Variable variable() {
    return new Variable(column, levels.isEmpty() ? Range.REAL : Levels.of(levels), true);
  }

  /** Its value in a model where its column is the variable with this index. */
  public Expression expression(int variable) {
    return levels.isEmpty()
        ? new Expression.Value(variable, Range.REAL)
        : new Expression.Indicator(variable, level);
  }
}
