package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.quadrature.univariate.Nodes;

/**
 * The estimate of a functional from one set of nodes.
 *
 * @param logZ the log of the sum, without the integrand's constant
 * @param rounding its rounding error
 * @param marginals the probability of each node of each active variable, if they were asked for
 * @param values the functional's further values
 * @param scales what an error in each of them is measured against
 */
record QuadratureEstimate(
    Nodes[] nodes,
    double logZ,
    double rounding,
    String backend,
    double[][] marginals,
    double[] values,
    double[] scales) {
  /**
   * Further numbers are held to this many times the accuracy of log Z, relative to their scales.
   */
  static final double TOLERANCE_FACTOR = 10;

  /** A large log Z is allowed its rounding, but that does not excuse the shape of the density. */
  static void requirePrecision(double rounding, double accuracy, String answer) {
    if (rounding > TOLERANCE_FACTOR * Math.max(accuracy, 1e-12)) {
      throw new NoAnswerException(
          Message.of(
              "rounding leaves an error of about %s in %s, since the model's terms are large and"
                  + " cancel; %s can allow it",
              Amounts.count(1.1 * rounding), answer, Remedy.LOOSEN_ACCURACY));
    }
  }

  QuadratureEstimate with(double[] newValues, double[] newScales) {
    return new QuadratureEstimate(nodes, logZ, rounding, backend, marginals, newValues, newScales);
  }

  /**
   * The part of an accuracy left for discretisation error; where rounding takes it all, a few times
   * that.
   */
  double tolerance(double accuracy) {
    return rounding < 0.9 * accuracy ? 0.99 * accuracy - rounding : 8 * rounding;
  }

  /** How far two estimates differ, in the units of an error in log Z. */
  double distance(QuadratureEstimate other) {
    double distance = Math.abs(logZ - other.logZ);
    for (int i = 0; i < values.length; i++) {
      double gap = Math.abs(values[i] - other.values[i]);
      distance =
          Math.max(
              distance,
              gap == 0 ? 0 : gap / (TOLERANCE_FACTOR * Math.max(scales[i], other.scales[i])));
    }
    return Double.isNaN(distance) ? Double.POSITIVE_INFINITY : distance;
  }
}
