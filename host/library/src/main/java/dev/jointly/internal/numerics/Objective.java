package dev.jointly.internal.numerics;

import java.util.Optional;

/** A log-likelihood, as the maximiser sees it. */
public interface Objective {
  /** A value and its gradient. The value is negative infinity where there is no model. */
  record Slope(double value, double[] gradient) {}

  Slope at(double[] theta);

  /** Minus the matrix of second derivatives, or empty if it is too large to form. */
  Optional<double[][]> information(double[] theta);

  /** The solution of information · step = gradient, or empty if the information has no factor. */
  default Optional<double[]> newtonStep(double[] theta, double[] gradient) {
    return information(theta)
        .map(CholeskyFactor::of)
        .filter(CholeskyFactor::hasPositivePivots)
        .map(factor -> factor.solve(gradient));
  }

  /** The absolute error of a value, where that may be more than the rounding of its own size. */
  default double error() {
    return 0;
  }

  /** Hears the squared quasi-Newton decrement at each iterate, which falls to 0 at a maximum. */
  default void progress(double decrement) {}

  /** The standard error past which the information may be none, even short of the maximum. */
  default double flat() {
    // Where the likelihood rises for ever, the information equals the squared Newton decrement.
    return 0.3 / Math.sqrt(Maximiser.ACCEPTED);
  }
}
