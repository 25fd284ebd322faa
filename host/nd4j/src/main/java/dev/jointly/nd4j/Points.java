package dev.jointly.nd4j;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads rows of numbers as values of variables. */
final class Points {
  private final List<Variable> columns;
  private final double rounding;
  private final Map<String, String> point = new HashMap<>();

  /** Takes the relative error of the numbers' type, since a float cannot equal the level 0.1. */
  Points(List<Variable> columns, double rounding) {
    this.columns = List.copyOf(columns);
    this.rounding = rounding;
    for (Variable column : this.columns) {
      if (point.put(column.name(), "") != null) {
        throw new BadInputException("two columns are of " + column.name());
      }
    }
  }

  /** A row by name, which lasts until the next call. */
  Map<String, String> point(double[] row) {
    for (int c = 0; c < row.length; c++) {
      Variable column = columns.get(c);
      point.put(
          column.name(),
          column.domain() instanceof Levels levels
              ? levels.text(level(column, levels, row[c]))
              : Double.toString(row[c]));
    }
    return point;
  }

  private int level(Variable column, Levels levels, double value) {
    int count = levels.names().size();
    if (value >= 0 && value < count && levels.number((int) value) == value) {
      return (int) value;
    }
    int found = -1;
    for (int level = 0; level < count && levels.isNumeric(); level++) {
      double number = levels.number(level);
      if (Math.abs(number - value) <= rounding * Math.abs(number)) {
        if (found >= 0) {
          throw new BadInputException(
              "the array's type cannot tell the levels %s and %s of %s apart; use doubles"
                  .formatted(levels.text(found), levels.text(level), column.name()));
        }
        found = level;
      }
    }
    if (found < 0) {
      throw new BadInputException(
          "%s has no level %s; its levels are %s%s"
              .formatted(
                  column.name(),
                  Words.number(value),
                  Words.list(levels.names()),
                  levels.isNumeric() ? "" : ", counted from 0"));
    }
    return found;
  }
}
