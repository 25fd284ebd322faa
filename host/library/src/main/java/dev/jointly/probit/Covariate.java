package dev.jointly.probit;

import java.util.List;

/**
 * One column of the design: a column of the data, or the indicator of one of its values.
 *
 * @param levels the column's values in sorted order, or empty if it is taken as a number
 * @param level the value that is indicated
 */
record Covariate(String column, List<String> levels, int level, double[] values) {
  static Covariate numeric(String column, double[] values) {
    return new Covariate(column, List.of(), 0, values);
  }

  String label() {
    return levels.isEmpty() ? column : column + "=" + levels.get(level);
  }
}
