package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import org.apache.commons.numbers.gamma.Digamma;

/**
 * A function g(u) of one argument. Each has a length scale: the change in u that one Gauss rule
 * resolves. Where u changes by more within a box, the whole range of g there counts as unresolved.
 */
abstract class FunctionNode extends IntervalNode {
  /** The length scale of an exponential. */
  private static final double EXP_LENGTH_SCALE = 40;

  /** The length scale of a function with a singularity, as a multiple of the distance from it. */
  static final double POLE_LENGTH_SCALE = 30;

  final IntervalNode u;

  FunctionNode(IntervalNode u) {
    super(u);
    this.u = u;
  }

  /** The chain rule, from bounds on g′. */
  final void chainRule(double least, double most, double lengthScale, Derivative along) {
    slopeLow = minProduct(least, most, u.slopeLow, u.slopeHigh);
    slopeHigh = maxProduct(least, most, u.slopeLow, u.slopeHigh);
    if (lengthScale == Double.POSITIVE_INFINITY
        || u.maxAbsSlope() == 0
        || along.resolves(u.maxAbsSlope() / lengthScale)) {
      unresolved =
          u.unresolved == 0 ? 0 : Math.min(width(), times(Math.max(-least, most), u.unresolved));
    } else {
      unresolved = width();
    }
  }

  /** The argument's lower bound, where a valid formula keeps it from being negative. */
  final double nonNegativeLow() {
    return Math.max(u.low, 0);
  }

  final double nonNegativeHigh() {
    return Math.max(u.high, 0);
  }

  /**
   * A named function.
   *
   * @param oblique whether the argument has several continuous variables
   */
  static IntervalNode of(MathFunction function, IntervalNode u, boolean oblique) {
    return switch (function) {
      case EXP -> new Exp(u);
      case LOG -> new Log(u);
      case SQRT -> new Power(u, 0.5, oblique);
      case ABS -> new Abs(u, oblique);
      case TANH -> new Tanh(u);
      case PROBIT_LOG_ODDS -> new ProbitLogOdds(u);
      case LGAMMA -> new LogGamma(u);
    };
  }

  static final class Exp extends FunctionNode {
    Exp(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      setValue(Math.exp(u.low), Math.exp(u.high));
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(low, high, EXP_LENGTH_SCALE, along);
    }

    @Override
    double logMagnitude() {
      return u.high;
    }
  }

  static final class Log extends FunctionNode {
    Log(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      setValue(Math.log(nonNegativeLow()), Math.log(nonNegativeHigh()));
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(
          1 / nonNegativeHigh(), 1 / nonNegativeLow(), POLE_LENGTH_SCALE * nonNegativeLow(), along);
    }
  }

  /**
   * A kink oblique to the axes meets nodes all along its length, so two rules cannot both miss it.
   */
  static final class Abs extends FunctionNode {
    private final boolean oblique;

    Abs(IntervalNode u, boolean oblique) {
      super(u);
      this.oblique = oblique;
    }

    @Override
    void bound() {
      setValue(u.mignitude(), u.magnitude());
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(
          u.low < 0 ? -1 : 1, u.high > 0 || u.low >= 0 ? 1 : -1, Double.POSITIVE_INFINITY, along);
      double depth = Math.min(-u.low, u.high);
      if (depth > 0 && !oblique && u.maxAbsSlope() > 0) {
        unresolved += 2 * depth;
        // The axis that moves the argument most is the one to cut.
        along.excess =
            Math.max(along.excess, 1 + Math.min(1, u.maxAbsSlope() * along.width / u.width()));
        boolean monotone = u.slopeLow > 0 || u.slopeHigh < 0;
        along.kink = monotone && along.kink == null ? u : along.kink;
      }
    }
  }

  static final class Power extends FunctionNode {
    private final double exponent;
    private final boolean whole;
    private final boolean resolvedByAnyRule;

    Power(IntervalNode u, double exponent, boolean oblique) {
      super(u);
      this.exponent = exponent;
      whole = exponent == Math.rint(exponent);
      resolvedByAnyRule = exponent > 0 && (whole || (oblique && u instanceof Abs));
    }

    @Override
    void bound() {
      setValue(extreme(exponent, false), extreme(exponent, true));
    }

