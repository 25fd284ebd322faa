package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Reads a GWT file, as GeoDa, PySAL and spdep write it: a line for each region and neighbour. The
 * third number is a distance or a weight, and is not used.
 */
final class GwtFile {
  /** A region with no neighbour takes no room in the file, so its size bounds nothing. */
  private static final int MAX_REGIONS = 1 << 22;

  private GwtFile() {}

  /** Reads the file. The labels, if there are any, may name regions that have no neighbour. */
  static Neighbours read(Path file, List<String> labels) {
    Tokens tokens = new Tokens(file, TextFile.read(file));
    int count = tokens.parse(() -> GalFile.header(tokens, MAX_REGIONS));
    List<String> runs = new ArrayList<>();
    Map<String, Set<String>> lists = tokens.parse(() -> pairs(tokens, runs));
    List<String> regions = Places.within(file, () -> regions(lists.keySet(), count, labels));
    Map<String, Integer> index = Labels.index(regions);
    int[][] neighbours = new int[count][0];
    lists.forEach((id, others) ->
        neighbours[Labels.find(index, id)] =
            others.stream().mapToInt(other -> Labels.find(index, other)).toArray());
    return new Neighbours(regions, neighbours, isInAnotherOrder(runs, index));
  }

  /**
   * Programs write each region's lines together, in the order of its row in their data. That need
   * not be the order of the identifiers.
   */
  private static boolean isInAnotherOrder(List<String> runs, Map<String, Integer> index) {
    return Set.copyOf(runs).size() == runs.size()
        && IntStream.range(1, runs.size())
            .anyMatch(i -> Labels.find(index, runs.get(i)) < Labels.find(index, runs.get(i - 1)));
  }

  /**
   * The neighbours of each region, in the order in which regions first begin a line.
   *
   * @param runs takes the region of each run of lines that begin alike
   */
  private static Map<String, Set<String>> pairs(Tokens tokens, List<String> runs) {
    Map<String, Set<String>> lists = new LinkedHashMap<>();
    while (tokens.hasNext()) {
      List<String> line = new ArrayList<>();
      do {
        line.add(tokens.next(""));
      } while (line.size() < 4 && tokens.lineGoesOn());
      if (line.size() != 3) {
        throw new BadInputException(
            "a line of a GWT file is a region, its neighbour, and a distance or weight");
      }
      String id = Labels.key(line.get(0));
      if (runs.isEmpty() || !runs.getLast().equals(id)) {
        runs.add(id);
      }
      String neighbour = Labels.key(line.get(1));
      boolean zero = Numbers.parse(line.get(2)) == 0;
      Set<String> neighbours = lists.computeIfAbsent(id, _ -> new LinkedHashSet<>());
      if (zero && !id.equals(neighbour)) {
        throw new BadInputException(
            "this 0 may be a distance, or say that %s and %s are no neighbours; write 1, or remove the line"
                .formatted(id, neighbour));
      }
      // PySAL lists a region that has no neighbour beside itself, with the weight 0.
      if (!zero) {
        GalFile.add(id, neighbour, neighbours);
      }
    }
    for (Set<String> neighbours : List.copyOf(lists.values())) {
      neighbours.forEach(id -> lists.putIfAbsent(id, Set.of()));
    }
    return lists;
  }

  /** All the regions, with those that no line mentions. */
  private static List<String> regions(Set<String> ids, int count, List<String> labels) {
    if (ids.size() > count) {
      throw new BadInputException(
          "the header says %s, but the lines have %s"
              .formatted(Words.count(count, "region"), ids.size()));
    }
    if (ids.size() < count && labels.size() == count && covers(labels, ids)) {
      return labels;
    }
    List<List<String>> counted =
        IntStream.of(0, 1)
            .mapToObj(
                first -> IntStream.range(first, first + count).mapToObj(Integer::toString).toList())
            .filter(numbers -> covers(numbers, ids))
            .toList();
    // Where neither 0 nor the count occurs, the regions may be numbered from either.
    if (counted.size() == 1 || ids.isEmpty()) {
      return counted.getLast();
    }
    if (ids.size() < count) {
      throw new BadInputException(
          "the header says %s, but the lines have %s, so the places of those with no neighbour are unknown; label the intercepts or columns by identifier, or use a GAL file"
              .formatted(Words.count(count, "region"), ids.size()));
    }
    return List.copyOf(ids);
  }

  private static boolean covers(List<String> labels, Set<String> ids) {
    Map<String, Integer> index = Labels.index(labels);
    return index.size() == labels.size() && index.keySet().containsAll(ids);
  }
}
