package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A grid of values with no header, as a lattice's data, mask or covariate.
 *
 * @param cells numbers, or else indices into {@code words}; NaN where a value is missing
 * @param words the sorted values of a grid of two words, such as N and Y, and otherwise empty
 */
public record SiteGrid(double[][] cells, List<String> words) {
  /** Reads a CSV or .npy file, which may have R's or pandas' header and row names. */
  public static SiteGrid read(Path file) {
    Optional<SiteGrid> words =
        NpyFile.hasExtension(file) ? Optional.empty() : CsvFile.read(file, SiteGrid::ofWords);
    return words.orElseGet(() -> new SiteGrid(twoNumbers(file), List.of()));
  }

  private static double[][] twoNumbers(Path file) {
    double[][] cells = numbers(file);
    return !NpyFile.hasExtension(file) && CsvFile.read(file, SiteGrid::hasCountingHeader)
        ? Arrays.copyOfRange(cells, 1, cells.length)
        : cells;
  }

  /**
   * Whether the first row is pandas' header 0, 1, …, which cannot be a row of the two values below
   * it if it has three, or if they are spelled in another way, as 0.0 and 1.0 are.
   */
  private static boolean hasCountingHeader(CsvFile csv) {
    List<String> labels = labels(csv.first());
    if (!countsFromZero(labels)) {
      return false;
    }
    boolean hasRows = false;
    for (Optional<String[]> row = csv.next(); row.isPresent(); row = csv.next()) {
      if (labels.size() <= 2 && Stream.of(row.get()).anyMatch(cell -> cell.matches("-?[0-9]+"))) {
        return false;
      }
      hasRows = true;
    }
    return hasRows;
  }

  private static List<String> labels(String[] row) {
    return Stream.of(row).limit(Cells.filledLength(row)).toList();
  }

  private static boolean countsFromZero(List<String> labels) {
    return labels.getFirst().equals("0") && Cells.areCounters(labels);
  }

  private static Optional<SiteGrid> ofWords(CsvFile csv) {
    String[] first = csv.first();
    List<String> labels = labels(first);
    // Three different labels cannot be a row of two words, and nor can numbers.
    boolean hasHeader =
        countsFromZero(labels)
            || labels.stream().filter(cell -> !Cells.isMissing(cell)).distinct().count() > 2;
    int skip = hasHeader && first[0].isEmpty() ? 1 : 0;
    int width = hasHeader ? labels.size() : first.length;
    Set<String> words = new TreeSet<>(Cells.WORD_ORDER);
    List<String[]> rows = new ArrayList<>();
    int filled = 0;
    for (Optional<String[]> row = hasHeader ? csv.next() : Optional.of(first);
        row.isPresent();
        row = csv.next()) {
      Stream.of(row.get()).skip(skip).filter(cell -> !Cells.isMissing(cell)).forEach(words::add);
      if (words.size() > 2 && words.stream().allMatch(Cells::isName) && !rows.isEmpty()) {
        throw new BadInputException(
            "a grid has two values, but this has %s; a missing value is NA or an empty cell"
                .formatted(Words.list(words.stream().map(Words::quote).toList())));
      }
      if (words.size() > 2 || words.stream().map(csv::withPoint).anyMatch(Numbers::isDecimal)) {
        return Optional.empty();
      }
      rows.add(CsvFile.fitted(row.get(), width));
      filled = Math.max(filled, hasHeader ? width : Cells.filledLength(row.get()));
    }
    if (hasHeader && (rows.isEmpty() || labels.stream().anyMatch(words::contains))) {
      return Optional.empty();
    }
    requireNoEmptyRow(csv);
    List<String> sorted = List.copyOf(words);
    if (sorted.size() == 2) {
      BinaryCoding.require("the grid", sorted);
    }
    double[][] cells = new double[rows.size()][];
    for (int i = 0; i < cells.length; i++) {
      cells[i] =
          Arrays.stream(rows.get(i), skip, filled)
              .mapToDouble(cell -> Cells.isMissing(cell) ? Double.NaN : sorted.indexOf(cell))
              .toArray();
    }
    return Optional.of(new SiteGrid(cells, sorted.stream().map(Cells::unguarded).toList()));
  }

  /** Reads a grid that must hold numbers, or else TRUE and FALSE. */
  public static double[][] numbers(Path file) {
    Matrix matrix =
        NpyFile.hasExtension(file)
            ? Matrix.read(file)
            : CsvFile.read(
                file,
                csv -> {
                  Matrix read = Matrix.csv(file, csv);
                  requireNoEmptyRow(csv);
                  return read;
                });
    return withSoundNames(matrix).dense();
  }

  /** Nothing states a grid's height, so a lost row would join the two beside it unnoticed. */
  private static void requireNoEmptyRow(CsvFile csv) {
    csv.requireNoEmptyRow("write NA in them if its sites are missing, or else remove it");
  }

  /** Refuses row names that are rather a first column of values. */
  static Matrix withSoundNames(Matrix matrix) {
    List<String> names = matrix.rowNames();
    if (Set.copyOf(names).size() < names.size()
        || (matrix.columnNames().isEmpty() && names.stream().anyMatch(Numbers::isDecimal))) {
      throw Places.bad(
          matrix.place(),
          Numbers.isDecimal(names.getFirst())
              ? "the first row looks like a header, but the row names repeat; if its first site is"
                  + " missing, write NA there"
              : "the first row starts with %s, which is not a number; a missing value is NA or an empty cell"
                  .formatted(Words.quote(names.getFirst())));
    }
    return matrix;
  }
}
