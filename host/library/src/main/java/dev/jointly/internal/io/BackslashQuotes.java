package dev.jointly.internal.io;

import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Doubles the quotes that R's write.table escapes with a backslash. A line that is sound as it
 * stands is left alone, since a cell such as {@code "C:\"} may end in a backslash.
 */
final class BackslashQuotes implements Supplier<String> {
  private static final String ESCAPED = "\\\"";
  private static final int MAX_LINE = 1 << 18;
  private static final Pattern RFC_4180 = lineOf("[^\"]++|\"\"");
  private static final Pattern WRITE_TABLE = lineOf("[^\"\\\\]++|\\\\\"?+");

  private final TextFile text;
  private final StringBuilder pending = new StringBuilder();

  BackslashQuotes(TextFile text) {
    this.text = text;
  }

  /** A line in which every quote belongs to a quoted cell that is made of these pieces. */
  private static Pattern lineOf(String piece) {
    return Pattern.compile("(?:[^\"]++|(?<![^,;|\\t ])\"(?:" + piece + ")*+\"(?![^,;|\\t ]))*+");
  }

  /** The next few lines; nothing at the end. */
  @Override
  public String get() {
    String part;
    do {
      part = text.next();
      pending.append(part);
    } while (!part.isEmpty() && part.indexOf('\n') < 0 && pending.length() < MAX_LINE);
    int end = part.indexOf('\n') < 0 ? pending.length() : pending.lastIndexOf("\n") + 1;
    String lines = pending.substring(0, end);
    pending.delete(0, end);
    return lines.contains(ESCAPED)
        ? Stream.of(lines.split("\n", -1))
            .map(BackslashQuotes::doubled)
            .collect(Collectors.joining("\n"))
        : lines;
  }

  private static String doubled(String line) {
    return line.contains(ESCAPED)
            && !RFC_4180.matcher(line).matches()
            && WRITE_TABLE.matcher(line).matches()
        ? line.replace(ESCAPED, "\"\"")
        : line;
  }
}
