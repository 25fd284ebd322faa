package dev.jointly.internal.quadrature.interval;

import org.jspecify.annotations.Nullable;

/** What differentiating a log density along one axis of a box has shown. */
final class Derivative {
  /** The box's width along the axis. */
  double width;

  /** Bounds on the slope. */
  double low;

  double high;

  /** A bound on the variation that a Gauss rule on the box could miss. */
  double unresolved;

  /**
   * The cells per unit length that resolve every function whose variation does not count as
   * unresolved.
   */
  double cellsPerUnit;

  /** How many times too wide the box is for the most abrupt unresolved function. */
  double excess;

  /** An argument of {@code abs} that changes sign within the box, along this axis alone. */
  @Nullable IntervalNode kink;

  void start(double boxWidth) {
    width = boxWidth;
    unresolved = 0;
    cellsPerUnit = 0;
    excess = 0;
    kink = null;
  }

  /** Whether a rule on the box resolves a function that needs so many cells per unit length. */
  boolean resolves(double needed) {
    boolean resolves = needed * width <= 1;
    cellsPerUnit = resolves && needed > cellsPerUnit ? needed : cellsPerUnit;
    excess = resolves ? excess : Math.max(excess, needed * width);
    return resolves;
  }

  double maxAbsSlope() {
    return Math.max(-low, high);
  }
}
