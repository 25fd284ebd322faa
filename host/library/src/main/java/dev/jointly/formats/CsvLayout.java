package dev.jointly.formats;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a delimited file is laid out, as its first lines show.
 *
 * @param separator a space stands for any run of spaces
 * @param start where the first row begins, after any titles and comments
 * @param cornerLeftOut whether the header has no cell above the row names, as R's write.table has
 *     it
 */
record CsvLayout(char separator, int start, boolean titled, boolean cornerLeftOut) {
  private static final int MOST_TITLE_LINES = 100;
  private static final Pattern QUOTED =
      Pattern.compile("(?<![^,;\\t\\n ])\"[^\"]*+(?:\"\"[^\"]*+)*+\"");
  private static final Pattern DECLARED = Pattern.compile("\"?sep=([,;\\t|])\"?[,;]*");
  private static final Pattern LAID_OUT = Pattern.compile("[,;|\\t\\n ]");
  private static final Pattern UNNAMING = Pattern.compile("[\"'_,;|\\s#]");

  /** A line that is not blank, with an underscore for each separator inside quotes. */
  private record Line(int start, String text) {
    boolean isComment() {
      return text.startsWith("# ") || text.equals("#");
    }

    List<String> cells(char separator) {
      String row = isComment() ? text.substring(1) : text;
      return Stream.of(
              separator == ' ' ? row.strip().split(" +", -1) : row.split("[" + separator + "]", -1))
          .map(cell -> cell.replace("\"", "").strip())
          .toList();
    }

    List<String> filled(char separator) {
      return cells(separator).stream().filter(cell -> !cell.isEmpty()).toList();
    }

    /**
     * A semicolon or a tab outside quotes, and otherwise a comma. Counting characters instead, as
     * the library's detection does, misreads decimal commas.
     */
    char separator() {
      if (text.indexOf(';') >= 0) {
        return ';';
      }
      // A tab beside a comma is padding.
      boolean tabbed = cells(',').stream().anyMatch(cell -> cell.indexOf('\t') >= 0);
      return tabbed || (text.indexOf(',') < 0 && text.indexOf('\t') >= 0) ? '\t' : ',';
    }

    /** Whether it is values with spaces between them, after so many words of any kind. */
    boolean isSpacedValues(int words) {
      List<String> all = List.of(text.strip().split(" +", -1));
      return all.size() > words + 1
          && cells(separator()).size() == 1
          && all.stream()
              .skip(words)
              .allMatch(word -> word.startsWith("\"") || !Cells.isName(word));
    }
  }

  /**
   * The layout of a file that begins with this text.
   *
   * @param names some of the header's names, if any are known; whatever is above them is a title
   */
  static CsvLayout of(String head, List<String> names) {
    List<Line> lines = lines(head);
    Matcher declared = DECLARED.matcher(lines.isEmpty() ? "" : lines.getFirst().text());
    Optional<Character> stated =
        declared.matches() ? Optional.of(declared.group(1).charAt(0)) : Optional.empty();
    List<Line> rest = lines.subList(stated.isPresent() ? 1 : 0, lines.size());
    if (rest.isEmpty()) {
      return new CsvLayout(',', head.length(), false, false);
    }
    List<Character> separators =
        IntStream.range(0, rest.size())
            .mapToObj(i -> stated.orElseGet(() -> separator(rest, i)))
            .toList();
    int first = named(rest, separators, names).orElseGet(() -> firstRow(rest, separators));
    Line top = rest.get(first);
    char separator = separators.get(first);
    boolean marked = top.isComment() && !names.contains(top.text().split("[,;\\t]", 2)[0].strip());
    boolean untitled = first == 0;
    return new CsvLayout(
        separator,
        untitled && stated.isEmpty() && !marked ? 0 : top.start() + (marked ? 1 : 0),
        !untitled,
        lacksCorner(rest, first, separator));
  }

  private static List<Line> lines(String head) {
    List<Line> lines = new ArrayList<>();
    Matcher quoted = QUOTED.matcher(head).useTransparentBounds(true);
    StringBuilder text = new StringBuilder();
    for (int start = 0, at = 0; at < head.length() && lines.size() <= MOST_TITLE_LINES; at++) {
      char c = head.charAt(at);
      if (c == '"' && quoted.region(at, head.length()).lookingAt()) {
        text.append(LAID_OUT.matcher(quoted.group()).replaceAll("_"));
        at = quoted.end() - 1;
      } else if (c != '\n') {
        text.append(c);
      }
      if (c == '\n' || at == head.length() - 1) {
        if (!text.chars().allMatch(each -> ",;\t ".indexOf(each) >= 0)) {
          lines.add(new Line(start, text.toString()));
        }
        text.setLength(0);
        start = at + 1;
      }
    }
    return lines;
  }

  /** Names hold spaces too, so only a row of values shows that spaces separate the cells. */
  private static char separator(List<Line> lines, int i) {
    Line line = lines.get(i);
    Line next = lines.get(Math.min(i + 1, lines.size() - 1));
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
  private static boolean lacksCorner(List<Line> lines, int i, char separator) {
    List<String> names = lines.get(i).cells(separator);
    // The last line may be cut short.
    List<Line> below =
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
      List<Line> lines, List<Character> separators, List<String> names) {
    Set<String> wanted = keys(names);
    return IntStream.range(0, wanted.isEmpty() ? 0 : lines.size())
        .filter(i -> keys(lines.get(i).cells(separators.get(i))).containsAll(wanted))
        .boxed()
        .findFirst();
  }

  private static Set<String> keys(List<String> names) {
    return names.stream()
        .map(name -> UNNAMING.matcher(name).replaceAll("").toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  /** The first line that is no comment and no title. A title has one cell, above wider rows. */
  private static int firstRow(List<Line> lines, List<Character> separators) {
    int first = 0;
    while (first + 1 < lines.size() && lines.get(first).isComment()) {
      first++;
    }
    if (first > 0) {
      // numpy.savetxt writes the header as a comment.
      char separator = separators.get(first - 1);
      List<String> below = lines.get(first).cells(separator);
      if (separator == separators.get(first)
          && lines.get(first - 1).cells(separator).size() == below.size()
          && !below.stream().allMatch(Cells::isName)) {
        return first - 1;
      }
    }
    for (int i = first; i < lines.size(); i++) {
      char separator = separators.get(i);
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
      // A word of a grid, with the rest of its row missing, comes again further down.
      if (!Cells.isName(lines.get(i).cells(separator).getFirst())
          || lines.subList(i + 1, lines.size()).stream()
              .anyMatch(line ->
                  line.text().contains(cells.getFirst())
                      && line.cells(separator).containsAll(cells))) {
        break;
      }
    }
    return first;
  }
}
