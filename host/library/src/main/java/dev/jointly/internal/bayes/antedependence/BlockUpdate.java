package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import java.util.random.RandomGenerator;

/**
 * The step for one regression, given the other two. With a score s and an information Q at θ, it
 * draws from the normal distribution of mean θ + Q⁻¹s and precision Q. Where that is the full
 * conditional this is a Gibbs step, and elsewhere it is Fisher scoring's proposal.
 */
final class BlockUpdate {
  private final AntedependenceState state;
  private final int part;
  private final RandomGenerator random;
  private final double[] score;
  private final double[] information;
  private final double[] from;
  private final double[] step;
  private final double[] to;
  private final CholeskyFactor root;
  private boolean factored;

  BlockUpdate(AntedependenceState state, int part, RandomGenerator random) {
    this.state = state;
    this.part = part;
    this.random = random;
    int n = state.size(part);
    score = new double[n];
    information = new double[n * n];
    from = new double[n];
    step = new double[n];
    to = new double[n];
    root = new CholeskyFactor(n);
  }

  boolean isGibbs() {
    return part != VARIANCE && !(part == MEAN && state.likelihood.logLink());
  }

  /**
   * Takes a step, and says whether it was accepted.
   *
   * @param share 1 for the whole step. A share h has the mean θ + hQ⁻¹s and the covariance h(2 −
   *     h)Q⁻¹, which also leaves a normal conditional as it is.
   */
  boolean take(double share) {
    double here = measure();
    if (Double.isNaN(here)) {
      throw new NoAnswerException(
          "a chain has reached values at which the data say nothing about %s; lower the degrees, or use firmer priors"
              .formatted(Panel.TITLES.get(part)));
    }
    double variance = share * (2 - share);
    double sd = Math.sqrt(variance);
    double forward = 0;
    for (int k = 0; k < step.length; k++) {
      double noise = random.nextGaussian();
      step[k] = share * score[k] + sd * noise;
      forward += noise * noise;
    }
    root.solveUpper(step);
    for (int k = 0; k < step.length; k++) {
      from[k] = state.values(part)[k];
      to[k] = from[k] + step[k];
    }
    state.set(part, to);
    if (isGibbs()) {
      return true;
    }
    double there = measure();
    root.multiplyUpper(step);
    Vectors.add(step, share, score);
    double backward = Vectors.dot(step, step) / variance;
    if (there - here + (forward - backward) / 2 > -random.nextExponential()) {
      return true;
    }
    state.set(part, from);
    return false;
  }

  /**
   * Factors Q = LL′ and sets the score to L⁻¹s. Returns the height, with log |L| where that enters
   * the acceptance ratio, or NaN if there is no factor.
   */
  private double measure() {
    double height = state.equations(part, score, information);
    // The information about γ is the same everywhere.
    factored = (factored && part == VARIANCE) || root.refactor(information);
    if (!factored) {
      return Double.NaN;
    }
    root.solveLower(score);
    return part == MEAN && !isGibbs() ? height + root.logDeterminant() / 2 : height;
  }
}
