package dev.jointly.internal.fit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * The derivatives of an exactly computed log-likelihood with few parameters, by central
 * differences. Steps are small shares of a standard error, over which it is almost quadratic, so
 * the gradient is good to about 1e-8 standard errors and the information to about seven digits.
 *
 * @param widths for each parameter, roughly its standard error with the others fixed
 */
record Differences(ToDoubleFunction<double[]> function, double[] widths) implements Objective {
  private static final double SLOPE_STEP = 3e-4;
  private static final double CURVATURE_STEP = 0.02;

  @Override
  public Slope at(double[] theta) {
    double value = function.applyAsDouble(theta);
    double[] gradient = new double[theta.length];
    for (int k = 0; k < theta.length && Double.isFinite(value); k++) {
      gradient[k] =
          (moved(theta, k, k, SLOPE_STEP) - moved(theta, k, k, -SLOPE_STEP))
              / (2 * SLOPE_STEP * widths[k]);
    }
    return Double.isFinite(value + Vectors.largest(gradient))
        ? new Slope(value, gradient)
        : new Slope(Double.NEGATIVE_INFINITY, new double[theta.length]);
  }

  @Override
  public Optional<double[][]> information(double[] theta) {
    double value = function.applyAsDouble(theta);
    double[][] information = new double[theta.length][theta.length];
    double[] own = new double[theta.length];
    for (int k = 0; k < theta.length; k++) {
      own[k] = bend(theta, value, k, k);
      information[k][k] = own[k] / (widths[k] * widths[k]);
      for (int l = 0; l < k; l++) {
        information[k][l] =
            (bend(theta, value, k, l) - own[k] - own[l]) / (2 * widths[k] * widths[l]);
        information[l][k] = information[k][l];
      }
    }
    if (!Arrays.stream(information).allMatch(row -> Double.isFinite(Vectors.largest(row)))) {
      throw new NoAnswerException(
          "the likelihood is highest at the edge of the parameters that have a joint, so the fit"
              + " has not converged");
    }
    return Optional.of(information);
  }

  @Override
  public double flat() {
    return 100;
  }

  /** Minus the second derivative along one or two axes together, by the five-point rule. */
  private double bend(double[] theta, double value, int k, int l) {
    double h = CURVATURE_STEP;
    double near = (moved(theta, k, l, h) - value) + (moved(theta, k, l, -h) - value);
    double far = (moved(theta, k, l, 2 * h) - value) + (moved(theta, k, l, -2 * h) - value);
    return (far - 16 * near) / (12 * h * h);
  }

  private double moved(double[] theta, int k, int l, double share) {
    double[] point = theta.clone();
    point[k] = theta[k] + share * widths[k];
    point[l] = theta[l] + share * widths[l];
    return function.applyAsDouble(point);
  }
}
