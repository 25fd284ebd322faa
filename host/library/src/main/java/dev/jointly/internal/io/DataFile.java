package dev.jointly.internal.io;

import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What each column of a data file holds, apart from its missing cells.
 *
 * @param byName the columns, by their names in any letter case
 */
public record DataFile(Path file, List<Column> columns, Map<String, List<Column>> byName) {
  private static final int MAX_LEVELS = 10_000;

  /**
   * One column.
   *
   * @param values its distinct values, sorted; none if there are more than 10,000
   * @param counts how often each spelling of those occurs
   * @param text the first cell that is not a number, with its line
   * @param numbers the count, range and mean of the cells that are numbers
   */
  public record Column(
      String name,
      List<String> values,
      Map<String, Integer> counts,
      Optional<String> text,
      DoubleSummaryStatistics numbers) {}

  private static final class Tally {
    final Map<String, Integer> counts = new HashMap<>();
    final DoubleSummaryStatistics numbers = new DoubleSummaryStatistics();
    Optional<String> text = Optional.empty();

    void add(String cell, CsvFile csv) {

      double number = Numbers.orNaN(cell);
      if (!Double.isNaN(number)) {
        numbers.accept(number);
      } else if (text.isEmpty()) {
        text = Optional.of(Words.quote(cell) + " on line " + csv.line());
      }
      if (counts.size() <= MAX_LEVELS) {
        counts.merge(Cells.unguarded(cell), 1, Integer::sum);
      }
    }

    Column column(String name) {
      Set<String> values = counts.keySet();
      Stream<String> sorted =
          text.isPresent()
              ? values.stream().sorted(Cells.WORD_ORDER)
              : values.stream().map(Numbers::parse).distinct().sorted().map(Range.REAL::text);
      return new Column(
          name, values.size() > MAX_LEVELS ? List.of() : sorted.toList(), counts, text, numbers);
    }
  }

  private DataFile(Path file, List<Column> columns) {
    this(file, columns, new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    columns.forEach(
        column -> byName.computeIfAbsent(column.name, _ -> new ArrayList<>()).add(column));
  }

  /** Reads a file whose header has these names among others, in any letter case. */
  public static DataFile read(Path file, List<String> names) {
    return CsvFile.read(
        file,
        names,
        csv -> {
          Header header = csv.header(names);
          names.forEach(header::column);
          List<Tally> tallies = header.names().stream().map(_ -> new Tally()).toList();
          int[] named = header.named();
          csv.forEach(
              header,
              row -> {
                for (int i : named) {
                  if (!Cells.isMissing(row[i])) {
                    tallies.get(i).add(csv.withPoint(row, i), csv);
                  }
                }
              });
          return new DataFile(
              file,
              IntStream.of(named)
                  .mapToObj(i -> tallies.get(i).column(header.names().get(i)))
                  .toList());
        });
  }

  /** The column with this name, or else the only one that differs from it in letter case alone. */
  public Optional<Column> find(String name) {
    List<Column> alike = byName.getOrDefault(name, List.of());
    List<Column> exact = alike.stream().filter(column -> column.name().equals(name)).toList();
    if (exact.size() > 1) {
      throw Places.bad(file, "two columns are named " + Words.quote(name));
    }
    List<Column> found = exact.isEmpty() ? alike : exact;
    return found.size() == 1 ? Optional.of(found.getFirst()) : Optional.empty();
  }

  /** Reads a file with a column for each of these variables that is not a parameter. */
  public static DataFile read(Path file, Variables variables) {
    return read(
        file,
        variables.list().stream()
            .filter(v -> v.role() != Variable.Role.PARAMETER)
            .map(Variable::name)
            .toList());
  }

  /** The mean of a variable that ranges over numbers. */
  public double mean(Variable variable) {
    return mean(find(variable.name()).orElseThrow());
  }

  /** The share of each level of a finite variable. */
  public double[] shares(Variable variable) {
    Map<String, Integer> counts = find(variable.name()).orElseThrow().counts();
    double total = counts.values().stream().mapToDouble(count -> count).sum();
    if (total == 0) {
      throw Places.bad(file, "the column " + variable.name() + " has no values");
    }
    double[] shares = new double[variable.levelNames().size()];
    counts.forEach((value, count) ->
        shares[Places.within(file, () -> (int) variable.coordinate(value))] += count / total);
    return shares;
  }

  /** The mean of a column, which must hold numbers and nothing else. */
  public double mean(Column column) {
    if (column.text().isPresent() || column.numbers().getCount() == 0) {
      throw Places.bad(
          file,
          "the column %s must hold numbers, but has %s; a missing value is NA or an empty cell"
              .formatted(column.name(), column.text().orElse("none")));
    }
    return column.numbers().getAverage();
  }
}
