package dev.jointly.internal.symbolic.expression;

import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;

/**
 * Bounds on a quantity, ends included. They are not rounded outwards. Ends that are NaN say that
 * the quantity may be NaN.
 */
public record Interval(double low, double high) {
  /** Any number. */
  public static final Interval ALL =
      new Interval(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

  /** Perhaps not a number. */
  public static final Interval UNDEFINED = new Interval(Double.NaN, Double.NaN);

  /** One number. */
  public static Interval of(double value) {
    return new Interval(value, value);
  }

  /** The numbers between two, in either order. */
  public static Interval between(double a, double b) {
    return new Interval(Math.min(a, b), Math.max(a, b));
  }

  /** Every coordinate of a domain. */
  public static Interval of(Domain domain) {
    return switch (domain) {
      case Levels levels -> new Interval(0, levels.names().size() - 1);
      case Range range -> new Interval(range.low(), range.high());
    };
  }

  /** Whether the quantity is sure to be a number, though perhaps an infinite one. */
  public boolean isDefined() {
    return low <= high;
  }

  /** Whether a number lies inside. */
  public boolean contains(double value) {
    return low <= value && value <= high;
  }

  /** The least interval that holds both. */
  public Interval hull(Interval other) {
    return new Interval(Math.min(low, other.low), Math.max(high, other.high));
  }

  /** Bounds on a sum. */
  public Interval plus(Interval other) {
    if (!isDefined() || !other.isDefined()) {
      return UNDEFINED;
    }
    double least = low + other.low;
    double most = high + other.high;
    return new Interval(
        Double.isNaN(least) ? ALL.low : least, Double.isNaN(most) ? ALL.high : most);
  }

  /** Bounds on a product. An infinite end is never reached, so zero times it is zero. */
  public Interval times(Interval other) {
    if (!isDefined() || !other.isDefined()) {
      return UNDEFINED;
    }
    return times(low, other.low)
        .hull(times(low, other.high))
        .hull(times(high, other.low))
        .hull(times(high, other.high));
  }

  private static Interval times(double a, double b) {
    return a == 0 || b == 0 ? of(0) : nonZero(a * b);
  }

  /** Bounds on a number that is not 0, though it may have underflowed. */
  static Interval nonZero(double rounded) {
    return between(rounded + 0.0, Underflow.nonZero(rounded));
  }

  /** Bounds on a power. */
  public Interval power(double exponent) {
    if (!isDefined() || (low < 0 && exponent != Math.rint(exponent))) {
      return UNDEFINED;
    }
    if (low >= 0) {
      Interval ends = between(Math.pow(low + 0.0, exponent), Math.pow(high + 0.0, exponent));
      return ends.high == 0 && high > 0 ? nonZero(0) : ends;
    }
    Interval negative = between(Math.pow(low, exponent), Math.pow(Math.min(high, -0.0), exponent));
    return high <= 0 ? negative : negative.hull(new Interval(0, high).power(exponent));
  }
}
