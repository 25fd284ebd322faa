package dev.jointly.internal.io;

import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the text of a CSV cell stands for. */
final class Cells {
  /** The order of a column's words, by which the second of two counts as 1. */
  static final Comparator<String> WORD_ORDER =
      String.CASE_INSENSITIVE_ORDER.thenComparing(Comparator.reverseOrder());

  /** Spreadsheets take a cell that starts with one of these, or its wide form, for a formula. */
  private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

  private Cells() {}

  /** Whether it is empty, or what R, NumPy, pandas or Excel write for a missing value. */
  static boolean isMissing(String cell) {
    return switch (cell) {
      case "", "NA", "NaN", "nan", "<NA>", "#N/A" -> true;
      default -> false;
    };
  }

  /** Whether it is a word, and no number, fraction, truth value or missing value. */
  static boolean isName(String cell) {
    int slash = cell.indexOf('/');
    return !isMissing(cell)
        && !Numbers.isDecimal((slash < 0 ? cell : cell.substring(0, slash)).replace(',', '.'))
        && Stream.of("true", "false", "inf", "-inf", "+inf").noneMatch(cell::equalsIgnoreCase);
  }

  /** Whether labels only count the rows, as R's 1, 2, … and pandas' 0, 1, … do. */
  static boolean areCounters(List<String> labels) {
    int start = !labels.isEmpty() && labels.getFirst().equals("0") ? 0 : 1;
    return IntStream.range(0, labels.size())
        .allMatch(i -> labels.get(i).equals(Integer.toString(start + i)));
  }

  /**
   * A name with an apostrophe before it, if a spreadsheet would otherwise run it as a formula, or a
   * reader take it for missing. A name that looks guarded already gets one more.
   */
  static String guarded(String name) {
    String text = Words.trimmed(name);
    return isRisky(text) && !Numbers.isDecimal(text) ? "'" + text : text;
  }

  /** The name that {@link #guarded} was given. */
  static String unguarded(String cell) {
    return cell.startsWith("'") && isRisky(cell) ? cell.substring(1) : cell;
  }

  private static boolean isRisky(String text) {
    int at = 0;
    while (at < text.length() && text.charAt(at) == '\'') {
      at++;
    }
    return at < text.length()
        && (FORMULA_STARTS.indexOf(text.charAt(at)) >= 0 || isMissing(text.substring(at)));
  }

  /** The length of a row without its trailing empty cells. */
  static int filledLength(String[] row) {
    int length = row.length;
    while (length > 0 && row[length - 1].isEmpty()) {
      length--;
    }
    return length;
  }
}
