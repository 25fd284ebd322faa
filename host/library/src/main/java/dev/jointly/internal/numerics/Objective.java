package dev.jointly.internal.numerics;

import java.util.Optional;

/** A log-likelihood, as the maximiser sees it. */
public interface Objective {
  /** A value and its gradient. The value is negative infinity where there is no model. */
  record ValueAndGradient(double value, double[] gradient) {}

  ValueAndGradient at(double[] theta);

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

  /**
   * The value after the last Newton step. The quadratic model predicts it to about 1e-12, so an
   * objective that is costly and smooth may return the prediction.
   */
  default double finalValue(double[] theta, double predicted) {
    return at(theta).value();
  }
}
