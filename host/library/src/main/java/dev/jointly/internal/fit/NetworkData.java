package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns and the edges between them, once the plain reasons for no estimate are ruled out. */
record NetworkData(List<Item> items, Pairwise model, Patterns patterns) {
  static final String PENALTY_ADVICE = "add a penalty, such as --ridge 1";

  /** A dense network of 2,000 nodes. */
  private static final long MAX_EDGES = 2_000_000;

  static NetworkData of(
      DataTable table, Set<String> kept, Optional<List<List<String>>> graph, boolean penalised) {
    if (table.columns().isEmpty()) {
      throw new BadInputException("no column is left to fit");
    }
    List<Item> items =
        twoValued(
            table.columns().stream().map(c -> Item.of(c, kept.contains(c.name()))).toList(),
            penalised);
    List<String> names = items.stream().map(Item::name).toList();
    int[][] edges = graph.isPresent() ? edges(graph.get(), names) : allPairs(items.size());
    Pairwise model =
        Pairwise.of(
            items.stream().map(Item::scores).toArray(double[][]::new),
            Stream.of(edges).mapToInt(edge -> edge[0]).toArray(),
            Stream.of(edges).mapToInt(edge -> edge[1]).toArray());
    int[][] rows = new int[table.rows()][];
    Arrays.setAll(rows, r -> items.stream().mapToInt(item -> item.levels()[r]).toArray());
    return new NetworkData(items, model, Patterns.of(rows));
  }

  /** Under a penalty, a constant column takes its other value from the other columns' coding. */
  private static List<Item> twoValued(List<Item> items, boolean penalised) {
    List<String> constant = items.stream().filter(Item::isConstant).map(Item::name).toList();
    List<List<String>> codings =
        Stream.concat(
                items.stream().filter(Item::isBinary).map(Item::values),
                Stream.of(Levels.BINARY.names()))
            .distinct()
            .toList();
    List<Item> coded =
        items.stream()
            .flatMap(item -> item.isConstant() ? item.coded(codings).stream() : Stream.of(item))
            .toList();
    if (!constant.isEmpty() && !(penalised && coded.size() == items.size())) {
      throw new NoJointException(
          "there is no finite estimate: %s %s constant; use --exclude %s%s"
              .formatted(
                  Words.list(constant),
                  constant.size() == 1 ? "is" : "are",
                  String.join(",", constant),
                  coded.size() == items.size() ? ", or " + PENALTY_ADVICE : ""));
    }
    return coded;
  }

  private static int[][] allPairs(int count) {
    if ((long) count * (count - 1) / 2 > MAX_EDGES) {
      throw new NoAnswerException(
          Message.of(
              "%s columns have more pairs than the limit of %s; name the edges with %s",
              count, MAX_EDGES, Remedy.NAME_EDGES));
    }
    return IntStream.range(0, count)
        .boxed()
        .flatMap(i -> IntStream.range(i + 1, count).mapToObj(j -> new int[] {i, j}))
        .toArray(int[][]::new);
  }

  private static int[][] edges(List<List<String>> graph, List<String> names) {
    Map<String, Integer> places = new HashMap<>();
    names.forEach(name -> places.put(name, places.size()));
    Set<int[]> edges = new TreeSet<>(Arrays::compare);
    for (List<String> edge : graph) {
      for (String name : edge) {
        if (!places.containsKey(name)) {
          throw Words.unknown("column in the graph", name, names);
        }
      }
      if (edge.size() != 2 || edge.getFirst().equals(edge.getLast())) {
        throw new BadInputException("an edge joins two different columns, not " + Words.list(edge));
      }
      edges.add(edge.stream().map(places::get).mapToInt(Integer::intValue).sorted().toArray());
    }
    return edges.toArray(int[][]::new);
  }

  /** The names of the edges whose two columns have a value together in no row. */
  List<String> unseenEdges() {
    return IntStream.range(0, model.edges())
        .filter(e ->
            patterns.list().stream()
                .map(Patterns.Pattern::state)
                .noneMatch(row -> row[model.first()[e]] >= 0 && row[model.second()[e]] >= 0))
        .mapToObj(this::edgeName)
        .toList();
  }

  private String edgeName(int e) {
    return items.get(model.first()[e]).name() + ":" + items.get(model.second()[e]).name();
  }

  /** Refuses two-valued columns with a pair of values that no row has, or could have. */
  void requireFullTables(Patterns rows) {
    List<String> empty = new ArrayList<>();
    for (int e = 0; e < model.edges(); e++) {
      Item a = items.get(model.first()[e]);
      Item b = items.get(model.second()[e]);
      int seen = a.isBinary() && b.isBinary() ? 0 : 0b1111;
      for (int r = 0; r < rows.list().size() && seen != 0b1111; r++) {
        int x = rows.list().get(r).state()[model.first()[e]];
        int y = rows.list().get(r).state()[model.second()[e]];
        seen |= (x < 0 ? 0b1111 : 0b0011 << (2 * x)) & (y < 0 ? 0b1111 : 0b0101 << y);
      }
      if (seen != 0b1111) {
        int cell = Integer.numberOfTrailingZeros(~seen);
        empty.add(
            "%s=%s with %s=%s"
                .formatted(a.name(), a.values().get(cell / 2), b.name(), b.values().get(cell % 2)));
      }
    }
    if (!empty.isEmpty()) {
      throw new NoJointException(
          "there is no finite estimate, since a 2×2 table has an empty cell: no row has %s; %s"
              .formatted(Words.list(empty), PENALTY_ADVICE));
    }
  }

  /** The parameters' names, in the order of the terms. */
  List<String> names() {
    List<String> names = new ArrayList<>();
    for (Item item : items) {
      IntStream.range(1, item.values().size()).forEach(level -> names.add(item.label(level)));
    }
    for (int e = 0; e < model.edges(); e++) {
      names.add(edgeName(e));
    }
    if (new HashSet<>(names).size() < names.size()) {
      throw new BadInputException(
          "two parameters would have one name; take ':' and '=' out of the columns' names");
    }
    return names;
  }

  /** What a term's coefficient is divided by, to be in the units of the data. */
  double unit(int term) {
    int e = term - model.edgeTerm(0);
    return e < 0 ? 1 : items.get(model.first()[e]).range() * items.get(model.second()[e]).range();
  }
}
