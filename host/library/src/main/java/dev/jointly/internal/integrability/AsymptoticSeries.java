package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.expression.Interval;
import java.util.ArrayList;
import java.util.List;

/**
 * A function of t for all large t, as a sum of parts in falling order of growth. Each coefficient
 * may vary within its interval. An infinite end says that it is bounded by a number that is not
 * known, so a part with two of them is a remainder, O(scale).
 */
record AsymptoticSeries(List<Part> parts) {
  static final AsymptoticSeries ZERO = new AsymptoticSeries(List.of());

  private static final int MAX_PARTS = 12;

  /** One coefficient with its rate of growth. */
  record Part(Interval coefficient, GrowthRate scale) {
    Part times(Part other) {
      return new Part(coefficient.times(other.coefficient), scale.times(other.scale));
    }

    Part to(double p) {
      return new Part(coefficient.power(p), scale.to(p));
    }
  }

  /** A function about which nothing is known. */
  static AsymptoticSeries unknown() {
    return new AsymptoticSeries(List.of(new Part(Interval.UNDEFINED, GrowthRate.ONE)));
  }

  static AsymptoticSeries of(double value) {
    return of(value, GrowthRate.ONE);
  }

  static AsymptoticSeries of(double coefficient, GrowthRate scale) {
    return of(Interval.of(coefficient), scale);
  }

  static AsymptoticSeries of(Interval coefficient, GrowthRate scale) {
    return of(new Part(coefficient, scale));
  }

  static AsymptoticSeries of(Part part) {
    return isLost(part) ? unknown() : isZero(part) ? ZERO : new AsymptoticSeries(List.of(part));
  }

  private static boolean isZero(Part part) {
    return part.coefficient.low() == 0 && part.coefficient.high() == 0;
  }

  private static boolean isLost(Part part) {
    return Double.isNaN(part.coefficient.high() - part.coefficient.low());
  }

  /** A sum in which what cancels but for rounding is 0. */
  static double add(double a, double b) {
    return Math.abs(a + b) < GrowthRate.ROUNDING * Math.abs(a) ? 0 : a + b;
  }

  /** An addend too small to register widens the sum, so that 1 − tanh(20) is never taken for 0. */
  private static Interval add(Interval a, Interval b) {
    double first = Math.max(-a.low(), a.high());
    double second = Math.max(-b.low(), b.high());
    double blur = 10 * GrowthRate.ROUNDING * Math.max(first, second);
    blur = Math.min(first, second) < blur && Double.isFinite(blur) ? blur : 0;
    return new Interval(add(a.low(), b.low()) - blur, add(a.high(), b.high()) + blur);
  }

  boolean isZero() {
    return parts.isEmpty();
  }

  boolean isKnown() {
    return isZero() || lead().coefficient.isDefined();
  }

  Part lead() {
    return parts.getFirst();
  }

  AsymptoticSeries rest() {
    return new AsymptoticSeries(parts.subList(1, parts.size()));
  }

  /** The sign that it has in the end, or 0 if that is not sure. */
  int sign() {
    return isZero() ? 0 : lead().coefficient.low() > 0 ? 1 : lead().coefficient.high() < 0 ? -1 : 0;
  }

  /** Whether it may be unbounded. It must be known. */
  boolean grows() {
    return !isZero() && lead().scale.grows();
  }

  /** From its first part that may be above 0 or must be below, which leads its upper bound. */
  AsymptoticSeries above() {
    return !isZero() && lead().coefficient.high() == 0 ? rest().above() : this;
  }

  /** Whether it stays above some number. */
  boolean isBoundedBelow() {
    AsymptoticSeries negated = times(-1).above();
    return isKnown() && (!negated.grows() || negated.sign() < 0);
  }

  AsymptoticSeries plus(AsymptoticSeries other) {
    if (isZero() || other.isZero()) {
      return isZero() ? other : this;
    }
    if (!isKnown() || !other.isKnown()) {
      return unknown();
    }
    List<Part> sum = new ArrayList<>(parts.size() + other.parts.size());
    for (int i = 0, j = 0; i < parts.size() || j < other.parts.size(); ) {
      int order =
          i == parts.size()
              ? -1
              : j == other.parts.size() ? 1 : parts.get(i).scale.versus(other.parts.get(j).scale);
      Part part = order >= 0 ? parts.get(i++) : other.parts.get(j++);
      if (order == 0) {
        part = new Part(add(part.coefficient, other.parts.get(j++).coefficient), part.scale);
      }
      if (isLost(part)) {
        return unknown();
      }
      if (sum.size() == MAX_PARTS || part.coefficient.equals(Interval.ALL)) {
        sum.add(new Part(Interval.ALL, part.scale));
        break;
      }
      if (!isZero(part)) {
        sum.add(part);
      }
    }
    return new AsymptoticSeries(sum);
  }

  AsymptoticSeries times(double factor) {
    return isZero() ? this : times(new Part(Interval.of(factor), GrowthRate.ONE));
  }

  AsymptoticSeries times(Part factor) {
    if (isZero(factor)) {
      return ZERO;
    }
    List<Part> product = new ArrayList<>(parts.size());
    for (Part part : parts) {
      Part next = part.times(factor);
      // Two coefficients that are not 0 give 0 only by underflow.
      if (isLost(next) || isZero(next)) {
        return unknown();
      }
      product.add(next);
    }
    return new AsymptoticSeries(product);
  }

  AsymptoticSeries times(AsymptoticSeries other) {
    AsymptoticSeries product = ZERO;
    for (Part part : other.parts) {
      product = product.plus(times(part));
    }
    return product;
  }
}
