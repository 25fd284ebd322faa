package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a delimited file is laid out, as its first lines show.
 *
 * @param separator a space stands for any run of spaces
 * @param start where the first row begins, after any titles and comments
 * @param cornerLeftOut whether the header has no cell above the row names, as R's write.table has
 *     it
 */
record CsvLayout(char separator, int start, boolean titled, boolean cornerLeftOut) {
  private static final Pattern DECLARED = Pattern.compile("\"?sep=([,;\\t|])\"?[,;]*");
  private static final Pattern UNNAMING = Pattern.compile("[\"'_,;|\\s#]");

  /**
   * The layout of a file that begins with this text.
   *
   * @param names some of the header's names, if any are known; whatever is above them is a title
   */
  static CsvLayout of(String head, List<String> names) {
    List<HeadLine> lines = HeadLine.all(head);
    Matcher declared = DECLARED.matcher(lines.isEmpty() ? "" : lines.getFirst().text());
    Optional<Character> stated =
        declared.matches() ? Optional.of(declared.group(1).charAt(0)) : Optional.empty();
    List<HeadLine> rest = lines.subList(stated.isPresent() ? 1 : 0, lines.size());
    if (rest.isEmpty()) {
      return new CsvLayout(',', head.length(), false, false);
    }
    IntFunction<Character> separators = i -> stated.orElseGet(() -> separator(rest, i));
    int first = named(rest, separators, names).orElseGet(() -> firstRow(rest, separators));
    HeadLine top = rest.get(first);
    char separator = separators.apply(first);
    boolean marked = top.isComment() && !names.contains(top.text().split("[,;\\t]", 2)[0].strip());
    boolean untitled = first == 0;
    return new CsvLayout(
        separator,
        untitled && stated.isEmpty() && !marked ? 0 : top.start() + (marked ? 1 : 0),
        !untitled,
        lacksCorner(rest, first, separator));
  }

  /** Names hold spaces too, so only a row of values shows that spaces separate the cells. */
  private static char separator(List<HeadLine> lines, int i) {
    HeadLine line = lines.get(i).above(lines.subList(i + 1, lines.size()));
    HeadLine next = lines.get(Math.min(i + 1, lines.size() - 1));
    if (line.isSpacedValues(0)) {
      return ' ';
    }
    if (line.cells(line.separator()).size() > 1) {
      return line.separator();
    }
    if (next.isSpacedValues(0)
        && !next.filled(' ').stream().allMatch(Cells::isName)
        && line.cells(' ').size() == next.cells(' ').size()) {
      return ' ';
    }
    char below = next.isSpacedValues(0) || next.isSpacedValues(1) ? ' ' : next.separator();
    return lacksCorner(lines, i, below) ? below : line.separator();
  }

  /**
   * Whether each row has a name of its own before the cells that line {@code i} names. With commas
   * or semicolons it takes R's quotes to tell that from a header that has lost a name.
   */
  private static boolean lacksCorner(List<HeadLine> lines, int i, char separator) {
    List<String> names = lines.get(i).cells(separator);
    // The last line may be cut short.
    List<HeadLine> below =
        lines.subList(
            i + 1, Math.min(lines.size(), Math.max(i + 2, Math.min(i + 9, lines.size() - 1))));
    if (below.isEmpty() || names.contains("") || lines.get(i).isComment()) {
      return false;
    }
    List<List<String>> rows = below.stream().map(line -> line.cells(separator)).toList();
    boolean quoted =
        lines.get(i).text().startsWith("\"") && below.getFirst().text().startsWith("\"");
    boolean plain =
        (separator == '\t' || separator == ' ')
            && names.stream().allMatch(Cells::isName)
            && ((names.size() > 1 && separator == '\t')
                || !Cells.isName(rows.getFirst().getLast()));
    return (quoted || plain)
        && rows.stream().allMatch(row -> row.size() == names.size() + 1 && !row.getLast().isEmpty())
        && rows.stream().map(List::getFirst).distinct().count() == rows.size();
  }

  private static Optional<Integer> named(
      List<HeadLine> lines, IntFunction<Character> separators, List<String> names) {
    // Numbers for names, as a UAI model has, could be those of any row.
    Set<String> wanted = names.stream().anyMatch(Cells::isName) ? keys(names) : Set.of();
    return IntStream.range(0, wanted.isEmpty() ? 0 : lines.size())
        .filter(i -> keys(lines.get(i).cells(separators.apply(i))).containsAll(wanted))
        .boxed()
        .findFirst();
  }

  private static Set<String> keys(List<String> names) {
    return names.stream()
        .map(name -> UNNAMING.matcher(name).replaceAll("").toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  /** The first line that is no comment and no title. A title has one cell, above wider rows. */
  private static int firstRow(List<HeadLine> lines, IntFunction<Character> separators) {
    int first = 0;
    while (first + 1 < lines.size() && lines.get(first).isComment()) {
      first++;
    }
    if (first > 0) {
      // numpy.savetxt writes the header as a comment.
      char separator = separators.apply(first - 1);
      List<String> below = lines.get(first).cells(separator);
      if (separator == separators.apply(first)
          && lines.get(first - 1).cells(separator).size() == below.size()
          && holdsValues(lines, first, separator)) {
        return first - 1;
      }
    }
    for (int i = first; i < lines.size(); i++) {
      char separator = separators.apply(i);
      List<String> cells = lines.get(i).filled(separator);
      if (cells.size() > 1) {
        boolean isHeader = cells.stream().allMatch(Cells::isName);
        boolean titled =
            i > first
                && (cells.size() > 2
                    || isHeader
                    || lines.get(i).cells(separator).getFirst().isEmpty())
                && !lacksCorner(lines, i - 1, separator);
        return titled ? i : first;
      }

      if (!Cells.isName(lines.get(i).cells(separator).getFirst()) || recurs(lines, i, separator)) {
        break;
      }
    }
    return first;
  }

  /** Whether the line under a comment of its own width is the first row, and not the header. */
  private static boolean holdsValues(List<HeadLine> lines, int i, char separator) {
    List<String> cells = lines.get(i).cells(separator);
    List<String> below =
        lines.subList(i + 1, lines.size()).stream()
            .flatMap(line -> line.cells(separator).stream())
            .toList();
    if (!cells.stream().allMatch(Cells::isName) || !Collections.disjoint(cells, below)) {
      return true;
    }
    if (cells.size() > 1 && below.stream().allMatch(Cells::isName)) {
      throw new BadInputException(
          "the header could be %s or the line below it; put a name that starts with # in quotes, or remove the comment"
              .formatted(Words.quote(lines.get(i - 1).text())));
    }
    return false;
  }

  /** Whether a line's first cell comes again further down, as a value does and a label does not. */
  private static boolean recurs(List<HeadLine> lines, int i, char separator) {
    String cell = lines.get(i).cells(separator).getFirst();
    return lines.subList(i + 1, lines.size()).stream()
        .anyMatch(line -> line.text().contains(cell) && line.cells(separator).contains(cell));
  }
}
