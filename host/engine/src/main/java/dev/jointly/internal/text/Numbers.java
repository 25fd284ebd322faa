package dev.jointly.internal.text;

import dev.jointly.error.BadInputException;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads decimals and fractions, and never lets one overflow or underflow unnoticed. */
public final class Numbers {
  private static final int LONGEST = 2000;

  private Numbers() {}

  /** Whether the text is a plain decimal such as {@code -1.5e3}. */
  public static boolean isDecimal(String text) {
    int start = afterSign(text, 0);
    return text.length() > start
        && text.length() <= LONGEST
        && endOfDecimal(text, start) == text.length();
  }

  /** Where the unsigned decimal that begins at {@code start} ends; {@code start} if none does. */
  public static int endOfDecimal(String text, int start) {
    int end = afterDigits(text, start);
    int digits = end - start;
    if (end < text.length() && text.charAt(end) == '.') {
      end = afterDigits(text, end + 1);
      digits = end - start - 1;
    }
    if (digits == 0) {
      return start;
    }
    if (end < text.length() && (text.charAt(end) == 'e' || text.charAt(end) == 'E')) {
      int exponent = afterSign(text, end + 1);
      int last = afterDigits(text, exponent);
      return last > exponent ? last : end;
    }
    return end;
  }

  /** The value of a decimal, or of a fraction of two decimals such as {@code 1/3}. */
  public static double parse(String text) {
    int slash = text.indexOf('/');
    if (slash < 0) {
      return decimal(text, text);
    }
    double numerator = decimal(text.substring(0, slash).strip(), text);
    double denominator = decimal(text.substring(slash + 1).strip(), text);
    if (denominator == 0) {
      throw new BadInputException(Words.quote(text) + " divides by zero");
    }
    double value = numerator / denominator;
    if (Double.isInfinite(value) || (Math.abs(value) < Double.MIN_NORMAL && numerator != 0)) {
      throw outOfRange(text);
    }
    return value;
  }

  /** As {@link #parse}, or an infinity as YAML, JSON, R, Python or C writes it. */
  public static double parseOrInfinity(String text) {
    if (isInfinity(text)) {
      return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    return parse(text);
  }

  /** Whether the text is an infinity of either sign, such as {@code .inf} or {@code -Inf}. */
  public static boolean isInfinity(String text) {
    String word = text.substring(afterSign(text, 0));
    return word.equalsIgnoreCase(".inf")
        || word.equalsIgnoreCase("inf")
        || word.equalsIgnoreCase("infinity");
  }

  /** The value of a plain decimal; NaN for other text, and outside the range of a double. */
  public static double orNaN(String text) {
    if (!isDecimal(text)) {
      return Double.NaN;
    }
    double value = Decimals.value(text);
    if (Math.abs(value) >= Double.MIN_NORMAL) {
      return Double.isFinite(value) ? value : Double.NaN;
    }
    // A subnormal loses digits, unless it is a double that was written out.
    return isZero(text) ? 0 : text.equalsIgnoreCase(Double.toString(value)) ? value : Double.NaN;
  }

  /** A whole number from {@code least} to {@code most}; {@code what} names it in a failure. */
  public static int whole(String text, String what, int least, int most) {
    double value = orNaN(text);
    if (value != Math.rint(value) || value < least || value > most) {
      throw new BadInputException(
          "%s must be a whole number from %s to %s, not %s"
              .formatted(what, least, most, Words.quote(text)));
    }
    return (int) value;
  }

  /** The natural log of a non-negative decimal, which may lie outside the range of a double. */
  public static double log(String text) {
    requireDecimal(text, text);
    if (isZero(text)) {
      return Double.NEGATIVE_INFINITY;
    }
    if (text.charAt(0) == '-') {
      throw new BadInputException(Words.quote(text) + " is negative");
    }
    double value = Decimals.value(text);
    if (value >= Double.MIN_NORMAL && value <= Double.MAX_VALUE) {
      return Math.log(value);
    }
    BigDecimal exact = exact(text);
    double mantissa = new BigDecimal(exact.unscaledValue(), exact.precision()).doubleValue();
    return Math.log(mantissa) + ((double) exact.precision() - exact.scale()) * Math.log(10);
  }

  /** The place of a decimal's last written digit: 2 for {@code 0.25}, 4 for {@code 2.5e-3}. */
  public static int decimalPlaces(String text) {
    int point = text.indexOf('.');
    return text.indexOf('e') >= 0 || text.indexOf('E') >= 0
        ? exact(text).scale()
        : point < 0 ? 0 : text.length() - 1 - point;
  }

  /**
   * A number rounded to the decimal place of the first digit of {@code unit}, if that is above 0.
   */
  public static double rounded(double value, double unit) {
    return unit > 0 && Double.isFinite(unit) && Double.isFinite(value)
        ? BigDecimal.valueOf(value)
            .setScale(-(int) Math.floor(Math.log10(unit)), RoundingMode.HALF_EVEN)
            .doubleValue()
        : value;
  }

  private static BigDecimal exact(String text) {
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw new BadInputException("the exponent of " + Words.quote(text) + " is too long");
    }
  }

  private static double decimal(String part, String text) {
    double value = orNaN(part);
    if (Double.isNaN(value)) {
      requireDecimal(part, text);
      throw outOfRange(text);
    }
    return value;
  }

  private static void requireDecimal(String part, String text) {
    if (!isDecimal(part)) {
      throw new BadInputException(
          text.isEmpty() ? "a number is missing" : Words.quote(text) + " is not a number");
    }
  }

  private static BadInputException outOfRange(String text) {
    return new BadInputException(
        Words.quote(text) + " is outside the range of a double, about 1e-308 to 1e308");
  }

  private static boolean isZero(String decimal) {
    for (int i = 0; i < decimal.length(); i++) {
      char c = decimal.charAt(i);
      if (c == 'e' || c == 'E') {
        break;
      }
      if (c >= '1' && c <= '9') {
        return false;
      }
    }
    return true;
  }

  private static int afterSign(String text, int at) {
    return at < text.length() && (text.charAt(at) == '-' || text.charAt(at) == '+') ? at + 1 : at;
  }

  private static int afterDigits(String text, int start) {
    int at = start;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
