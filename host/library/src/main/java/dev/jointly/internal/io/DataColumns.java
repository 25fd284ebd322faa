package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a data file's columns, in 8 bytes for each cell. */
final class DataColumns {
  /** Small enough to waste little in a column, and large enough to be few. */
  private static final int MAX_BLOCK_SIZE = 1 << 12;

  private final Path file;
  private final List<String> names;

  /** The columns in which a word came after a number, each with that word and its line. */
  private final Map<Integer, String> mixed = new HashMap<>();

  private DataColumns(Path file, List<String> names) {
    this.file = file;
    this.names = names;
  }

  static DataTable read(Path file, List<String> names) {
    DataColumns reader = new DataColumns(file, names);
    Optional<DataTable> table =
        Optional.of(CsvFile.read(file, names, reader::table)).filter(_ -> reader.mixed.isEmpty());
    // Among words, 01 and 1 differ, and the first reading kept only the numbers' values.
    return table.orElseGet(() -> CsvFile.read(file, names, reader::table));
  }

  private DataTable table(CsvFile csv) {
    Header header = csv.header(names);
    names.forEach(header::column);
    if (names.isEmpty()) {
      requireNames(header.names(), csv);
    }
    int[] named = header.named();
    Filling[] columns = IntStream.of(named).mapToObj(Filling::new).toArray(Filling[]::new);
    IntStream.Builder lines = IntStream.builder();
    IntStream.Builder indices = IntStream.builder();
    boolean[] leftOut = {named.length < header.names().size()};
    csv.forEach(
        header,
        row -> {
          lines.add((int) csv.line());
          indices.add((int) csv.index());
          leftOut[0] |= Cells.filledLength(row) > header.names().size();
          for (Filling column : columns) {
            column.add(csv.withPoint(row, column.place), csv);
          }
        });
    int[] lineOf = lines.build().toArray();
    int[] indexOf = indices.build().toArray();
    Path source = file;
    return new DataTable(
        Stream.of(columns).map(c -> c.column(header.names().get(c.place), lineOf.length)).toList(),
        lineOf.length,
        r -> source + ":" + lineOf[r],
        leftOut[0] ? List.of("Columns with no name, such as row names, are left out.") : List.of(),
        r -> indexOf[r]);
  }

  /** Columns may be named by years or by counters, but hardly by fractions. */
  private static void requireNames(List<String> header, CsvFile csv) {
    if (header.stream().noneMatch(Cells::isName)
        && header.stream().anyMatch(name -> Numbers.isDecimal(csv.withPoint(name)))
        && !Cells.areCounters(header)
        && (csv.layout().titled() || !header.stream().allMatch(name -> name.matches("[0-9]*")))) {
      throw new BadInputException(
          "the first row must be a header of names, but it has " + Words.list(header));
    }
  }

  private final class Filling {
    final int place;
    final Map<String, Integer> words = new HashMap<>();
    final List<double[]> blocks = new ArrayList<>();
    double[] block = new double[0];
    int filled;
    boolean hasNumbers;
    String firstWord;

    Filling(int place) {
      this.place = place;
      firstWord = mixed.getOrDefault(place, "");
    }

    void add(String cell, CsvFile csv) {
      if (filled == block.length) {
        block = new double[Math.clamp(2L * filled, 4, MAX_BLOCK_SIZE)];
        blocks.add(block);
        filled = 0;
      }
      block[filled++] = value(cell, csv);
    }

    double value(String cell, CsvFile csv) {
      double number = firstWord.isEmpty() ? Numbers.orNaN(cell) : Double.NaN;
      if (!Double.isNaN(number)) {
        hasNumbers = true;
        return number;
      }
      if (Cells.isMissing(cell)) {
        return Double.NaN;
      }
      if (firstWord.isEmpty()) {
        firstWord = Words.quote(cell) + " on line " + csv.line();
        if (hasNumbers) {
          mixed.put(place, firstWord);
        }
      }
      return words.computeIfAbsent(Cells.unguarded(cell), _ -> words.size());
    }

    DataTable.Column column(String name, int rows) {
      double[] cells = new double[rows];
      int done = 0;
      for (double[] each : blocks) {
        System.arraycopy(each, 0, cells, done, Math.min(each.length, rows - done));
        done += each.length;
      }
      blocks.clear();
      List<String> sorted = words.keySet().stream().sorted(Cells.WORD_ORDER).toList();
      if (!sorted.isEmpty() && !hasNumbers) {
        int[] ranks = new int[sorted.size()];
        for (int rank = 0; rank < ranks.length; rank++) {
          ranks[words.getOrDefault(sorted.get(rank), 0)] = rank;
        }
        Arrays.setAll(cells, r -> Double.isNaN(cells[r]) ? Double.NaN : ranks[(int) cells[r]]);
      }
      return new DataTable.Column(name, cells, sorted, firstWord);
    }
  }
}
