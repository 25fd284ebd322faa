package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names of a CSV file's columns. */
final class Header {
  /** What pandas and readr call row names that they have read from a file and written again. */
  private static final Pattern PLACEHOLDER = Pattern.compile("Unnamed: [0-9.]+|\\.\\.\\.[0-9]+");

  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> places = new HashMap<>();
  private final int cells;

  private Header(int cells) {
    this.cells = cells;
  }

  /**
   * A cell that differs from just one of the wanted names, and only in letter case, is taken for
   * that name unless another cell has it exactly.
   */
  static Header of(String[] row, List<String> wanted) {
    List<String> written =
        Stream.of(row).limit(Cells.filledLength(row)).map(Cells::unguarded).toList();
    Set<String> exact = new HashSet<>(wanted);
    Set<String> present = new HashSet<>(written);
    Map<String, String> alike = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    exact.stream()
        .filter(name -> !present.contains(name))
        .forEach(name -> alike.merge(Words.trimmed(name), name, (_, _) -> ""));
    Header header = new Header(row.length);
    for (String cell : written) {
      String name = exact.contains(cell) ? cell : alike.getOrDefault(cell, "");
      if (name.isEmpty() && !PLACEHOLDER.matcher(cell).matches()) {
        name = cell;
      }
      if (header.places.putIfAbsent(name, header.names.size()) != null && exact.contains(name)) {
        throw new BadInputException("two columns are named " + Words.quote(name));
      }
      header.names.add(name);
    }
    return header;
  }

  /** Up to the last column that has a name; one with none has the empty name. */
  List<String> names() {
    return names;
  }

  /** The places of the columns that have names. */
  int[] named() {
    return IntStream.range(0, names.size()).filter(i -> !names.get(i).isEmpty()).toArray();
  }

  /** The place of a column, or -1. */
  int find(String name) {
    return places.getOrDefault(name, -1);
  }

  /** The place of a column that must be there. */
  int column(String name) {
    if (find(name) < 0) {
      throw new BadInputException(
          "no column is named %s; the header has %s"
              .formatted(Words.quote(name), Words.list(names.stream().map(Words::quote).toList())));
    }
    return find(name);
  }

  /** A row with at least a cell for each name. Any more are under the header's own empty cells. */
  String[] fitted(String[] row) {
    return row.length == cells ? row : CsvFile.fitted(row, names.size());
  }
}
