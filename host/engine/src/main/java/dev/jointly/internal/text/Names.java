package dev.jointly.internal.text;

/** How formulas spell names and levels. Inside quotes or backticks, a doubled mark is the mark. */
public final class Names {
  private Names() {}

  /** The place after the letters, digits, underscores and dots that begin at {@code start}. */
  public static int end(String text, int start) {
    int at = start;
    while (at < text.length()
        && (Character.isLetterOrDigit(text.codePointAt(at))
            || "_.".indexOf(text.charAt(at)) >= 0)) {
      at += Character.charCount(text.codePointAt(at));
    }
    return at;
  }

  /** Whether a character opens a quoted name or level. */
  public static boolean isQuote(char c) {
    return c == '`' || c == '\'' || c == '"';
  }

  /** The place after the quote that opens at {@code start}, or -1 if it is never closed. */
  public static int endOfQuote(String text, int start) {
    char mark = text.charAt(start);
    int close = text.indexOf(mark, start + 1);
    while (close >= 0 && close + 1 < text.length() && text.charAt(close + 1) == mark) {
      close = text.indexOf(mark, close + 2);
    }
    return close < 0 ? -1 : close + 1;
  }

  /** The text between two marks. */
  public static String quoted(String text, String mark) {
    return mark + text.replace(mark, mark + mark) + mark;
  }

  /** Text without the quotes or backticks around it, if it has any. */
  public static String unquoted(String text) {
    if (text.isEmpty() || !isQuote(text.charAt(0)) || endOfQuote(text, 0) != text.length()) {
      return text;
    }
    String mark = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(mark + mark, mark);
  }
}
