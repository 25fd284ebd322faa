package dev.jointly.internal.bayes.antedependence;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;

/**
 * A local maximum of the log posterior, with its Laplace approximation.
 *
 * @param cholesky the Cholesky factor of the observed information there
 */
record Mode(double[] theta, double logPosterior, CholeskyFactor cholesky) {
  /** Laplace's estimate of the log of the mass around it, up to a constant. */
  double laplaceLogMass() {
    return logPosterior - cholesky.logDeterminant() / 2;
  }

  /** Replaces a point θ by z = L′(θ − mode), which is standard normal under the approximation. */
  void whiten(double[] point) {
    cholesky.multiplyUpper(Vectors.add(point, -1, theta));
  }

  /** Undoes {@link #whiten}. */
  void unwhiten(double[] z) {
    cholesky.solveUpper(z);
    Vectors.add(z, 1, theta);
  }

  /** Whether a point is within a Mahalanobis distance of ½. */
  boolean isNear(double[] point) {
    double[] z = point.clone();
    whiten(z);
    return Vectors.dot(z, z) < 0.25;
  }
}
