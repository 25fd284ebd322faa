package dev.jointly.internal.compiled;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The log-partition function θ ↦ log Z(θ) of a model, with its exact derivatives. Thread-safe.
 *
 * <p>Callers pass a θ of the right length and without NaN. One outside the region where Z is finite
 * raises an exception that names the parameters at fault.
 */
public interface LogPartition {
  /**
   * The function at one θ.
   *
   * @param gradient empty unless it was asked for
   * @param error an estimate of the absolute error in log Z
   * @param backend the name of the backend that ran
   */
  record Evaluation(double logZ, double[] gradient, double error, String backend) {}

  /** The names of θ's entries, in order. */
  List<String> parameterNames();

  /** The model's own θ, with NaN for a parameter that has no value. */
  double[] parameters();

  /** By name, the values that a family's constraints give its other parameters at its own θ. */
  default Map<String, String> determined() {
    return Map.of();
  }

  /** Log Z, and its gradient if that is wanted. */
  Evaluation evaluate(double[] theta, boolean gradient);

  /** The second derivatives of log Z. */
  double[][] hessian(double[] theta);

  /** Log Z at each θ. Unless {@code gradients} is null, each of its rows is set to a gradient. */
  default double[] logZ(double[][] thetas, double @Nullable [][] gradients) {
    double[] values = new double[thetas.length];
    for (int row = 0; row < thetas.length; row++) {
      Evaluation at = evaluate(thetas[row], gradients != null);
      values[row] = at.logZ();
      if (gradients != null) {
        gradients[row] = at.gradient();
      }
    }
    return values;
  }
}
