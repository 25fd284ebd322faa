package dev.jointly.internal.numerics;

import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/**
 * The backtracking line search of every Newton and quasi-Newton method here. It accepts the first
 * step that meets Armijo's condition, and shortens any other by quadratic interpolation.
 */
public final class LineSearch {
  private static final int MAX_TRIALS = 40;

  /** The share of the predicted gain that a step must achieve: c₁ in Armijo's condition. */
  private static final double SUFFICIENT_GAIN = 1e-4;

  /**
   * A point on the search path.
   *
   * @param predicted the gain that the gradient predicts, g′(x − x₀)
   * @param gain f(x) − f(x₀); −∞ or NaN outside the function's domain
   */
  public record Trial<P>(P point, double predicted, double gain) {}

  /** The point that was accepted, and the step length that leads to it. */
  public record Step<P>(P point, double length) {}

  private LineSearch() {}

  /** Searches any path, from a first step length down. The accepted trial is the last one made. */
  public static <P> Optional<Step<P>> backtrack(double first, DoubleFunction<Trial<P>> path) {
    double length = first;
    for (int trials = 0; trials < MAX_TRIALS; trials++) {
      Trial<P> trial = path.apply(length);
      if (trial.predicted > 0 && trial.gain >= SUFFICIENT_GAIN * trial.predicted) {
        return Optional.of(new Step<>(trial.point, length));
      }
      double vertex = trial.predicted / (2 * (trial.predicted - trial.gain));
      length *= vertex > 0 ? Math.clamp(vertex, 0.1, 0.5) : 0.3;
    }
    return Optional.empty();
  }

  /**
   * Searches a straight line.
   *
   * @param slope the directional derivative at length 0, which must be positive
   * @param noise the rounding error of a gain; a step whose gain is within it of 0 is accepted
   * @param line the point at a step length
   * @param gain the function at a point, less its value at length 0
   */
  public static <P> Optional<Step<P>> backtrack(
      double first, double slope, double noise, DoubleFunction<P> line, ToDoubleFunction<P> gain) {
    return backtrack(
        first,
        length -> {
          P point = line.apply(length);
          double measured = gain.applyAsDouble(point);
          double predicted = length * slope;
          return new Trial<>(point, predicted, Math.abs(measured) <= noise ? predicted : measured);
        });
  }
}
