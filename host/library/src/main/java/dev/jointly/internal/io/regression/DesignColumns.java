package dev.jointly.internal.io.regression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.io.DataTable.Column;
import dev.jointly.internal.model.formula.TermNames.Bare;
import dev.jointly.internal.model.formula.TermNames.Computed;
import dev.jointly.internal.model.formula.TermNames.Contrast;
import dev.jointly.internal.model.formula.TermNames.Level;
import dev.jointly.internal.model.formula.TermNames.Part;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The data, and what terms come to in each row. That is NaN where a cell is missing. */
final class DesignColumns {
  private static final int MAX_LEVELS = 10_000;

  private final DataTable table;
  private final Map<String, List<String>> values = new LinkedHashMap<>();
  private final Map<Part, double[]> evaluated = new HashMap<>();

  DesignColumns(DataTable table) {
    this.table = table;
    for (Column column : table.columns()) {
      double[] distinct = column.distinct();
      values.put(
          column.name(),
          distinct.length > MAX_LEVELS
              ? List.of()
              : DoubleStream.of(distinct).mapToObj(column::text).toList());
    }
  }

  int rows() {
    return table.rows();
  }

  /** Each column's distinct values, sorted; none if it has too many for a factor. */
  Map<String, List<String>> values() {
    return values;
  }

  List<String> values(String name) {
    return values.getOrDefault(name, List.of());
  }

  boolean isNumeric(String name) {
    return table.column(name).isNumeric();
  }

  /** The cells of a column that must hold numbers. */
  double[] numbers(String name) {
    return table.numbers(name);
  }

  /** The count, range and mean of a column, which must hold numbers, and at least one. */
  DoubleSummaryStatistics summary(String name) {
    DoubleSummaryStatistics summary =
        DoubleStream.of(numbers(name)).filter(x -> !Double.isNaN(x)).summaryStatistics();
    if (summary.getCount() == 0) {
      throw new BadInputException("the column " + name + " must hold numbers, but has none");
    }
    return summary;
  }

  /** 1 in the rows that have a value in all these columns, and otherwise 0. */
  double[] complete(Collection<String> names) {
    double[] complete = new double[rows()];
    Arrays.fill(complete, 1);
    for (String name : names) {
      double[] cells = table.column(name).cells();
      Arrays.setAll(complete, i -> Double.isNaN(cells[i]) ? 0 : complete[i]);
    }
    return complete;
  }

  /** The values of a column in the rows that have some weight. */
  List<String> valuesIn(String name, double[] weights) {
    Column column = table.column(name);
    return IntStream.range(0, rows())
        .filter(i -> weights[i] > 0)
        .mapToDouble(i -> column.cells()[i] + 0.0)
        .distinct()
        .sorted()
        .mapToObj(column::text)
        .toList();
  }

  /** The product of some factors. */
  double[] of(List<Part> term) {
    double[] product = new double[rows()];
    Arrays.fill(product, 1);
    for (Part part : term) {
      double[] factor = evaluated.computeIfAbsent(part, this::evaluate);
      Arrays.setAll(product, i -> product[i] * factor[i]);
    }
    return product;
  }

  /** A function of a column's values, as they are written. */
  double[] byValue(String name, ToDoubleFunction<String> function) {
    Column column = table.column(name);
    Map<Double, Double> known = new HashMap<>();
    return DoubleStream.of(column.cells())
        .map(cell ->
            Double.isNaN(cell)
                ? cell
                : known.computeIfAbsent(cell, _ -> function.applyAsDouble(column.text(cell + 0.0))))
        .toArray();
  }

  private double[] evaluate(Part part) {
    return switch (part) {
      case Bare(String name) -> numbers(name);
      case Level(String name, String level) -> byValue(name, value -> value.equals(level) ? 1 : 0);
      case Contrast(String name, _, Map<String, Double> byLevel) ->
          byValue(name, value -> Objects.requireNonNullElse(byLevel.get(value), Double.NaN));
      case Computed(String formula, List<String> names) -> computed(formula, names);
    };
  }

  private double[] computed(String formula, List<String> names) {
    Variables own = Variables.of(names.stream().map(name -> variable(name, formula)).toList());
    Expression expression = ExpressionParser.parse(formula, own);
    List<double[]> coordinates =
        own.list().stream()
            .map(v -> v.isFinite() ? byValue(v.name(), v::coordinate) : numbers(v.name()))
            .toList();
    double[] complete = complete(names);
    double[] point = new double[names.size()];
    double[] result = new double[rows()];
    for (int i = 0; i < result.length; i++) {
      for (int v = 0; v < point.length; v++) {
        point[v] = coordinates.get(v)[i];
      }
      result[i] = complete[i] > 0 ? expression.at(point) : Double.NaN;
    }
    return result;
  }

  /** Only a variable with levels can be compared with a word, or with another variable. */
  private Variable variable(String name, String formula) {
    boolean finite = formula.contains("==") && (!isNumeric(name) || values(name).size() == 2);
    return new Variable(name, finite ? Levels.of(values(name)) : Range.REAL, true);
  }
}
