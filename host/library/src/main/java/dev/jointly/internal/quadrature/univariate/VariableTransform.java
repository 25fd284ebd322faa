package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.variable.Range;

/**
 * The change of variable y = y(t) under which a variable is integrated.
 *
 * @param removesEndpoints whether finite ends are moved to infinity, by a log or a logit, so that a
 *     singularity there becomes a tail. Otherwise t is the value.
 */
public record VariableTransform(Range range, boolean removesEndpoints) {
  /** The transform for a range, which removes its finite ends if that is wanted and possible. */
  public static VariableTransform of(Range range, boolean singular) {
    return new VariableTransform(range, singular && !range.whole() && Double.isFinite(range.low()));
  }

  /** The least t. */
  public double lower() {
    return removesEndpoints ? Double.NEGATIVE_INFINITY : range.start();
  }

  /** The greatest t. */
  public double upper() {
    return removesEndpoints ? Double.POSITIVE_INFINITY : range.high();
  }

  /** The nearest t that the variable can take. */
  public double nearest(double t) {
    return Math.clamp(range.whole() ? Math.rint(t) : t, lower(), upper());
  }

  /** The value at t. */
  public Abscissa at(double t) {
    if (!removesEndpoints) {
      return Abscissa.of(t);
    }
    double low = range.start();
    if (range.isBounded()) {
      double logWidth = Math.log(range.high() - low);
      double shared = logWidth - LogSumExp.log1pExp(-Math.abs(t));
      double logLow = shared + Math.min(t, 0);
      double logHigh = shared - Math.max(t, 0);
      double value = t < 0 ? low + Math.exp(logLow) : range.high() - Math.exp(logHigh);
      return new Abscissa(value, logLow, logHigh, logLow + logHigh - logWidth);
    }
    double logLow = t + Math.log(unit());
    double value = low < 0 && t > -1 ? unit() * Math.expm1(t) : low + unit() * Math.exp(t);
    return new Abscissa(value, logLow, Double.NaN, logLow);
  }

  /** The t of a value; infinite at an end that is removed. */
  public double inverse(double value) {
    double low = range.start();
    if (!removesEndpoints) {
      return value;
    }
    if (range.isBounded()) {
      return Math.log(value - low) - Math.log(range.high() - value);
    }
    return low < 0 ? Math.log1p(value / unit()) : Math.log(value - low);
  }

  /** A half-line that holds 0 has t = 0 there, and so resolves values near 0 finely. */
  private double unit() {
    return range.low() < 0 ? -range.low() : 1;
  }
}
