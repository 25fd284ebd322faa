package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import java.util.random.RandomGenerator;

/**
 * The Gibbs or Metropolis–Hastings update of one regression, given the other two. With a score s
 * and an information Q at θ, it draws from the normal distribution of mean θ + Q⁻¹s and precision
 * Q. Where that is the full conditional this is a Gibbs step, and elsewhere it is Gamerman's
 * weighted least-squares proposal.
 */
final class BlockUpdate {
  private final AntedependenceState state;
  private final int part;
  private final RandomGenerator random;
  private final double[] score;
  private final double[] information;
  private final double[] from;
  private final double[] increment;
  private final double[] to;
  private final CholeskyFactor cholesky;
  private boolean factored;

  BlockUpdate(AntedependenceState state, int part, RandomGenerator random) {
    this.state = state;
    this.part = part;
    this.random = random;
    int n = state.size(part);
    score = new double[n];
    information = new double[n * n];
    from = new double[n];
    increment = new double[n];
    to = new double[n];
    cholesky = new CholeskyFactor(n);
  }

  boolean isGibbs() {
    return part != VARIANCE && !(part == MEAN && state.likelihood.logLink());
  }

  /**
   * Takes a step, and says whether it was accepted.
   *
   * @param stepSize 1 for the whole step. A step size h has the mean θ + hQ⁻¹s and the covariance
   *     h(2 − h)Q⁻¹, which also leaves a normal conditional as it is.
   */
  boolean step(double stepSize) {
    double current = prepareProposal();
    if (Double.isNaN(current)) {
      throw new NoAnswerException(
          "a chain has reached values at which the data say nothing about %s; lower the degrees, or use firmer priors"
              .formatted(Panel.TITLES.get(part)));
    }
    double variance = stepSize * (2 - stepSize);
    double sd = Math.sqrt(variance);
    double forward = 0;
    for (int k = 0; k < increment.length; k++) {
      double noise = random.nextGaussian();
      increment[k] = stepSize * score[k] + sd * noise;
      forward += noise * noise;
    }
    cholesky.solveUpper(increment);
    for (int k = 0; k < increment.length; k++) {
      from[k] = state.values(part)[k];
      to[k] = from[k] + increment[k];
    }
    state.set(part, to);
    if (isGibbs()) {
      return true;
    }
    double proposed = prepareProposal();
    cholesky.multiplyUpper(increment);
    Vectors.add(increment, stepSize, score);
    double backward = Vectors.dot(increment, increment) / variance;
    if (proposed - current + (forward - backward) / 2 > -random.nextExponential()) {
      return true;
    }
    state.set(part, from);
    return false;
  }

  /**
   * Factors Q = LL′ and sets the score to L⁻¹s. Returns the log posterior, with log |L| where that
   * enters the acceptance ratio, or NaN if there is no factor.
   */
  private double prepareProposal() {
    double logPosterior = state.scoreAndInformation(part, score, information);
    // The information about γ is the same everywhere.
    factored = (factored && part == VARIANCE) || cholesky.refactor(information);
    if (!factored) {
      return Double.NaN;
    }
    cholesky.solveLower(score);
    return part == MEAN && !isGibbs() ? logPosterior + cholesky.logDeterminant() / 2 : logPosterior;
  }
}
