package dev.jointly.internal.symbolic.expression;

import java.util.Locale;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Erfcx;
import org.apache.commons.numbers.gamma.LogGamma;

/** The functions of one argument that formulas may name. */
public enum MathFunction {
  EXP,
  LOG,
  SQRT,
  ABS,
  TANH,
  /** log Φ(x) − log Φ(−x): the log odds of a probit, accurate far into both tails. */
  PROBIT_LOG_ODDS,
  /** log Γ(x), for x above 0. */
  LGAMMA;

  /** Where log Γ is least. */
  private static final double LGAMMA_MINIMISER = 1.4616321449683622;

  /** Its name in a formula. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Bounds on its value, from bounds on its argument. */
  public Interval over(Interval x) {
    Interval ends = Interval.between(apply(x.low()), apply(x.high()));
    if (this == EXP && ends.high() == 0 && Double.isFinite(x.high())) {
      return Interval.nonZero(0);
    }
    double turn = this == ABS ? 0 : this == LGAMMA ? LGAMMA_MINIMISER : Double.NaN;
    return x.contains(turn) ? ends.hull(Interval.of(apply(turn))) : ends;
  }

  /** Its value. */
  public double apply(double x) {
    return switch (this) {
      case EXP -> Math.exp(x);
      case LOG -> Math.log(x);
      case SQRT -> Math.sqrt(x);
      case ABS -> Math.abs(x);
      case TANH -> Math.tanh(x);
      case PROBIT_LOG_ODDS -> probitLogOdds(x);
      case LGAMMA ->
          x < 0 ? Double.NaN : x == 0 || x > 1e305 ? Double.POSITIVE_INFINITY : LogGamma.value(x);
    };
  }

  /** The derivative at {@code x}, or a bound on it; {@code value} is the function there. */
  double slope(double x, double value) {
    return switch (this) {
      case EXP -> value;
      case LOG -> 1 / x;
      case SQRT -> 0.5 / value;
      case ABS -> 1;
      case TANH -> 1 - value * value;
      case PROBIT_LOG_ODDS -> 2 + Math.abs(x);
      case LGAMMA -> Math.abs(Math.log(x)) + 1 / x;
    };
  }

  private static double probitLogOdds(double x) {
    // Φ(−|x|) = ½·erfcx(z)·exp(−z²) with z = |x|/√2, whose log never underflows.
    double z = Math.abs(x) / Math.sqrt(2);
    double logSmall = Math.log(0.5 * Erfcx.value(z)) - 0.5 * x * x;
    return Math.copySign(Math.log1p(-0.5 * Erfc.value(z)) - logSmall, x);
  }
}
