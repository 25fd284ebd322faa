package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads which columns of some data are joined: an edge list, an adjacency matrix, GAL or GWT. */
public final class GraphFile {
  /** What igraph, networkx, melt, as.data.frame and stack call the column of weights. */
  private static final Pattern WEIGHT = Pattern.compile("(?i)w|weights?|value|freq|0");

  private GraphFile() {}

  /** The edges, as pairs of names. Rows and regions without names are in the columns' order. */
  public static List<List<String>> read(Path file, List<String> columns) {
    if (Neighbours.hasExtension(file)) {
      Neighbours graph = Neighbours.read(file, columns);
      requireSize(file, graph.lists().length, columns);
      int[] places = Places.within(file, () -> new Labels(columns, false).ofRegions(graph));
      List<String> names = IntStream.of(places).mapToObj(columns::get).toList();
      return edges(file, graph.lists(), names, names);
    }
    Optional<List<List<String>>> listed =
        NpyFile.hasExtension(file)
            ? Optional.empty()
            : CsvFile.read(file, csv -> list(csv, columns));
    return listed.orElseGet(() -> adjacency(file, columns));
  }

  /**
   * Two columns of names, under a header or not, after any row names and before any weights. A pair
   * whose weight is 0 is no edge.
   */
  private static Optional<List<List<String>>> list(CsvFile csv, List<String> columns) {
    String[] top = csv.first();
    int skip = top[0].isEmpty() ? 1 : 0;
    int width = Cells.filledLength(top) - skip;
    // Where the columns are named 0, 1, …, a matrix's entries look like names.
    if (width < 2
        || (width > 2 && width == columns.size() && Stream.of(top).noneMatch(Cells::isName))) {
      return Optional.empty();
    }
    Set<String> known = new HashSet<>(columns);
    boolean hasHeader =
        skip == 1 || Stream.of(top[0], top[1]).map(Cells::unguarded).noneMatch(known::contains);
    if (hasHeader && skip == 0 && !Cells.isName(top[1])) {
      return Optional.empty();
    }
    boolean weighted = width > 2 && (!hasHeader || WEIGHT.matcher(top[skip + 2]).matches());
    List<List<String>> edges = new ArrayList<>();
    for (Optional<String[]> next = hasHeader ? csv.next() : Optional.of(top);
        next.isPresent();
        next = csv.next()) {
      String[] row = next.get();
      String second = row.length < skip + 2 ? "" : Cells.unguarded(row[skip + 1]);
      if (!known.contains(second) && !Cells.isName(second)) {
        if (edges.size() > 1) {
          throw new BadInputException(
              "an edge is two names, but the second is " + Words.quote(second));
        }
        return Optional.empty();
      }
      String weight = weighted && row.length > skip + 2 ? csv.withPoint(row[skip + 2]) : "";
      if (Numbers.orNaN(weight) != 0 && !weight.equalsIgnoreCase("false")) {
        edges.add(List.of(Cells.unguarded(row[skip]), second));
      }
    }
    return Optional.of(edges);
  }

  private static List<List<String>> adjacency(Path file, List<String> columns) {
    Matrix matrix = SiteGrid.withSoundNames(Matrix.read(file));
    if (matrix.width() != matrix.rows().size()
        || matrix.rows().stream()
            .anyMatch(r -> DoubleStream.of(r.values()).anyMatch(Double::isNaN))) {
      throw Places.bad(
          file,
          "a graph is two columns of names, or a square matrix with no missing value, but this is "
              + matrix.describeShape());
    }
    List<String> across =
        areNames(matrix.columnNames(), columns) ? matrix.columnNames() : List.of();
    List<String> down = areNames(matrix.rowNames(), columns) ? matrix.rowNames() : across;
    return edges(
        file,
        matrix.rows().stream().map(Matrix.Row::columns).toArray(int[][]::new),
        down.isEmpty() ? columns : down,
        across.isEmpty() ? (down.isEmpty() ? columns : down) : across);
  }

  /** Labels that count are names only if the columns have just those. */
  private static boolean areNames(List<String> labels, List<String> columns) {
    return !Cells.areCounters(labels) || Set.copyOf(labels).equals(Set.copyOf(columns));
  }

  private static void requireSize(Path file, int nodes, List<String> columns) {
    if (nodes != columns.size()) {
      throw Places.bad(
          file,
          "the graph has %s, but the data have %s"
              .formatted(Words.count(nodes, "node"), Words.count(columns.size(), "column")));
    }
  }

  private static List<List<String>> edges(
      Path file, int[][] neighbours, List<String> down, List<String> across) {
    requireSize(file, neighbours.length, down);
    List<List<String>> edges = new ArrayList<>();
    for (int i = 0; i < neighbours.length; i++) {
      for (int j : neighbours[i]) {
        if (!down.get(i).equals(across.get(j))) {
          edges.add(List.of(down.get(i), across.get(j)));
        }
      }
    }
    return edges;
  }
}
