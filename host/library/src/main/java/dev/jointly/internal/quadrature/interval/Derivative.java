package dev.jointly.internal.quadrature.interval;

import org.jspecify.annotations.Nullable;

/** What differentiating a log density along one axis of a box has shown. */
final class Derivative {
  /** The box's width along the axis. */
  double width;

  /** Bounds on the slope. */
  double low;

  double high;

  /** A bound on what a rule on the box could step over. */
  double hidden;

  /** The reciprocal of the widest cell whose rule follows every function that is not hidden. */
  double frequency;

  /** How many times too wide the box is for the most abrupt function that is hidden. */
  double excess;

  /** An argument of {@code abs} that changes sign within the box, along this axis alone. */
  @Nullable IntervalNode corner;

  void start(double boxWidth) {
    width = boxWidth;
    hidden = 0;
    frequency = 0;
    excess = 0;
    corner = null;
  }

  /** Whether a rule on the box follows a function that needs so many cells per unit length. */
  boolean follows(double needed) {
    boolean follows = needed * width <= 1;
    frequency = follows && needed > frequency ? needed : frequency;
    excess = follows ? excess : Math.max(excess, needed * width);
    return follows;
  }

  double steepness() {
    return Math.max(-low, high);
  }
}
