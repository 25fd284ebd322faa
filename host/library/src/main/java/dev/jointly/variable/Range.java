package dev.jointly.variable;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.math.BigDecimal;
import java.util.Locale;

/**
 * A range of numbers, with its ends included.
 *
 * @param whole whether only whole numbers belong to it
 */
public record Range(double low, double high, boolean whole) implements Domain {
  /** Every real number. */
  public static final Range REAL =
      new Range(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, false);

  /** The numbers above zero. */
  public static final Range POSITIVE = new Range(Double.MIN_VALUE, Double.POSITIVE_INFINITY, false);

  /** 0, 1, 2 and so on. */
  public static final Range COUNT = new Range(0, Double.POSITIVE_INFINITY, true);

  /** The numbers between two ends. */
  public static Range interval(double low, double high) {
    return new Range(low, high, false);
  }

  /** Checks that the ends are in order. */
  public Range {
    if (Double.isNaN(high - low) || low >= high) {
      throw new BadInputException("an interval's first end must be below its second");
    }
  }

  /** The lower end, which for the positive numbers is 0. */
  public double start() {
    return low == Double.MIN_VALUE ? 0 : low;
  }

  /** Whether both ends are finite. */
  public boolean isBounded() {
    return Double.isFinite(high - low);
  }

  /** Where y⁰ lies by default: 0, 1 for the positive numbers, or an interval's midpoint. */
  public double usualReference() {
    return isBounded()
        ? low / 2 + high / 2
        : low == Double.MIN_VALUE ? 1 : Math.clamp(0.0, low, high);
  }

  @Override
  public double coordinate(String text, String name) {
    double value;
    try {
      value = Numbers.parse(text);
    } catch (BadInputException e) {
      throw new BadInputException(name + " takes a number: " + e.getMessage());
    }
    if (value < low || value > high || (whole && value != Math.rint(value))) {
      String range =
          equals(POSITIVE)
              ? "positive numbers"
              : (whole ? "whole numbers" : "numbers") + " from " + text(low) + " to " + text(high);
      throw new BadInputException(name + " takes " + range + ", not " + Words.quote(text));
    }
    return value;
  }

  @Override
  public String text(double coordinate) {
    return Double.isFinite(coordinate)
            && Math.abs(coordinate) >= 1e-5
            && Math.abs(coordinate) < 1e15
        ? BigDecimal.valueOf(coordinate).stripTrailingZeros().toPlainString()
        : coordinate == 0 ? "0" : Double.toString(coordinate).toLowerCase(Locale.ROOT);
  }
}
