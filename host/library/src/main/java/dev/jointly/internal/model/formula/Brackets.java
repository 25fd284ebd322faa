package dev.jointly.internal.model.formula;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.text.Names;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Finds the outer structure of text in which brackets and quotes nest. */
final class Brackets {
  private Brackets() {}

  /**
   * The place after the bracketed or quoted text that opens at {@code start}, or after any other
   * character.
   */
  static int skip(String text, int start) {
    int depth = 0;
    for (int at = start; at < text.length(); at++) {
      char c = text.charAt(at);
      if (Names.isQuote(c)) {
        at = Names.endOfQuote(text, at) - 1;
        if (at < 0) {
          break;
        }
      }
      depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
      if (depth > ExpressionParser.MAX_DEPTH) {
        throw new BadInputException(
            "brackets are nested more than " + ExpressionParser.MAX_DEPTH + " deep");
      }
      if (depth <= 0) {
        return at + 1;
      }
    }
    throw new BadInputException("a bracket or a quote is never closed");
  }

  /** The parts between separators that are outside all brackets and quotes. */
  static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int at = 0; at < text.length(); at = skip(text, at)) {
      if (text.charAt(at) == separator) {
        parts.add(text.substring(start, at).strip());
        start = at + 1;
      }
    }
    parts.add(text.substring(start).strip());
    return parts;
  }

  /** The text without the spaces that are outside quotes. */
  static String withoutSpaces(String text) {
    StringBuilder kept = new StringBuilder();
    for (int at = 0, end; at < text.length(); at = end) {
      end = Names.isQuote(text.charAt(at)) ? skip(text, at) : at + 1;
      if (!Words.isSpace(text.charAt(at))) {
        kept.append(text, at, end);
      }
    }
    return kept.toString();
  }

  /** The place after the name that begins at {@code start}, which may be in backticks. */
  static int endOfName(String text, int start) {
    return text.startsWith("`", start) ? skip(text, start) : Names.end(text, start);
  }
}
