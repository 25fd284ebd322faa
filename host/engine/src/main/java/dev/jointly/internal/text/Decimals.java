package dev.jointly.internal.text;

import org.apache.commons.numbers.core.DD;

/**
 * Turns a decimal into the nearest double. It gives the bits of {@link Double#parseDouble}, several
 * times sooner for the numbers that data files hold.
 */
final class Decimals {
  /** The powers of ten that are doubles. */
  private static final double[] POWERS = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
    1e18, 1e19, 1e20, 1e21, 1e22
  };

  private static final int HIGHEST = POWERS.length - 1;

  /** Below this, a long has room for one more digit. */
  private static final long FULL = 100_000_000_000_000_000L;

  private Decimals() {}

  /** The value of text for which {@link Numbers#isDecimal} holds. */
  static double value(String text) {
    long digits = 0;
    double tail = 0;
    double unit = 1;
    int exponent = 0;
    int afterPoint = 0;
    for (int at = text.charAt(0) < '.' ? 1 : 0; at < text.length(); at++) {
      int digit = text.charAt(at) - '0';
      if (digit < 0) {
        afterPoint = 1;
      } else if (digit > 9) {
        if (text.length() - at > 5) {
          return Double.parseDouble(text);
        }
        exponent += Integer.parseInt(text, at + 1, text.length(), 10);
        break;
      } else if (digits < FULL) {
        digits = 10 * digits + digit;
        exponent -= afterPoint;
      } else {
        unit /= 10;
        tail += unit * digit;
        exponent += 1 - afterPoint;
      }
    }
    double size = scaled(digits, tail, exponent);
    return Double.isNaN(size) ? Double.parseDouble(text) : text.charAt(0) == '-' ? -size : size;
  }

  /** (digits + tail) × 10^exponent, or NaN if its rounding is in doubt. */
  private static double scaled(long digits, double tail, int exponent) {
    int power = Math.abs(exponent);
    if (digits < 1L << 53 && power <= HIGHEST) {
      // Both operands are exact, so there is one rounding.
      return exponent < 0 ? (double) digits / POWERS[power] : (double) digits * POWERS[power];
    }
    if (power > 2 * HIGHEST) {
      return Double.NaN;
    }
    DD scale = DD.ofProduct(POWERS[power / 2], POWERS[power - power / 2]);
    DD whole = DD.of(digits).add(tail);
    DD value = exponent < 0 ? whole.divide(scale) : whole.multiply(scale);
    // The pair is good to about 2^-100 of its size.
    double doubt = 0x1p-90 * value.hi();
    double low = value.hi() + (value.lo() - doubt);
    return low == value.hi() + (value.lo() + doubt) ? low : Double.NaN;
  }
}
