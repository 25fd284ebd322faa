package dev.jointly.internal.io;

import dev.jointly.internal.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of a CSV file's first lines that are not blank, with an underscore for each separator inside
 * quotes.
 */
record HeadLine(int start, String text) {
  private static final int MAX_TITLE_LINES = 100;
  private static final Pattern QUOTED =
      Pattern.compile("(?<![^,;\\t\\n ])\"[^\"]*+(?:\"\"[^\"]*+)*+\"");
  private static final Pattern LAID_OUT = Pattern.compile("[,;|\\t\\n ]");

  /** The first lines of a file that begins with this text. */
  static List<HeadLine> all(String head) {
    List<HeadLine> lines = new ArrayList<>();
    Matcher quoted = QUOTED.matcher(head).useTransparentBounds(true);
    StringBuilder text = new StringBuilder();
    for (int start = 0, at = 0; at < head.length() && lines.size() <= MAX_TITLE_LINES; at++) {
      char c = head.charAt(at);
      if (c == '"' && quoted.region(at, head.length()).lookingAt()) {
        text.append(LAID_OUT.matcher(quoted.group()).replaceAll("_"));
        at = quoted.end() - 1;
      } else if (c != '\n') {
        text.append(c);
      }
      if (c == '\n' || at == head.length() - 1) {
        if (!text.chars().allMatch(each -> ",;\t ".indexOf(each) >= 0)) {
          lines.add(new HeadLine(start, text.toString()));
        }
        text.setLength(0);
        start = at + 1;
      }
    }
    return lines;
  }

  boolean isComment() {
    return text.startsWith("# ") || text.equals("#");
  }

  List<String> cells(char separator) {
    String row = isComment() ? text.substring(1) : text;
    return Stream.of(
            separator == ' '
                ? row.strip().split(" +", -1)
                : row.split(separator == '|' ? "\\|" : String.valueOf(separator), -1))
        .map(String::strip)
        .map(cell -> cell.startsWith("\"") ? Names.unquoted(cell) : cell)
        .toList();
  }

  List<String> filled(char separator) {
    return cells(separator).stream().filter(cell -> !cell.isEmpty()).toList();
  }

  /**
   * This line without its semicolons, if the lines below show that they are part of a name. pandas
   * quotes only the separator that it uses.
   */
  HeadLine above(List<HeadLine> below) {
    if (text.indexOf(';') < 0 || below.isEmpty()) {
      return this;
    }
    HeadLine named = new HeadLine(start, text.replace(';', '_'));
    char other = named.separator();
    int width = named.cells(other).size();
    // The last line may be cut short.
    List<HeadLine> whole = below.subList(0, Math.max(1, below.size() - 1));
    if (width > 1 && whole.stream().allMatch(line -> line.cells(other).size() == width)) {
      // Decimal commas part k cells into k + 1 pieces at most.
      int cells = cells(';').size();
      return width <= cells + 1 && whole.stream().allMatch(line -> line.fits(cells)) ? this : named;
    }
    return filled(';').size() > 1 && below.stream().allMatch(line -> line.text.indexOf(';') < 0)
        ? named
        : this;
  }

  /** Whether semicolons part it into so many cells, apart from empty ones at its end. */
  private boolean fits(int cells) {
    String[] row = cells(';').toArray(String[]::new);
    return row.length > 1 && Cells.filledLength(row) <= cells && row.length >= cells;
  }

  /**
   * A semicolon or a tab outside quotes, and otherwise a comma. Counting characters instead, as the
   * library's detection does, misreads decimal commas.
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
        && all.stream().skip(words).allMatch(word -> word.startsWith("\"") || !Cells.isName(word));
  }
}
