package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.SpecialDerivative;
import org.apache.commons.numbers.gamma.Trigamma;

/** The first or second derivative of |u|, log Γ(u) or a probit's log odds, as a score has them. */
final class SpecialDerivativeNode extends FunctionNode {
  private final MathFunction function;
  private final int order;

  SpecialDerivativeNode(SpecialDerivative special, IntervalNode u) {
    super(u);
    function = special.function();
    order = special.order();
  }

  /** ψ increases and ψ′ decreases. The probit's first derivative grows with |u|. */
  @Override
  void bound() {
    switch (function) {
      case LGAMMA -> {
        double left = nonNegativeLow();
        double right = nonNegativeHigh();
        setValue(
            order == 1 ? LogGamma.digamma(left) : trigamma(right),
            order == 1 ? LogGamma.digamma(right) : trigamma(left));
      }
      case PROBIT_LOG_ODDS ->
          setValue(
              order == 1 ? ProbitLogOdds.slope(u.mignitude()) : -1,
              order == 1 ? ProbitLogOdds.slope(u.magnitude()) : 1);
      default ->
          setValue(order == 1 ? Math.signum(u.low) : 0, order == 1 ? Math.signum(u.high) : 0);
    }
  }

  /** 0 ≥ ψ″(u) ≥ −1/u² − 2/u³, and the probit's second and third derivatives lie within ±1. */
  @Override
  void differentiate(Derivative along) {
    switch (function) {
      case LGAMMA -> {
        double left = nonNegativeLow();
        chainRule(
            order == 1 ? trigamma(nonNegativeHigh()) : -(1 + 2 / left) / (left * left),
            order == 1 ? trigamma(left) : 0,
            POLE_LENGTH_SCALE * left,
            along);
      }
      case PROBIT_LOG_ODDS ->
          chainRule(-1, 1, POLE_LENGTH_SCALE * Math.max(1, u.mignitude()) / order, along);
      default -> {
        boolean steps = order == 1 && u.low < 0 && u.high > 0 && u.maxAbsSlope() > 0;
        slopeHigh = steps ? Double.POSITIVE_INFINITY : 0;
        slopeLow = -slopeHigh;
        // A step oblique to the axes, like such a kink, meets nodes all along its length.
        unresolved = steps && axes.length == 1 ? width() : 0;
        along.excess = Math.max(along.excess, unresolved);
        boolean monotone = u.slopeLow > 0 || u.slopeHigh < 0;
        along.kink = unresolved > 0 && monotone && along.kink == null ? u : along.kink;
      }
    }
  }

  private static double trigamma(double x) {
    return x <= 0 ? Double.POSITIVE_INFINITY : Double.isInfinite(x) ? 0 : Trigamma.value(x);
  }
}
