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

/** Reads a GAL neighbour list, as GeoDa, PySAL and spdep write it. */
final class GalFile {
  private GalFile() {}

  /** The regions are in the order of their records. */
  static Neighbours read(Path file) {
    Tokens tokens = new Tokens(file, TextFile.read(file));
    Map<String, Integer> regions = new LinkedHashMap<>();
    List<Set<String>> lists = tokens.parse(() -> records(tokens, regions));
    int[][] neighbours = new int[lists.size()][];
    for (int region = 0; region < neighbours.length; region++) {
      neighbours[region] = new int[lists.get(region).size()];
      int filled = 0;
      for (String id : lists.get(region)) {
        Integer index = regions.get(id);
        if (index == null) {
          throw Places.bad(
              file,
              "record %s has the neighbour %s, which has no record"
                  .formatted(region + 1, Words.quote(id)));
        }
        neighbours[region][filled++] = index;
      }
    }
    return new Neighbours(List.copyOf(regions.keySet()), neighbours, false);
  }

  /** The number of regions. A header is that alone, or 0, that, and a layer's and a key's names. */
  static int header(Tokens tokens, int max) {
    String what = "the number of regions";
    String first = tokens.next(what);
    boolean longHeader = first.equals("0") && tokens.lineGoesOn();
    int count = Numbers.whole(longHeader ? tokens.next(what) : first, what, 1, max);
    while (longHeader && tokens.lineGoesOn()) {
      tokens.next("the end of the header");
    }
    return count;
  }

  /** Adds a neighbour, which must be another region and new. */
  static void add(String id, String neighbour, Set<String> neighbours) {
    if (neighbour.equals(id) || !neighbours.add(neighbour)) {
      throw new BadInputException(
          "the region %s lists %s as a neighbour"
              .formatted(id, neighbour.equals(id) ? "itself" : neighbour + " twice"));
    }
  }

  private static List<Set<String>> records(Tokens tokens, Map<String, Integer> regions) {
    int count = header(tokens, Integer.MAX_VALUE);
    List<Set<String>> lists = new ArrayList<>();
    while (lists.size() < count) {
      String id = tokens.next("record " + (lists.size() + 1) + " of " + count);
      if (regions.put(id, lists.size()) != null) {
        throw new BadInputException("the region " + Words.quote(id) + " has two records");
      }
      Set<String> neighbours = new LinkedHashSet<>();
      for (int left = tokens.count("neighbours of " + id); left > 0; left--) {
        add(id, tokens.next("the last neighbour of " + id), neighbours);
      }
      lists.add(neighbours);
    }
    tokens.requireEnd("the last record");
    return lists;
  }
}
