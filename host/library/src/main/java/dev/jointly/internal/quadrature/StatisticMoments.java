package dev.jointly.internal.quadrature;

/**
 * The moments of some statistics, from the same nodes as the normalising constant.
 *
 * @param covariance the covariance matrix of the first few, as many as were asked for
 * @param meanErrors an estimate of the absolute error of each mean
 * @param covarianceError the same for a covariance, as a share of its two standard deviations
 */
public record StatisticMoments(
    Integral.Normaliser normaliser,
    double[] means,
    double[][] covariance,
    double[] meanErrors,
    double covarianceError) {
  /** −log p(y⁰). If the statistics T are the score, its gradient is E[T] − T(y⁰). */
  public double logZ() {
    return normaliser.logZ();
  }
}
