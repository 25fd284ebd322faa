package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.formats.DataTable;
import dev.jointly.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Rows of observations, with a name for each column. Immutable.
 *
 * <pre>{@code
 * Fit fit = jointly.fitNetwork(Data.read(Path.of("items.csv")).without(List.of("id")));
 * }</pre>
 */
public final class Data {
  private final DataTable table;

  private Data(DataTable table) {
    this.table = table;
  }

  /** Reads a CSV file with a header. An empty cell or {@code NA} is missing. */
  public static Data read(Path file) {
    return read(file, List.of());
  }

  /** The same, where the header has these names in any letter case, and may follow a title. */
  public static Data read(Path file, List<String> names) {
    return new Data(DataTable.read(file, names));
  }

  /** From rows of numbers, with NaN for a missing value. */
  public static Data of(List<String> names, double[][] rows) {
    return of(names, List.of(rows));
  }

  /** The same, from a list that may make each row when it is asked for. */
  public static Data of(List<String> names, List<double[]> rows) {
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
    List<DataTable.Column> columns =
        IntStream.range(0, cells.length)
            .mapToObj(c -> new DataTable.Column(names.get(c), cells[c], List.of(), ""))
            .toList();
    return new Data(new DataTable(columns, rows.size(), row -> "row " + (row + 1), List.of()));
  }

  /** The columns' names, in order. */
  public List<String> names() {
    return table.names();
  }

  /** Without some columns. */
  public Data without(List<String> names) {
    return new Data(table.without(names));
  }

  DataTable table() {
    return table;
  }
}
