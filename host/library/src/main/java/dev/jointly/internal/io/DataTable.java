package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The cells of a data file, by column.
 *
 * @param place where a row came from, for messages
 * @param notes what was left out in reading
 * @param index a row's index in its file, which counts the rows of empty cells too
 */
public record DataTable(
    List<Column> columns,
    int rows,
    IntFunction<String> place,
    List<String> notes,
    IntUnaryOperator index) {
  /**
   * One column.
   *
   * @param cells numbers, or else indices into {@code words}; NaN where a value is missing
   * @param words the sorted values of a column of text, and otherwise empty
   * @param firstWord the first cell that is not a number, with its line
   */
  public record Column(String name, double[] cells, List<String> words, String firstWord) {
    /** Whether every cell that is not missing is a number. */
    public boolean isNumeric() {
      return words.isEmpty();
    }

    /** The cells, which must be numbers. */
    public double[] numbers() {
      if (!isNumeric()) {
        throw new BadInputException(
            "the column %s must hold numbers, but has %s".formatted(name, firstWord));
      }
      return cells;
    }

    /** The values that occur, in sorted order. */
    public double[] distinct() {
      double[] sorted = cells.clone();
      Arrays.sort(sorted);
      int count = 0;
      for (double x : sorted) {
        if (!Double.isNaN(x) && (count == 0 || x != sorted[count - 1])) {
          sorted[count++] = x + 0.0;
        }
      }
      return Arrays.copyOf(sorted, count);
    }

    /** What a cell's value is called. */
    public String text(double cell) {
      return isNumeric() ? Range.REAL.text(cell) : words.get((int) cell);
    }
  }

  /** Checks that the names differ. */
  public DataTable {
    Set<String> seen = new HashSet<>();
    for (Column column : columns) {
      if (!seen.add(column.name)) {
        throw new BadInputException(
            "two columns are named %s; the first row must be a header of different names"
                .formatted(Words.quote(column.name)));
      }
    }
    if (rows == 0) {
      throw new BadInputException("there are no rows of data");
    }
  }

  /** A table from which no row was left out. */
  public DataTable(List<Column> columns, int rows, IntFunction<String> place, List<String> notes) {
    this(columns, rows, place, notes, IntUnaryOperator.identity());
  }

  /** Reads a file whose header has these names among others, in any letter case. */
  public static DataTable read(Path file, List<String> names) {
    return DataColumns.read(file, names);
  }

  /** From rows of numbers, with NaN for a missing value. */
  public static DataTable of(List<String> names, List<double[]> rows) {
    double[][] cells = new double[names.size()][rows.size()];
    int r = 0;
    for (double[] row : rows) {
      for (int c = 0; c < Math.max(row.length, cells.length); c++) {
        if (row.length != cells.length || Double.isInfinite(row[c])) {
          throw new BadInputException(
              "row %s must have %s, each finite or NaN"
                  .formatted(r + 1, Words.count(names.size(), "value")));
        }
        cells[c][r] = row[c];
      }
      r++;
    }
    List<Column> columns =
        IntStream.range(0, cells.length)
            .mapToObj(c -> new Column(names.get(c), cells[c], List.of(), ""))
            .toList();
    return new DataTable(columns, rows.size(), row -> "row " + (row + 1), List.of());
  }

  /** The columns' names, in order. */
  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** Where a row came from. */
  public String place(int row) {
    return place.apply(row);
  }

  /** The column of this name; bad input if there is none. */
  public Column column(String name) {
    return columns.stream()
        .filter(column -> column.name.equals(name))
        .findFirst()
        .orElseThrow(() -> Words.unknown("column", name, names()));
  }

  /** The cells of a column that must hold numbers. */
  public double[] numbers(String name) {
    return column(name).numbers();
  }

  /** Without some columns. */
  public DataTable without(List<String> names) {
    names.forEach(this::column);
    return new DataTable(
        columns.stream().filter(column -> !names.contains(column.name)).toList(),
        rows,
        place,
        notes,
        index);
  }
}
