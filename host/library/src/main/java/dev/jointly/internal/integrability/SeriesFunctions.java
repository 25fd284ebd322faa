package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.Series.Part;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;

/** Powers and functions of a {@link Series}. */
final class SeriesFunctions {
  private static final Interval UNIT = new Interval(0, 1);
  private static final Interval NOT_NEGATIVE = new Interval(0, Double.POSITIVE_INFINITY);

  private SeriesFunctions() {}

  static Series apply(MathFunction function, Series x) {
    if (!x.isKnown()) {
      return function == MathFunction.TANH ? Series.of(new Interval(-1, 1), Scale.ONE) : x;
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

  static Series power(Series x, double p) {
    if (p == 1 || !x.isKnown()) {
      return x;
    }
    if (p == 0) {
      return Series.of(1);
    }
    if (x.sign() == 0 && p < 0) {
      return Series.unknown();
    }
    if (x.parts().size() <= 1) {
      return x.isZero() ? x : Series.of(1).times(x.lead().to(p));
    }
    if (p == Math.rint(p) && p > 0 && p <= 16) {
      return power(x, p - 1).times(x);
    }
    return x.sign() == 0
        ? Series.of(p == Math.rint(p) ? Interval.ALL : NOT_NEGATIVE, x.lead().scale().to(p))
        : taylor(excess(x), 1, p, p * (p - 1) / 2, p * (p - 1) * (p - 2) / 6).times(x.lead().to(p));
  }

  static Series log(Series x) {
    return x.sign() <= 0
        ? Series.unknown()
        : x.lead()
            .scale()
            .log()
            .plus(Series.of(MathFunction.LOG.over(x.lead().coefficient()), Scale.ONE))
            .plus(taylor(excess(x), 0, 1, -0.5, 1.0 / 3));
  }

  static Series exp(Series x) {
    if (!x.isKnown()) {
      return x;
    }
    Series product = Series.of(1);
    Series rest = x;
    for (; !rest.isZero() && rest.lead().scale().versus(Scale.ONE) >= 0; rest = rest.rest()) {
      product = product.times(exp(rest.lead()));
    }
    if (!product.isKnown() && x.sign() < 0 && x.lead().scale().versus(Scale.LOG) >= 0) {
      // Half of a negative lead outweighs all that follows it.
      double half = x.lead().coefficient().high() / 2;
      return exp(new Part(new Interval(Double.NEGATIVE_INFINITY, half), x.lead().scale()));
    }
    return product.times(taylor(rest, 1, 1, 0.5, 1.0 / 6));
  }

  private static Series exp(Part part) {
    Interval c = part.coefficient();
    if (!part.scale().grows()) {
      Interval value = MathFunction.EXP.over(c);
      return value.high() < Double.MIN_NORMAL ? Series.unknown() : Series.of(value, Scale.ONE);
    }
    int order = part.scale().versus(Scale.LOG);
    if (Double.isInfinite(c.high()) || (order < 0 && part.scale().versus(Scale.LOG_LOG) != 0)) {
      return Series.unknown();
    }
    Scale scale =
        order > 0
            ? new Scale(Series.of(c.high(), part.scale()), 0, 0, 0)
            : order == 0 ? Scale.of(c.high(), 0, 0) : Scale.of(0, c.high(), 0);
    return Series.of(c.low() == c.high() ? Interval.of(1) : UNIT, scale);
  }

  private static Series abs(Series x) {
    if (x.sign() != 0 || x.isZero()) {
      return x.times(x.sign());
    }
    Series lead = Series.of(MathFunction.ABS.over(x.lead().coefficient()), x.lead().scale());
    return lead.plus(remainder(x.rest()));
  }

  private static Series tanh(Series x) {
    Series below = power(Series.of(1).plus(exp(x.times(2))), -1);
    return below.isKnown()
        ? Series.of(1).plus(below.times(-2))
        : Series.of(new Interval(-1, 1), Scale.ONE);
  }

  private static Series logGamma(Series x) {
    if (x.sign() <= 0) {
      return Series.unknown();
    }
    if (!x.grows()) {
      return x.lead().scale().versus(Scale.ONE) < 0
          ? log(x).times(-1).plus(remainder(x))
          : smooth(MathFunction.LGAMMA, x);
    }
    return x.plus(Series.of(-0.5))
        .times(log(x))
        .plus(x.times(-1))
        .plus(Series.of(0.5 * Math.log(2 * Math.PI)))
        .plus(remainder(power(x, -1)));
  }

  private static Series probitLogOdds(Series x) {
    if (!x.grows()) {
      return x.isZero() || x.lead().scale().versus(Scale.ONE) < 0
          ? remainder(x)
          : smooth(MathFunction.PROBIT_LOG_ODDS, x);
    }
    return x.sign() == 0
        ? remainder(x.times(x))
        : x.times(x).times(0.5).plus(log(abs(x))).plus(remainder(Series.of(1))).times(x.sign());
  }

  /** A smooth function of a number plus something small. */
  private static Series smooth(MathFunction function, Series x) {
    return Series.of(function.over(x.lead().coefficient()), Scale.ONE).plus(remainder(x.rest()));
  }

  /** The ε in x = lead · (1 + ε). */
  private static Series excess(Series x) {
    return x.rest().times(x.lead().to(-1));
  }

  private static Series remainder(Series x) {
    return x.isZero() || !x.isKnown() ? x : Series.of(Interval.ALL, x.lead().scale());
  }

  private static Series taylor(Series small, double... coefficients) {
    Series sum = Series.ZERO;
    Series power = Series.of(1);
    for (double coefficient : coefficients) {
      sum = sum.plus(power.times(coefficient));
      power = power.times(small);
    }
    return sum.plus(remainder(power));
  }
}