    private double extreme(double power, boolean greatest) {
      if (power == 0) {
        return 1;
      }
      double from;
      double to;
      if (!whole || ((long) power & 1) == 0) {
        from = whole ? u.mignitude() : nonNegativeLow();
        to = whole ? u.magnitude() : nonNegativeHigh();
      } else if (power > 0 || u.low >= 0 || u.high <= 0) {
        from = u.low + 0.0;
        to = u.high == 0 && u.low < 0 ? -0.0 : u.high;
      } else {
        return greatest ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
      }
      return Monomial.power(greatest == (power > 0) ? to : from, power);
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(
          exponent * extreme(exponent - 1, exponent < 0),
          exponent * extreme(exponent - 1, exponent > 0),
          resolvedByAnyRule
              ? Double.POSITIVE_INFINITY
              : u.mignitude() * Math.min(POLE_LENGTH_SCALE, EXP_LENGTH_SCALE / Math.abs(exponent)),
          along);
    }
  }

  static final class Tanh extends FunctionNode {
    Tanh(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      setValue(Math.tanh(u.low), Math.tanh(u.high));
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(
          Monomial.power(1 / Math.cosh(u.magnitude()), 2),
          Monomial.power(1 / Math.cosh(u.mignitude()), 2),
          EXP_LENGTH_SCALE / 3,
          along);
    }
  }

  /** Its derivative φ/Φ(u) + φ/Φ(−u) is even, and grows with |u|. */
  static final class ProbitLogOdds extends FunctionNode {
    ProbitLogOdds(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      setValue(value(u.low), value(u.high));
    }

    private static double value(double x) {
      return Math.abs(x) > 1e150 ? x * Math.abs(x) : MathFunction.PROBIT_LOG_ODDS.apply(x);
    }

    static double slope(double x) {
      if (x > 1e3) {
        return x + 1 / x;
      }
      double odds = value(x);
      return Math.exp(LogSumExp.log1pExp(odds) + LogSumExp.log1pExp(-odds) - x * x / 2)
          / Math.sqrt(2 * Math.PI);
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(
          slope(u.mignitude()),
          slope(u.magnitude()),
          POLE_LENGTH_SCALE * Math.max(1, u.mignitude()),
          along);
    }
  }

  static final class LogGamma extends FunctionNode {
    LogGamma(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      Interval bounds = MathFunction.LGAMMA.over(new Interval(nonNegativeLow(), nonNegativeHigh()));
      setValue(bounds.low(), bounds.high());
    }

    @Override
    void differentiate(Derivative along) {
      chainRule(
          digamma(nonNegativeLow()),
          digamma(nonNegativeHigh()),
          POLE_LENGTH_SCALE * nonNegativeLow(),
          along);
    }

    static double digamma(double x) {
      return x <= 0 ? Double.NEGATIVE_INFINITY : Double.isInfinite(x) ? x : Digamma.value(x);
    }
  }

  /** What is left of log Γ beyond its tangent; it is convex, and least where u is 0. */
  static final class Remainder extends FunctionNode {
    private final LogGammaRemainder remainder;

    Remainder(IntervalNode u, LogGammaRemainder remainder) {
      super(u);
      this.remainder = remainder;
    }

    @Override
    void bound() {
      double first = remainder.at(u.low);
      double last = remainder.at(u.high);
      setValue(u.mignitude() == 0 ? 0 : Math.min(first, last), Math.max(first, last));
    }

    @Override
    void differentiate(Derivative along) {
      double least = Math.max(0, remainder.centre() + u.low);
      chainRule(
          LogGamma.digamma(least) - remainder.tangentSlope(),
          LogGamma.digamma(remainder.centre() + u.high) - remainder.tangentSlope(),
          POLE_LENGTH_SCALE * least,
          along);
    }
  }

  /** 1 where a count has one value. */
  static final class Indicator extends FunctionNode {
    private final double value;

    Indicator(IntervalNode u, double value) {
      super(u);
      this.value = value;
    }

    @Override
    void bound() {
      boolean inside = u.low <= value && value <= u.high;
      setValue(inside && u.width() == 0 ? 1 : 0, inside ? 1 : 0);
    }

    @Override
    void differentiate(Derivative along) {
      slopeHigh = width() == 0 ? 0 : Double.POSITIVE_INFINITY;
      slopeLow = -slopeHigh;
      unresolved = width();
      along.excess = Math.max(along.excess, 2 * unresolved);
    }
  }
}
