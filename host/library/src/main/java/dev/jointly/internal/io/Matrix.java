package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A vector or matrix from a model file, a CSV file or a .npy file. Zeros are not stored, and a
 * missing value is NaN.
 *
 * @param place where it came from, for messages
 * @param rowNames empty if the rows have none
 * @param columnNames empty if there is no header
 */
record Matrix(
    Object place, List<Row> rows, int width, List<String> rowNames, List<String> columnNames) {

  /** The entries of one row that are not zero. */
  record Row(int[] columns, double[] values) {
    static Row of(double[] dense) {
      int[] columns = new int[dense.length];
      double[] values = new double[dense.length];
      int count = 0;
      for (int column = 0; column < dense.length; column++) {
        if (dense[column] != 0) {
          columns[count] = column;
          values[count++] = dense[column];
        }
      }
      return new Row(Arrays.copyOf(columns, count), Arrays.copyOf(values, count));
    }

    Row withoutLast(int count) {
      return new Row(
          Arrays.copyOf(columns, columns.length - count),
          Arrays.copyOf(values, values.length - count));
    }
  }

  /** Reads a list, a list of lists, or {@code {file: …}}. A flat list is one column. */
  static Matrix read(Node node) {
    if (node instanceof Node.Mapping) {
      return read(node.file());
    }
    List<Row> rows = new ArrayList<>();
    int width = 0;
    for (Node row : node.list()) {
      List<Node> cells = row instanceof Node.Scalar ? List.of(row) : row.list();
      if (!rows.isEmpty() && cells.size() != width) {
        throw row.bad(
            "this row has %s, but those above it have %s"
                .formatted(Words.count(cells.size(), "value"), width));
      }
      width = cells.size();
      rows.add(Row.of(cells.stream().mapToDouble(Matrix::value).toArray()));
    }
    return new Matrix(node.place(), rows, width, List.of(), List.of());
  }

  static Matrix read(Path file) {
    return NpyFile.hasExtension(file) ? npy(file) : CsvFile.read(file, csv -> csv(file, csv));
  }

  /** All the entries, once their number is known to be modest. */
  double[][] dense() {
    double[][] dense = new double[rows.size()][width];
    for (int i = 0; i < dense.length; i++) {
      Row row = rows.get(i);
      for (int k = 0; k < row.columns().length; k++) {
        dense[i][row.columns()[k]] = row.values()[k];
      }
    }
    return dense;
  }

  /** The size, and what was taken for labels, since a wrong size often comes from that. */
  String describeShape() {
    return "%s x %s%s%s"
        .formatted(
            rows.size(),
            width,
            columnNames.isEmpty()
                ? startsByCounting()
                    ? ", with a first row that may be pandas' header (write it with header=False)"
                    : ""
                : ", after a header that starts " + Words.quote(columnNames.getFirst()),
            rowNames.isEmpty()
                ? ""
                : ", with row names that start " + Words.quote(rowNames.getFirst()));
  }

  private boolean startsByCounting() {
    return rows.size() > 1
        && Arrays.equals(
            rows.getFirst().values(), IntStream.range(1, width).asDoubleStream().toArray())
        && IntStream.of(rows.getFirst().columns()).allMatch(column -> column > 0);
  }

  private static Matrix npy(Path file) {
    int[] shape = NpyFile.shape(file);
    if (shape.length < 1 || shape.length > 2) {
      throw Places.bad(file, "expected 1 or 2 axes, but the shape is " + Arrays.toString(shape));
    }
    NpyFile array = NpyFile.read(file);
    int width = array.values().length / shape[0];
    List<Row> rows = new ArrayList<>();
    for (int start = 0; start < array.values().length; start += width) {
      rows.add(Row.of(Arrays.copyOfRange(array.values(), start, start + width)));
    }
    return new Matrix(file, rows, width, List.of(), List.of());
  }

  static Matrix csv(Path file, CsvFile csv) {
    String[] top = csv.first();
    boolean hasHeader = isHeader(top);
    String[] first =
        hasHeader
            ? csv.next().orElseThrow(() -> new BadInputException("no numbers follow the header"))
            : top;
    if (hasHeader && first.length > 1 && isHeader(first) && !first[0].isEmpty()) {
      throw new BadInputException(
          "expected numbers; only one row of names may come before them, but this row starts with %s and %s"
              .formatted(Words.quote(first[0]), Words.quote(first[1])));
    }
    int named = Cells.filledLength(top);
    // R's write.table leaves the corner out of the header; write.csv and pandas leave it empty.
    boolean cornerLeftOut =
        hasHeader && !top[0].isEmpty() && Cells.filledLength(first) == named + 1;
    if (cornerLeftOut
        && named == 1
        && csv.layout().separator() == ','
        && (first[0] + "," + first[1]).matches("-?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?")) {
      throw new BadInputException(
          "'%s,%s' may be one number with a decimal comma, or two cells; use decimal points"
              .formatted(first[0], first[1]));
    }
    int cells = hasHeader ? named + (cornerLeftOut ? 1 : 0) : first.length;
    boolean hasRowNames =
        cells > 1 && (cornerLeftOut || (hasHeader && top[0].isEmpty()) || Cells.isName(first[0]));
    int skip = hasRowNames ? 1 : 0;
    List<String> rowNames = new ArrayList<>();
    List<Row> rows = new ArrayList<>();
    double[] dense = new double[cells - skip];
    int filled = hasHeader ? cells : 0;
    Optional<String[]> next = Optional.of(CsvFile.fitted(first, cells));
    for (; next.isPresent(); next = csv.next(cells)) {
      String[] row = next.get();
      if (hasRowNames) {
        rowNames.add(Cells.unguarded(row[0]));
      }
      for (int column = skip; column < cells; column++) {
        dense[column - skip] = value(row[column], column, csv);
      }
      filled = Math.max(filled, Cells.filledLength(row));
      rows.add(Row.of(dense));
    }
    // Columns that are empty throughout, after the last value, are only trailing separators.
    int unused = cells - filled;
    rows.replaceAll(row -> unused == 0 ? row : row.withoutLast(unused));
    int width = dense.length - unused;
    List<String> columnNames =
        hasHeader
            ? Stream.of(top).limit(named).skip(named - dense.length).map(Cells::unguarded).toList()
            : List.of();
    return new Matrix(file, rows, width, rowNames, columnNames);
  }

  /** A header has no numbers, unless it has the empty corner that pandas writes before 0, 1, …. */
  private static boolean isHeader(String[] row) {
    List<String> labels = Arrays.asList(row).subList(1, Cells.filledLength(row));
    boolean allNames = labels.stream().allMatch(Cells::isName);
    return row[0].isEmpty() ? allNames || areWhole(labels) : allNames && Cells.isName(row[0]);
  }

  private static boolean areWhole(List<String> labels) {
    return labels.stream().allMatch(label -> label.matches("[0-9]+"))
        && labels.stream().distinct().count() == labels.size();
  }

  /** An entry in a model file. It may be missing or a truth value, as a cell of a CSV file may. */
  private static double value(Node cell) {
    return switch (cell.text().toLowerCase(Locale.ROOT)) {
      case "null", "~", "na", "nan", ".nan", ".na", ".na.real", ".na.integer" -> Double.NaN;
      case "true", "yes" -> 1;
      case "false", "no" -> 0;
      default -> cell.number();
    };
  }

  private static double value(String cell, int column, CsvFile csv) {
    String pointed = csv.withPoint(cell);
    double number = Numbers.orNaN(pointed);
    if (!Double.isNaN(number) || Cells.isMissing(cell)) {
      return number;
    }
    if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      return cell.equalsIgnoreCase("true") ? 1 : 0;
    }
    try {
      return Numbers.parse(pointed);
    } catch (BadInputException e) {
      throw new BadInputException("column " + (column + 1) + ": " + e.getMessage());
    }
  }
}
