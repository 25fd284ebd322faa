package dev.jointly.internal.text;

import dev.jointly.error.BadInputException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Phrases that many messages share. */
public final class Words {
  private static final int LONGEST_QUOTE = 60;
  private static final int LONGEST_LIST = 12;

  private Words() {}

  /** The text in quotes, cut short and with invisible characters spelled out. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("'");
    for (int i = 0; i < Math.min(text.length(), LONGEST_QUOTE); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c)
          || Character.getType(c) == Character.FORMAT
          || (c != ' ' && Character.isSpaceChar(c))) {
        quoted.append("<U+%04X>".formatted((int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append(text.length() > LONGEST_QUOTE ? "...'" : "'").toString();
  }

  /** The text without the spaces around it, among them the unbroken and the invisible ones. */
  public static String trimmed(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Whether a character is white space, an unbroken or zero-width space, or a byte-order mark. */
  public static boolean isSpace(char c) {
    return c < 0x80 ? c <= ' ' : Character.isSpaceChar(c) || c == '\u200B' || c == '\uFEFF';
  }

  /** A number to six significant digits, with no trailing zeros. */
  public static String number(double value) {
    return number(value, 6);
  }

  /** A number to so many significant digits, with no trailing zeros. */
  public static String number(double value, int digits) {
    if (!Double.isFinite(value)) {
      return String.valueOf(value);
    }
    BigDecimal rounded = new BigDecimal(value, new MathContext(digits)).stripTrailingZeros();
    return Math.abs(value) >= 1e-5 && Math.abs(value) < 1e15
        ? rounded.toPlainString()
        : rounded.toString().toLowerCase(Locale.ROOT);
  }

  /** A count with its noun: "1 row", "2 rows". */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** The items as "a, b and c", cut short if there are many. */
  public static String list(List<String> items) {
    int last = Math.min(items.size() - 1, LONGEST_LIST);
    if (last <= 0) {
      return items.isEmpty() ? "none" : items.getFirst();
    }
    String end = last == items.size() - 1 ? items.get(last) : (items.size() - last) + " more";
    return String.join(", ", items.subList(0, last)) + " and " + end;
  }

  /** The value under a name, or else the failure of {@link #unknown}. */
  public static <T> T lookUp(String kind, String name, Map<String, T> known) {
    T value = known.get(name);
    if (value == null) {
      throw unknown(kind, name, List.copyOf(known.keySet()));
    }
    return value;
  }

  /** The failure for a name that is not among {@code known}, which suggests the nearest one. */
  public static BadInputException unknown(String kind, String name, List<String> known) {
    String nearest = null;
    int least = Math.min(name.length(), 1 + Math.max(1, name.length() / 3) + 1);
    if (name.length() <= LONGEST_QUOTE) {
      for (String candidate : known.subList(0, Math.min(known.size(), 100_000))) {
        int distance = distance(name.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
        if (distance < least) {
          least = distance;
          nearest = candidate;
        }
      }
    }
    String hint =
        nearest == null ? "the choices are " + list(known) : "did you mean " + quote(nearest) + "?";
    return new BadInputException("unknown " + kind + " " + quote(name) + "; " + hint);
  }

  /** Levenshtein's edit distance. */
  private static int distance(String a, String b) {
    int[] row = new int[b.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (a.charAt(i) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, 1 + Math.min(row[j], row[j - 1]));
      }
    }
    return row[b.length()];
  }
}
