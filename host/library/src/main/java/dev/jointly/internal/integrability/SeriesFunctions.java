package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.AsymptoticSeries.Summand;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;

/** Powers and functions of a {@link AsymptoticSeries}. */
final class SeriesFunctions {
  private static final Interval UNIT = new Interval(0, 1);
  private static final Interval NOT_NEGATIVE = new Interval(0, Double.POSITIVE_INFINITY);

  private SeriesFunctions() {}

  static AsymptoticSeries apply(MathFunction function, AsymptoticSeries x) {
    if (!x.isKnown()) {
      return function == MathFunction.TANH
          ? AsymptoticSeries.of(new Interval(-1, 1), GrowthRate.ONE)
          : x;
    }
    return switch (function) {
      case EXP -> exp(x);
      case LOG -> log(x);
      case SQRT -> power(x, 0.5);
      case ABS -> abs(x);
      case TANH -> tanh(x);
      case LGAMMA -> logGamma(x);
      case PROBIT_LOG_ODDS -> probitLogOdds(x);
    };
  }

  static AsymptoticSeries power(AsymptoticSeries x, double p) {
    if (p == 1 || !x.isKnown()) {
      return x;
    }
    if (p == 0) {
      return AsymptoticSeries.of(1);
    }
    if (x.sign() == 0 && p < 0) {
      return AsymptoticSeries.unknown();
    }
    if (x.summands().size() <= 1) {
      return x.isZero() ? x : AsymptoticSeries.of(1).times(x.leading().pow(p));
    }
    if (p == Math.rint(p) && p > 0 && p <= 16) {
      return power(x, p - 1).times(x);
    }
    return x.sign() == 0
        ? AsymptoticSeries.of(
            p == Math.rint(p) ? Interval.ALL : NOT_NEGATIVE, x.leading().rate().pow(p))
        : taylor(relativeRemainder(x), 1, p, p * (p - 1) / 2, p * (p - 1) * (p - 2) / 6)
            .times(x.leading().pow(p));
  }

  static AsymptoticSeries log(AsymptoticSeries x) {
    return x.sign() <= 0
        ? AsymptoticSeries.unknown()
        : x.leading()
            .rate()
            .log()
            .plus(
                AsymptoticSeries.of(
                    MathFunction.LOG.over(x.leading().coefficient()), GrowthRate.ONE))
            .plus(taylor(relativeRemainder(x), 0, 1, -0.5, 1.0 / 3));
  }

  static AsymptoticSeries exp(AsymptoticSeries x) {
    if (!x.isKnown()) {
      return x;
    }
    AsymptoticSeries product = AsymptoticSeries.of(1);
    AsymptoticSeries rest = x;
    for (;
        !rest.isZero() && rest.leading().rate().compare(GrowthRate.ONE) >= 0;
        rest = rest.rest()) {
      product = product.times(exp(rest.leading()));
    }
    if (!product.isKnown() && x.sign() < 0 && x.leading().rate().compare(GrowthRate.LOG) >= 0) {
      // Half of a negative leading summand dominates all that follow it.
      double half = x.leading().coefficient().high() / 2;
      return exp(new Summand(new Interval(Double.NEGATIVE_INFINITY, half), x.leading().rate()));
    }
    return product.times(taylor(rest, 1, 1, 0.5, 1.0 / 6));
  }

  private static AsymptoticSeries exp(Summand part) {
    Interval c = part.coefficient();
    if (!part.rate().grows()) {
      Interval value = MathFunction.EXP.over(c);
      return value.high() < Double.MIN_NORMAL
          ? AsymptoticSeries.unknown()
          : AsymptoticSeries.of(value, GrowthRate.ONE);
    }
    int order = part.rate().compare(GrowthRate.LOG);
    if (Double.isInfinite(c.high())
        || (order < 0 && part.rate().compare(GrowthRate.LOG_LOG) != 0)) {
      return AsymptoticSeries.unknown();
    }
    GrowthRate scale =
        order > 0
            ? new GrowthRate(AsymptoticSeries.of(c.high(), part.rate()), 0, 0, 0)
            : order == 0 ? GrowthRate.of(c.high(), 0, 0) : GrowthRate.of(0, c.high(), 0);
    return AsymptoticSeries.of(c.low() == c.high() ? Interval.of(1) : UNIT, scale);
  }

  private static AsymptoticSeries abs(AsymptoticSeries x) {
    if (x.sign() != 0 || x.isZero()) {
      return x.times(x.sign());
    }
    AsymptoticSeries lead =
        AsymptoticSeries.of(MathFunction.ABS.over(x.leading().coefficient()), x.leading().rate());
    return lead.plus(bigO(x.rest()));
  }

  private static AsymptoticSeries tanh(AsymptoticSeries x) {
    AsymptoticSeries below = power(AsymptoticSeries.of(1).plus(exp(x.times(2))), -1);
    return below.isKnown()
        ? AsymptoticSeries.of(1).plus(below.times(-2))
        : AsymptoticSeries.of(new Interval(-1, 1), GrowthRate.ONE);
  }

  private static AsymptoticSeries logGamma(AsymptoticSeries x) {
    if (x.sign() <= 0) {
      return AsymptoticSeries.unknown();
    }
    if (!x.grows()) {
      return x.leading().rate().compare(GrowthRate.ONE) < 0
          ? log(x).times(-1).plus(bigO(x))
          : smooth(MathFunction.LGAMMA, x);
    }
    return x.plus(AsymptoticSeries.of(-0.5))
        .times(log(x))
        .plus(x.times(-1))
        .plus(AsymptoticSeries.of(0.5 * Math.log(2 * Math.PI)))
        .plus(bigO(power(x, -1)));
  }

  private static AsymptoticSeries probitLogOdds(AsymptoticSeries x) {
    if (!x.grows()) {
      return x.isZero() || x.leading().rate().compare(GrowthRate.ONE) < 0
          ? bigO(x)
          : smooth(MathFunction.PROBIT_LOG_ODDS, x);
    }
    return x.sign() == 0
        ? bigO(x.times(x))
        : x.times(x)
            .times(0.5)
            .plus(log(abs(x)))
            .plus(bigO(AsymptoticSeries.of(1)))
            .times(x.sign());
  }

  /** A smooth function of a number plus something small. */
  private static AsymptoticSeries smooth(MathFunction function, AsymptoticSeries x) {
    return AsymptoticSeries.of(function.over(x.leading().coefficient()), GrowthRate.ONE)
        .plus(bigO(x.rest()));
  }

  /** The ε in x = leading · (1 + ε). */
  private static AsymptoticSeries relativeRemainder(AsymptoticSeries x) {
    return x.rest().times(x.leading().pow(-1));
  }

  private static AsymptoticSeries bigO(AsymptoticSeries x) {
    return x.isZero() || !x.isKnown() ? x : AsymptoticSeries.of(Interval.ALL, x.leading().rate());
  }

  private static AsymptoticSeries taylor(AsymptoticSeries small, double... coefficients) {
    AsymptoticSeries sum = AsymptoticSeries.ZERO;
    AsymptoticSeries power = AsymptoticSeries.of(1);
    for (double coefficient : coefficients) {
      sum = sum.plus(power.times(coefficient));
      power = power.times(small);
    }
    return sum.plus(bigO(power));
  }
}
