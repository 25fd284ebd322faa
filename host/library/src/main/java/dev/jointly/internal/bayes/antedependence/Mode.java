package dev.jointly.internal.bayes.antedependence;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;

/**
 * A local maximum of the height.
 *
 * @param root the factor of the observed information there
 */
record Mode(double[] theta, double height, CholeskyFactor root) {
  /** Laplace's estimate of the log of the mass around it, up to a constant. */
  double logMass() {
    return height - root.logDeterminant() / 2;
  }

  /** Replaces a point by its place in standard errors from here. */
  void whiten(double[] point) {
    root.multiplyUpper(Vectors.add(point, -1, theta));
  }

  /** Replaces such a place by its point. */
  void colour(double[] place) {
    root.solveUpper(place);
    Vectors.add(place, 1, theta);
  }

  /** Whether a point is within half a standard error. */
  boolean holds(double[] point) {
    double[] white = point.clone();
    whiten(white);
    return Vectors.dot(white, white) < 0.25;
  }
}
