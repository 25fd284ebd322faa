package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Matches the labelled rows, columns and regions of a network's files to its variables. Lists with
 * the same labels match by label; otherwise labels that say nothing match by position.
 */
final class Labels {
  private static final Pattern WHOLE = Pattern.compile("(?:0(?=[0-9]))*+([0-9]++)(?:\\.0*+)?");
  private static final Pattern TRIMMINGS = Pattern.compile("^[^0-9]++(?=[0-9]++$)|[^\\p{L}\\p{N}]");

  private final List<String> names;
  private final boolean renamed;

  /** The lists that have been matched by position. */
  private final List<List<String>> positional = new ArrayList<>();

  private boolean hasUnlabelled;

  /**
   * Starts from the variables' names, of which there may be none.
   *
   * @param renamed whether the names were given apart from the files, and so may replace labels
   */
  Labels(List<String> names, boolean renamed) {
    this.names = names;
    this.renamed = renamed;
  }

  /** The variable that each of {@code size} rows or columns belongs to. */
  int[] ofRows(List<String> labels, int size) {
    if (labels.isEmpty()) {
      hasUnlabelled = true;
      return IntStream.range(0, size).toArray();
    }
    return byLabel(labels)
        .orElseGet(() -> {
          if (!Cells.areCounters(labels) && (!renamed || overlaps(labels))) {
            throw unknown("variable", labels);
          }
          return byPosition(labels);
        });
  }

  /** The variable that each region of a map belongs to. */
  int[] ofRegions(Neighbours map) {
    List<String> ids = map.regions();
    return byLabel(ids)
        .orElseGet(() -> {
          for (List<String> labels : renamed || names.isEmpty() ? positional : List.of(names)) {
            requireUnrelated(ids, labels);
          }
          if (!Cells.areCounters(ids) && overlaps(ids)) {
            throw unknown("region", ids);
          }
          if (map.hasTwoOrders() && (hasUnlabelled || !names.isEmpty() || !positional.isEmpty())) {
            throw new BadInputException(
                "the lines are not in the order of the regions' numbers, so values or names could"
                    + " follow either; label them with the regions' identifiers, or sort the"
                    + " lines");
          }
          return byPosition(ids);
        });
  }

  /** Fails where position is no safe guide, since the lists seem to differ only in order. */
  private static void requireUnrelated(List<String> ids, List<String> labels) {
    List<String> idStems = ids.stream().map(Labels::stem).toList();
    List<String> labelStems = labels.stream().map(Labels::stem).toList();
    Set<String> known = Set.copyOf(idStems);
    boolean related =
        (Cells.areCounters(ids) || Cells.areCounters(labels))
            ? isShuffled(idStems) || isShuffled(labelStems)
            : IntStream.range(0, labels.size())
                .anyMatch(i ->
                    known.contains(labelStems.get(i)) && !labelStems.get(i).equals(idStems.get(i)));
    if (related) {
      throw new BadInputException(
          "the regions are %s, but the labels are %s; label the values with the regions' identifiers"
              .formatted(Words.list(ids), Words.list(labels)));
    }
  }

  /** A label without its case, punctuation and the prefix of a number: 7 for R's X007. */
  private static String stem(String label) {
    return key(TRIMMINGS.matcher(key(label)).replaceAll("")).toLowerCase(Locale.ROOT);
  }

  /** Whether labels count from 0 or 1, but out of order. */
  private static boolean isShuffled(List<String> labels) {
    Map<String, Integer> index = index(labels);
    int first = index.containsKey("0") ? 0 : 1;
    return !Cells.areCounters(labels)
        && IntStream.range(first, first + labels.size())
            .allMatch(i -> index.containsKey(Integer.toString(i)));
  }

  private Optional<int[]> byLabel(List<String> labels) {
    Set<String> seen = new HashSet<>();
    for (String label : labels) {
      if (!seen.add(label)) {
        throw new BadInputException("the name " + Words.quote(label) + " is used twice");
      }
    }
    Optional<int[]> named = permutation(labels, names);
    if (named.isPresent()) {
      return named;
    }
    for (List<String> earlier : positional) {
      Optional<int[]> places = permutation(labels, earlier);
      if (places.isPresent()) {
        if (renamed && !IntStream.range(0, labels.size()).allMatch(i -> places.get()[i] == i)) {
          throw new BadInputException(
              "'names' could follow the order %s or the order %s; put both in one order, or leave 'names' out"
                  .formatted(Words.list(earlier), Words.list(labels)));
        }
        return places;
      }
    }
    return Optional.empty();
  }

  private int[] byPosition(List<String> labels) {
    positional.add(labels);
    return IntStream.range(0, labels.size()).toArray();
  }

  private boolean overlaps(List<String> labels) {
    Map<String, Integer> known = index(names);
    return labels.stream().map(Labels::key).anyMatch(known::containsKey);
  }

  private BadInputException unknown(String kind, List<String> labels) {
    Map<String, Integer> known = index(names);
    String stranger =
        labels.stream()
            .filter(label -> !known.containsKey(key(label)))
            .findFirst()
            .orElse(labels.getFirst());
    return Words.unknown(kind, stranger, names);
  }

  /** The place of each label among the others, if the two lists differ only in order. */
  static Optional<int[]> permutation(List<String> labels, List<String> others) {
    if (labels.size() != others.size()) {
      return Optional.empty();
    }
    Map<String, Integer> loose = index(others);
    Map<String, Integer> exact = new HashMap<>();
    IntStream.range(0, others.size()).forEach(i -> exact.put(others.get(i), i));
    int[] places =
        labels.stream()
            .mapToInt(label -> exact.getOrDefault(label, loose.getOrDefault(key(label), -1)))
            .toArray();
    return Optional.of(places)
        .filter(_ -> IntStream.of(places).filter(i -> i >= 0).distinct().count() == places.length);
  }

  /** A label as it is compared. R and pandas turn the identifier 01001 into 1001 or 1001.0. */
  static String key(String label) {
    Matcher whole = WHOLE.matcher(label);
    return whole.matches() ? whole.group(1) : label;
  }

  /** The places of labels, by their keys. */
  static Map<String, Integer> index(List<String> labels) {
    Map<String, Integer> index = new HashMap<>();
    IntStream.range(0, labels.size()).forEach(i -> index.put(key(labels.get(i)), i));
    return index;
  }

  /** The place of a key that is known to be in an index. */
  static int find(Map<String, Integer> index, String key) {
    return Objects.requireNonNull(index.get(key));
  }
}
