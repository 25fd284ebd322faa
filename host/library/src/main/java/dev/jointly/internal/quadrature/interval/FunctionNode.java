package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.numerics.LogSpace;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import org.apache.commons.numbers.gamma.Digamma;

/**
 * A function g(u) of one argument. Each has a scale: the change in u that one Gauss rule follows.
 * Where u changes by more within a box, the whole range of g there counts as hidden.
 */
abstract class FunctionNode extends IntervalNode {
  /** The scale of an exponential. */
  private static final double E_FOLDS = 40;

  /** The scale of a function with a singularity, as a multiple of the distance from it. */
  private static final double DISTANCES = 30;

  final IntervalNode u;

  private FunctionNode(IntervalNode u) {
    super(u);
    this.u = u;
  }

  /** The chain rule, from bounds on g′. */
  final void chain(double least, double most, double scale, Derivative along) {
    slopeLow = least(least, most, u.slopeLow, u.slopeHigh);
    slopeHigh = most(least, most, u.slopeLow, u.slopeHigh);
    if (scale == Double.POSITIVE_INFINITY
        || u.steepness() == 0
        || along.follows(u.steepness() / scale)) {
      hidden = u.hidden == 0 ? 0 : Math.min(width(), times(Math.max(-least, most), u.hidden));
    } else {
      hidden = width();
    }
  }

  /** The argument's lower bound, where a valid formula keeps it from being negative. */
  final double floor() {
    return Math.max(u.low, 0);
  }

  final double ceiling() {
    return Math.max(u.high, 0);
  }

  /**
   * A named function.
   *
   * @param crosses whether the argument has several continuous variables
   */
  static IntervalNode of(MathFunction function, IntervalNode u, boolean crosses) {
    return switch (function) {
      case EXP -> new Exp(u);
      case LOG -> new Log(u);
      case SQRT -> new Power(u, 0.5, crosses);
      case ABS -> new Abs(u, crosses);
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
      chain(low, high, E_FOLDS, along);
    }

    @Override
    double logSize() {
      return u.high;
    }
  }

  static final class Log extends FunctionNode {
    Log(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      setValue(Math.log(floor()), Math.log(ceiling()));
    }

    @Override
    void differentiate(Derivative along) {
      chain(1 / ceiling(), 1 / floor(), DISTANCES * floor(), along);
    }
  }

  /** A corner that runs across the axes meets nodes all along its length, and so is not hidden. */
  static final class Abs extends FunctionNode {
    private final boolean crosses;

    Abs(IntervalNode u, boolean crosses) {
      super(u);
      this.crosses = crosses;
    }

    @Override
    void bound() {
      setValue(u.clearance(), u.size());
    }

    @Override
    void differentiate(Derivative along) {
      chain(u.low < 0 ? -1 : 1, u.high > 0 || u.low >= 0 ? 1 : -1, Double.POSITIVE_INFINITY, along);
      double depth = Math.min(-u.low, u.high);
      if (depth > 0 && !crosses && u.steepness() > 0) {
        hidden += 2 * depth;
        // The axis that moves the argument most is the one to cut.
        along.excess =
            Math.max(along.excess, 1 + Math.min(1, u.steepness() * along.width / u.width()));
        boolean monotone = u.slopeLow > 0 || u.slopeHigh < 0;
        along.corner = monotone && along.corner == null ? u : along.corner;
      }
    }
  }

  static final class Power extends FunctionNode {
    private final double exponent;
    private final boolean whole;
    private final boolean visible;

    Power(IntervalNode u, double exponent, boolean crosses) {
      super(u);
      this.exponent = exponent;
      whole = exponent == Math.rint(exponent);
      visible = exponent > 0 && (whole || (crosses && u instanceof Abs));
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
        from = whole ? u.clearance() : floor();
        to = whole ? u.size() : ceiling();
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
      chain(
          exponent * extreme(exponent - 1, exponent < 0),
          exponent * extreme(exponent - 1, exponent > 0),
          visible
              ? Double.POSITIVE_INFINITY
              : u.clearance() * Math.min(DISTANCES, E_FOLDS / Math.abs(exponent)),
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
      chain(
          Monomial.power(1 / Math.cosh(u.size()), 2),
          Monomial.power(1 / Math.cosh(u.clearance()), 2),
          E_FOLDS / 3,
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

    private static double slope(double x) {
      if (x > 1e3) {
        return x + 1 / x;
      }
      double odds = value(x);
      return Math.exp(LogSpace.add(0, odds) + LogSpace.add(0, -odds) - x * x / 2)
          / Math.sqrt(2 * Math.PI);
    }

    @Override
    void differentiate(Derivative along) {
      chain(slope(u.clearance()), slope(u.size()), DISTANCES * Math.max(1, u.clearance()), along);
    }
  }

  static final class LogGamma extends FunctionNode {
    LogGamma(IntervalNode u) {
      super(u);
    }

    @Override
    void bound() {
      Interval bounds = MathFunction.LGAMMA.over(new Interval(floor(), ceiling()));
      setValue(bounds.low(), bounds.high());
    }

    @Override
    void differentiate(Derivative along) {
      chain(digamma(floor()), digamma(ceiling()), DISTANCES * floor(), along);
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
      setValue(u.clearance() == 0 ? 0 : Math.min(first, last), Math.max(first, last));
    }

    @Override
    void differentiate(Derivative along) {
      double least = Math.max(0, remainder.centre() + u.low);
      chain(
          LogGamma.digamma(least) - remainder.tangent(),
          LogGamma.digamma(remainder.centre() + u.high) - remainder.tangent(),
          DISTANCES * least,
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
      hidden = width();
      along.excess = Math.max(along.excess, 2 * hidden);
    }
  }
}
