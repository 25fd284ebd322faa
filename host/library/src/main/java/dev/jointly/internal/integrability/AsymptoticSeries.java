package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.expression.Interval;
import java.util.ArrayList;
import java.util.List;

/**
 * An asymptotic expansion as t → ∞, with its summands in decreasing order of growth. Each
 * coefficient may vary within its interval. An infinite end says that it is bounded by an unknown
 * number, so a summand with two of them is a remainder, O(rate).
 */
record AsymptoticSeries(List<Summand> summands) {
  static final AsymptoticSeries ZERO = new AsymptoticSeries(List.of());

  private static final int MAX_PARTS = 12;

  /** One coefficient with its rate of growth. */
  record Summand(Interval coefficient, GrowthRate rate) {
    Summand times(Summand other) {
      return new Summand(coefficient.times(other.coefficient), rate.times(other.rate));
    }

    Summand pow(double p) {
      return new Summand(coefficient.power(p), rate.pow(p));
    }
  }

  /** A function about which nothing is known. */
  static AsymptoticSeries unknown() {
    return new AsymptoticSeries(List.of(new Summand(Interval.UNDEFINED, GrowthRate.ONE)));
  }

  static AsymptoticSeries of(double value) {
    return of(value, GrowthRate.ONE);
  }

  static AsymptoticSeries of(double coefficient, GrowthRate rate) {
    return of(Interval.of(coefficient), rate);
  }

  static AsymptoticSeries of(Interval coefficient, GrowthRate rate) {
    return of(new Summand(coefficient, rate));
  }

  static AsymptoticSeries of(Summand summand) {
    return isUndefined(summand)
        ? unknown()
        : isZero(summand) ? ZERO : new AsymptoticSeries(List.of(summand));
  }

  private static boolean isZero(Summand summand) {
    return summand.coefficient.low() == 0 && summand.coefficient.high() == 0;
  }

  private static boolean isUndefined(Summand summand) {
    return Double.isNaN(summand.coefficient.high() - summand.coefficient.low());
  }

  /** A sum in which what cancels but for rounding is 0. */
  static double add(double a, double b) {
    return Math.abs(a + b) < GrowthRate.ROUNDING * Math.abs(a) ? 0 : a + b;
  }

  /** An addend too small to register widens the sum, so that 1 − tanh(20) is never taken for 0. */
  private static Interval add(Interval a, Interval b) {
    double first = Math.max(-a.low(), a.high());
    double second = Math.max(-b.low(), b.high());
    double slack = 10 * GrowthRate.ROUNDING * Math.max(first, second);
    slack = Math.min(first, second) < slack && Double.isFinite(slack) ? slack : 0;
    return new Interval(add(a.low(), b.low()) - slack, add(a.high(), b.high()) + slack);
  }

  boolean isZero() {
    return summands.isEmpty();
  }

  boolean isKnown() {
    return isZero() || leading().coefficient.isDefined();
  }

  Summand leading() {
    return summands.getFirst();
  }

  AsymptoticSeries rest() {
    return new AsymptoticSeries(summands.subList(1, summands.size()));
  }

  /** Its sign for all large t, or 0 if that is not sure. */
  int sign() {
    return isZero()
        ? 0
        : leading().coefficient.low() > 0 ? 1 : leading().coefficient.high() < 0 ? -1 : 0;
  }

  /** Whether it may be unbounded. It must be known. */
  boolean grows() {
    return !isZero() && leading().rate.grows();
  }

  /**
   * The tail of the series from its first summand that may be above 0 or must be below, which leads
   * its upper bound.
   */
  AsymptoticSeries upperBound() {
    return !isZero() && leading().coefficient.high() == 0 ? rest().upperBound() : this;
  }

  /** Whether it stays above some number. */
  boolean isBoundedBelow() {
    AsymptoticSeries negated = times(-1).upperBound();
    return isKnown() && (!negated.grows() || negated.sign() < 0);
  }

  AsymptoticSeries plus(AsymptoticSeries other) {
    if (isZero() || other.isZero()) {
      return isZero() ? other : this;
    }
    if (!isKnown() || !other.isKnown()) {
      return unknown();
    }
    List<Summand> sum = new ArrayList<>(summands.size() + other.summands.size());
    for (int i = 0, j = 0; i < summands.size() || j < other.summands.size(); ) {
      int order =
          i == summands.size()
              ? -1
              : j == other.summands.size()
                  ? 1
                  : summands.get(i).rate.compare(other.summands.get(j).rate);
      Summand summand = order >= 0 ? summands.get(i++) : other.summands.get(j++);
      if (order == 0) {
        summand =
            new Summand(
                add(summand.coefficient, other.summands.get(j++).coefficient), summand.rate);
      }
      if (isUndefined(summand)) {
        return unknown();
      }
      if (sum.size() == MAX_PARTS || summand.coefficient.equals(Interval.ALL)) {
        sum.add(new Summand(Interval.ALL, summand.rate));
        break;
      }
      if (!isZero(summand)) {
        sum.add(summand);
      }
    }
    return new AsymptoticSeries(sum);
  }

  AsymptoticSeries times(double factor) {
    return isZero() ? this : times(new Summand(Interval.of(factor), GrowthRate.ONE));
  }

  AsymptoticSeries times(Summand factor) {
    if (isZero(factor)) {
      return ZERO;
    }
    List<Summand> product = new ArrayList<>(summands.size());
    for (Summand summand : summands) {
      Summand next = summand.times(factor);
      // Two coefficients that are not 0 give 0 only by underflow.
      if (isUndefined(next) || isZero(next)) {
        return unknown();
      }
      product.add(next);
    }
    return new AsymptoticSeries(product);
  }

  AsymptoticSeries times(AsymptoticSeries other) {
    AsymptoticSeries product = ZERO;
    for (Summand summand : other.summands) {
      product = product.plus(times(summand));
    }
    return product;
  }
}
