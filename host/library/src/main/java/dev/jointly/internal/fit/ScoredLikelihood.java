package dev.jointly.internal.fit;

import dev.jointly.internal.numerics.Vectors;

/** A log-likelihood with analytic derivatives, in coordinates of any scale. */
@FunctionalInterface
interface ScoredLikelihood {
  /**
   * Its value at a point, with the derivatives that were asked for.
   *
   * @param value negative infinity where there is no model
   * @param error an estimate of the absolute error in the value
   * @param expected Fisher's information of complete data, which is never indefinite
   * @param observed minus the Hessian
   */
  record Evaluation(
      double value, double error, double[] gradient, double[][] expected, double[][] observed) {
    static Evaluation none(int size) {
      double[][] zeros = new double[size][size];
      return new Evaluation(Double.NEGATIVE_INFINITY, 0, new double[size], zeros, zeros);
    }

    /** This, unless some number in it is not finite. */
    Evaluation orNone() {
      double sum = value + Vectors.largest(gradient);
      for (int k = 0; k < observed.length; k++) {
        sum += Vectors.largest(observed[k]) + Vectors.largest(expected[k]);
      }
      return Double.isFinite(sum) ? this : none(gradient.length);
    }
  }

  /**
   * Evaluates it with its gradient.
   *
   * @param basis the directions along which both informations are wanted, or none
   */
  Evaluation at(double[] coordinates, double[][] basis);

  /** Hears the squared Newton decrement at each iterate. */
  default void progress(double decrement) {}
}
