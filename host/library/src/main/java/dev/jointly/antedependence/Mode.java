package dev.jointly.antedependence;

import dev.jointly.fit.Vectors;

/**
 * A local maximum of the height.
 *
 * @param root the factor of the observed information there
 */
record Mode(double[] theta, double height, Root root) {
  /** Laplace's estimate of the log of the mass around it, up to a constant. */
  double logMass() {
    return height - root.logDeterminant();
  }

  /** A point's place in standard errors from here. */
  double[] whiten(double[] point) {
    double[] white = Vectors.add(point.clone(), -1, theta);
    root.whiten(white);
    return white;
  }

  /** The point at such a place. */
  double[] colour(double[] white) {
    double[] point = white.clone();
    root.colour(point);
    return Vectors.add(point, 1, theta);
  }

  /** Whether a point is within half a standard error. */
  boolean holds(double[] point) {
    double[] white = whiten(point);
    return Vectors.dot(white, white) < 0.25;
  }
}
