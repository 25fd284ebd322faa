package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compiled.family.WeightedRows;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Data as distinct rows of a family's variables, each with its count. An empty cell is NaN, and a
 * row with no modelled value is left out.
 */
final class FamilyRows {
  /**
   * The known values of one variable.
   *
   * @param count how many there are
   * @param central the one that is nearest to their mean
   */
  record Summary(double count, double min, double max, double mean, double sd, double central) {}

  private final Variables variables;
  private final int[] modelled;
  private final int[] columns;
  private final Map<String, String> ones = new LinkedHashMap<>();
  private final WeightedRows rows;
  private final Summary[] summaries;

  /** By the modelled variables that they lack, the rows. */
  private final Map<int[], WeightedRows> patterns = new TreeMap<>(Arrays::compare);

  FamilyRows(ConditionalSet set, DataTable table) {
    variables = set.variables();
    modelled = set.covered();
    columns =
        IntStream.range(0, variables.size())
            .filter(v -> variables.get(v).role() != Variable.Role.PARAMETER)
            .toArray();
    WeightedRows all = coordinates(table);
    Map<int[], IntStream.Builder> members = new TreeMap<>(Arrays::compare);
    IntStream.Builder kept = IntStream.builder();
    double[] point = new double[variables.size()];
    int[] missing = new int[modelled.length];
    for (int r = 0; r < all.size(); r++) {
      all.load(r, point);
      int count = 0;
      for (int v : modelled) {
        if (Double.isNaN(point[v])) {
          missing[count++] = v;
        }
      }
      if (count < modelled.length) {
        kept.add(r);
        members.computeIfAbsent(Arrays.copyOf(missing, count), _ -> IntStream.builder()).add(r);
      }
    }
    rows = all.select(kept.build().toArray());
    members.forEach((lacked, own) -> patterns.put(lacked, all.select(own.build().toArray())));
    summaries = new Summary[variables.size()];
    for (int v : columns) {
      summaries[v] = summarise(rows.column(v));
    }
  }

  /** Rows are merged before their cells are read as coordinates, since most may be repeats. */
  private WeightedRows coordinates(DataTable table) {
    DataTable.Column[] sources = new DataTable.Column[variables.size()];
    double[][] cells = new double[columns.length][];
    for (int c = 0; c < columns.length; c++) {
      sources[columns[c]] = table.column(variables.get(columns[c]).name());
      cells[c] = sources[columns[c]].cells();
    }
    WeightedRows distinct = WeightedRows.of(columns, cells, table.rows()).distinct(columns);
    Variable[] written = new Variable[variables.size()];
    for (int v : columns) {
      DataTable.Column source = sources[v];
      written[v] =
          asWritten(
              variables.get(v),
              new DataTable.Column(
                  source.name(), distinct.column(v), source.words(), source.firstWord()));
    }
    return distinct.map((v, r, cell) -> {
      try {
        return coordinate(written[v], sources[v], cell, Arrays.binarySearch(modelled, v) >= 0);
      } catch (BadInputException e) {
        throw new BadInputException(table.place(distinct.place(r)) + ": " + e.getMessage());
      }
    });
  }

  private Variable asWritten(Variable declared, DataTable.Column column) {
    // Three values show that a column is neither constant nor a two-valued code.
    List<String> values =
        DoubleStream.of(column.distinct()).limit(3).mapToObj(column::text).toList();
    if (values.isEmpty()) {
      throw new BadInputException("the column " + declared.name() + " is empty");
    }
    Variable variable = BinaryCoding.writtenWith(declared, values);
    if (variable.isFinite() && variable.levelNames().size() == 2) {
      ones.put(variable.name(), variable.levelNames().getLast());
    }
    // A formula with an intercept fits a constant ever better, unless it is a count above 0.
    if (values.size() == 1
        && variables.find(variable.name() + "~1") >= 0
        && (!variable.domain().equals(Range.COUNT) || values.getFirst().equals("0"))) {
      throw new NoJointException(
          "there is no finite estimate: %s is constant; take it out of the model"
              .formatted(variable.name()));
    }
    return variable;
  }

  private static double coordinate(
      Variable variable, DataTable.Column column, double cell, boolean optional) {
    if (Double.isNaN(cell) && !optional) {
      throw new BadInputException(
          variable.name() + " is missing, and has no conditional to sum it out with");
    }
    boolean ownCoordinate =
        column.isNumeric()
            && switch (variable.domain()) {
              case Range(double low, double high, boolean whole) ->
                  cell >= low && cell <= high && (!whole || cell == Math.rint(cell));
              case Levels levels ->
                  levels.isNumeric()
                      && cell >= 0
                      && cell < levels.names().size()
                      && cell == Math.rint(cell)
                      && levels.number((int) cell) == cell;
            };
    return Double.isNaN(cell) || ownCoordinate ? cell : variable.coordinate(column.text(cell));
  }

  /** Welford's recurrence, with weights. */
  private Summary summarise(double[] cells) {
    double count = 0;
    double mean = 0;
    double squares = 0;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int r = 0; r < cells.length; r++) {
      if (!Double.isNaN(cells[r])) {
        double deviation = cells[r] - mean;
        count += rows.weight(r);
        mean += deviation * rows.weight(r) / count;
        squares += rows.weight(r) * deviation * (cells[r] - mean);
        min = Math.min(min, cells[r]);
        max = Math.max(max, cells[r]);
      }
    }
    double central = min;
    for (double cell : cells) {
      central = Math.abs(cell - mean) < Math.abs(central - mean) ? cell : central;
    }
    return new Summary(count, min, max, mean, Math.sqrt(squares / count), central);
  }

  WeightedRows rows() {
    return rows;
  }

  Map<int[], WeightedRows> patterns() {
    return patterns;
  }

  /** The variables that have a conditional. */
  int[] modelled() {
    return modelled;
  }

  /** Those and the covariates. */
  int[] columns() {
    return columns;
  }

  /** For each two-valued variable, the value in the data that counts as 1. */
  Map<String, String> ones() {
    return ones;
  }

  Summary summary(int variable) {
    return summaries[variable];
  }

  /** How many rows there are, with their repeats. */
  int count() {
    return (int) rows.totalWeight();
  }

  /** How many of them have an empty cell. */
  int incomplete() {
    WeightedRows complete = patterns.get(new int[0]);
    return count() - (complete == null ? 0 : (int) complete.totalWeight());
  }

  /** How many modelled values are known. */
  int known() {
    return (int) IntStream.of(modelled).mapToDouble(v -> summaries[v].count).sum();
  }

  /** Whether no row has a value of both variables. */
  boolean areApart(int u, int v) {
    return patterns.keySet().stream()
        .allMatch(
            lacked -> Arrays.binarySearch(lacked, u) >= 0 || Arrays.binarySearch(lacked, v) >= 0);
  }

  /** The rows, with each empty cell at its column's central value. */
  WeightedRows filled() {
    return incomplete() == 0
        ? rows
        : rows.map((v, _, cell) -> Double.isNaN(cell) ? summaries[v].central : cell);
  }
}
