package dev.jointly.antedependence;

import dev.jointly.error.BadInputException;
import dev.jointly.formats.DataTable;
import dev.jointly.text.Numbers;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A column of numbers, or the indicator of one level of a column of text.
 *
 * @param levels all those of the column; empty for numbers
 */
record Covariate(String column, List<String> levels, int level, double[] values, double average) {
  private Covariate(String column, List<String> levels, int level, double[] values) {
    this(column, levels, level, values, DoubleStream.of(values).average().orElseThrow());
  }

  /** A column's covariates at these rows. The first level has none. */
  static List<Covariate> of(DataTable table, String name, int[] rows) {
    DataTable.Column column = table.column(name);
    List<String> levels = column.words();
    // Numbers with a stray word among them must not pass for levels.
    if (column.isNumeric()
        || 2 * levels.stream().filter(Numbers::isDecimal).count() > levels.size()) {
      double[] cells = table.numbers(name);
      return List.of(
          new Covariate(name, levels, 0, IntStream.of(rows).mapToDouble(r -> cells[r]).toArray()));
    }
    if (levels.size() == 1) {
      throw constant(name);
    }
    if (levels.size() > Basis.MOST_TERMS) {
      throw new BadInputException(
          "the covariate %s has %s different words, and a regression may have %s coefficients"
              .formatted(name, levels.size(), Basis.MOST_TERMS));
    }
    Room.require((double) rows.length * levels.size(), "the levels of " + name);
    return IntStream.range(1, levels.size())
        .mapToObj(level ->
            new Covariate(
                name,
                levels,
                level,
                IntStream.of(rows).mapToDouble(r -> column.cells()[r] == level ? 1 : 0).toArray()))
        .toList();
  }

  static BadInputException constant(String name) {
    return new BadInputException(
        "the covariate %s is constant, and so collinear with the intercept; leave it out"
            .formatted(name));
  }

  String term() {
    return levels.isEmpty() ? column : column + "=" + levels.get(level);
  }
}
