package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.VariableTransform;

/**
 * A variable under its {@link VariableTransform}: its value, or the log of its distance from an
 * end.
 */
final class AxisNode extends IntervalNode {
  enum Kind {
    VALUE,
    LOG_FROM_LOW,
    LOG_FROM_HIGH
  }

  /** The length of t that one Gauss rule resolves through the bend of a logistic curve. */
  private static final double RESOLVED_RANGE = 40;

  private final VariableTransform transform;
  private final Kind kind;
  private double from;
  private double to;

  AxisNode(int axis, VariableTransform transform, Kind kind) {
    super(new int[] {axis});
    this.transform = transform;
    this.kind = kind;
  }

  void setInterval(double newFrom, double newTo) {
    from = newFrom;
    to = newTo;
  }

  @Override
  void bound() {
    if (!transform.removesEndpoints()) {
      low = from;
      high = to;
      return;
    }
    Abscissa first = transform.at(from);
    Abscissa last = from == to ? first : transform.at(to);
    switch (kind) {
      case VALUE -> setValue(first.value(), last.value());
      case LOG_FROM_LOW -> setValue(first.logDistanceToLow(), last.logDistanceToLow());
      case LOG_FROM_HIGH -> setValue(last.logDistanceToHigh(), first.logDistanceToHigh());
    }
  }

  @Override
  void differentiate(Derivative along) {
    boolean bounded = transform.range().isBounded();
    if (!transform.removesEndpoints() || (kind == Kind.LOG_FROM_LOW && !bounded)) {
      setSlope(1, 1);
      return;
    }
    switch (kind) {
      case VALUE -> {
        double first = slope(from);
        double last = slope(to);
        setSlope(Math.min(first, last), bounded ? slope(Math.clamp(0.0, from, to)) : last);
        unresolved = along.resolves(1 / RESOLVED_RANGE) ? 0 : width();
      }
      case LOG_FROM_LOW -> setSlope(logistic(-to), logistic(-from));
      case LOG_FROM_HIGH -> setSlope(-logistic(to), -logistic(from));
    }
  }

  private double slope(double t) {
    return Math.exp(transform.at(t).logJacobian());
  }

  private static double logistic(double t) {
    return 1 / (1 + Math.exp(-t));
  }
}
