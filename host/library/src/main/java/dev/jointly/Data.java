package dev.jointly;

import dev.jointly.internal.io.DataTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rows of observations, with a name for each column. Immutable.
 *
 * <pre>{@code
 * Fit fit = jointly.fitNetwork(Data.read(Path.of("items.csv")).without(List.of("id")));
 * }</pre>
 */
public final class Data {
  private final DataTable table;
  private final Set<String> kept;

  private Data(DataTable table, Set<String> kept) {
    this.table = table;
    this.kept = kept;
  }

  /** Reads a CSV file with a header. An empty cell or {@code NA} is missing. */
  public static Data read(Path file) {
    return read(file, List.of());
  }

  /** The same, where the header has these names in any letter case, and may follow a title. */
  public static Data read(Path file, List<String> names) {
    return new Data(DataTable.read(file, names), Set.of());
  }

  /** From rows of numbers, with NaN for a missing value. */
  public static Data of(List<String> names, double[][] rows) {
    return of(names, List.of(rows));
  }

  /** The same, from a list that may make each row when it is asked for. */
  public static Data of(List<String> names, List<double[]> rows) {
    return new Data(DataTable.of(names, rows), Set.of());
  }

  /** The columns' names, in order. */
  public List<String> names() {
    return table.names();
  }

  /** Without some columns. */
  public Data without(List<String> names) {
    return new Data(table.without(names), kept);
  }

  /** With some columns known to be measurements, however much they look like identifiers. */
  public Data keeping(List<String> names) {
    names.forEach(table::column);
    return new Data(
        table,
        Stream.concat(kept.stream(), names.stream()).collect(Collectors.toUnmodifiableSet()));
  }

  Set<String> kept() {
    return kept;
  }

  DataTable table() {
    return table;
  }
}
