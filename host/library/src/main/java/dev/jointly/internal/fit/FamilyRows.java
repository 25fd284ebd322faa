package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Data as points of a family's variables.
 *
 * @param points for each row that has some modelled value, its coordinates; NaN for a parameter or
 *     an empty cell
 * @param modelled the variables that have a conditional
 * @param ones for each two-valued variable, the value in the data that counts as 1
 */
record FamilyRows(List<double[]> points, int[] modelled, Map<String, String> ones) {
  static FamilyRows of(ConditionalSet set, DataTable table) {
    Variables variables = set.variables();
    int[] modelled =
        set.conditionals().stream()
            .flatMapToInt(c -> IntStream.of(c.block()))
            .distinct()
            .sorted()
            .toArray();
    List<double[]> points = new ArrayList<>();
    IntStream.range(0, table.rows())
        .forEach(_ -> points.add(Given.none(variables).point().clone()));
    Map<String, String> ones = new LinkedHashMap<>();
    for (int v = 0; v < variables.size(); v++) {
      if (variables.get(v).role() != Variable.Role.PARAMETER) {
        DataTable.Column column = table.column(variables.get(v).name());
        List<String> values = DoubleStream.of(column.distinct()).mapToObj(column::text).toList();
        Variable variable = BinaryCoding.writtenWith(variables.get(v), values);
        if (variable.isFinite() && variable.levelNames().size() == 2) {
          ones.put(variable.name(), variable.levelNames().getLast());
        }
        if (values.size() == 1 && mustVary(variables, variable, values.getFirst())) {
          throw new NoJointException(
              "there is no finite estimate: %s is constant; take it out of the model"
                  .formatted(variable.name()));
        }
        boolean optional = Arrays.binarySearch(modelled, v) >= 0;
        for (int r = 0; r < table.rows(); r++) {
          try {
            points.get(r)[v] = coordinate(variable, column, column.cells()[r], optional);
          } catch (BadInputException e) {
            throw new BadInputException(table.place(r) + ": " + e.getMessage());
          }
        }
        if (values.isEmpty()) {
          throw new BadInputException("the column " + variable.name() + " is empty");
        }
      }
    }
    points.removeIf(point -> IntStream.of(modelled).allMatch(v -> Double.isNaN(point[v])));
    return new FamilyRows(points, modelled, ones);
  }

  /** A formula with an intercept fits a constant ever better, unless it is a count above 0. */
  private static boolean mustVary(Variables variables, Variable variable, String value) {
    return variables.find(variable.name() + "~1") >= 0
        && (!variable.domain().equals(Range.COUNT) || value.equals("0"));
  }

  private static double coordinate(
      Variable variable, DataTable.Column column, double cell, boolean optional) {
    if (Double.isNaN(cell) && !optional) {
      throw new BadInputException(
          variable.name() + " is missing, and has no conditional to sum it out with");
    }
    return Double.isNaN(cell) ? cell : variable.coordinate(column.text(cell));
  }

  boolean isComplete(double[] point) {
    for (int v : modelled) {
      if (Double.isNaN(point[v])) {
        return false;
      }
    }
    return true;
  }

  /** Whether no row has a value of both variables. */
  boolean areApart(int u, int v) {
    return points.stream().allMatch(point -> Double.isNaN(point[u] + point[v]));
  }

  /** How many modelled values are known. */
  int known() {
    return IntStream.of(modelled).map(v -> (int) values(v).count()).sum();
  }

  /** The known values of a variable. */
  DoubleStream values(int v) {
    return points.stream().mapToDouble(point -> point[v]).filter(x -> !Double.isNaN(x));
  }

  /** The points, with each empty cell at its column's median. */
  List<double[]> filled() {
    double[] medians = new double[points.getFirst().length];
    Arrays.fill(medians, Double.NaN);
    for (int v : modelled) {
      double[] sorted = values(v).sorted().toArray();
      medians[v] = sorted[sorted.length / 2];
    }
    return points.stream().map(point -> merged(point, medians)).toList();
  }

  /** A point with its unknown coordinates taken from another. */
  static double[] merged(double[] point, double[] other) {
    double[] merged = new double[point.length];
    Arrays.setAll(merged, v -> Double.isNaN(point[v]) ? other[v] : point[v]);
    return merged;
  }
}
