package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.LineSearch;
import dev.jointly.internal.numerics.Vectors;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleFunction;

/**
 * Moves a state uphill. Scoring steps for one regression at a time are safe from anywhere, and
 * Newton's steps for all three finish the climb.
 */
record FisherScoring(AntedependenceState state) {
  private static final int ROUNDS = 300;
  private static final int ROUNDS_BEFORE_NEWTON = 2;

  /** The most that a step may change the coefficients of a logarithm. */
  private static final double REACH = 3;

  /** A squared Newton decrement: the last step, which is taken, is 1e-4 standard errors. */
  private static final double ACCEPTED = 1e-8;

  /** A step that promises less than this is taken on trust, since rounding could hide its gain. */
  private static final double TRUSTED = 1e-4;

  /** Innovations this far below the residuals, on the scale of log variances, are rounding. */
  private static final double COLLAPSE = 50;

  /** The mode that the state leads to, which may be a known one; empty if it leads to none. */
  Optional<Mode> maximise(List<Mode> known) {
    for (int round = 0; round < ROUNDS; round++) {
      state.likelihood.pulse().run();
      if (!(step(PHI) && step(VARIANCE) && step(MEAN)) || hasCollapsed()) {
        break;
      }
      double[] theta = state.theta();
      Optional<Mode> mode = known.stream().filter(other -> other.isNear(theta)).findFirst();
      if (mode.isEmpty() && round >= ROUNDS_BEFORE_NEWTON) {
        mode = newton(theta);
      }
      if (mode.isPresent()) {
        return mode;
      }
    }
    return Optional.empty();
  }

  /** Takes a scoring step, and says whether the data determined one. */
  boolean step(int part) {
    int n = state.size(part);
    double[] score = new double[n];
    double[] information = new double[n * n];
    double logPosterior = state.scoreAndInformation(part, score, information);
    CholeskyFactor cholesky = new CholeskyFactor(n);
    if (!Double.isFinite(logPosterior) || !cholesky.refactor(information)) {
      return false;
    }
    double decrement = cholesky.inverseQuadraticForm(score);
    score = cholesky.solve(score);
    boolean logarithm = part == VARIANCE || (part == MEAN && state.likelihood.logLink());
    double length = logarithm ? Math.min(1, REACH / Vectors.largest(score)) : 1;
    double[] from = state.values(part).clone();
    if (logarithm && decrement > ACCEPTED) {
      search(from, score, length, decrement, to -> state.set(part, to));
    } else if (!logarithm) {
      state.set(part, Vectors.add(from, 1, score));
    }
    return true;
  }

  private Optional<Mode> newton(double[] theta) {
    ObservedInformation curvature = ObservedInformation.of(state);
    CholeskyFactor cholesky = new CholeskyFactor(theta.length);
    if (!cholesky.refactor(curvature.matrix())) {
      return Optional.empty();
    }
    double[] step = cholesky.solve(curvature.gradient());
    double decrement = cholesky.inverseQuadraticForm(curvature.gradient());
    if (decrement > TRUSTED) {
      search(theta, step, 1, decrement, state::set);
      return Optional.empty();
    }
    state.set(Vectors.add(theta, 1, step));
    return decrement < ACCEPTED && cholesky.refactor(ObservedInformation.of(state).matrix())
        ? Optional.of(new Mode(theta, state.logPosterior(), cholesky))
        : Optional.empty();
  }

  /** Moves the state by a damped step, or leaves it where it was if none gains. */
  private void search(
      double[] from, double[] step, double first, double slope, Consumer<double[]> move) {
    double start = state.logPosterior();
    DoubleFunction<Double> gain =
        length -> {
          move.accept(Vectors.add(from.clone(), length, step));
          return state.logPosterior() - start;
        };
    if (LineSearch.backtrack(first, slope, 0, gain, Double::doubleValue).isEmpty()) {
      move.accept(from);
    }
  }

  private boolean hasCollapsed() {
    if (!Double.isFinite(state.logPosterior())) {
      return true;
    }
    double most = Math.exp(COLLAPSE - 2 * Math.log(state.likelihood.residualSd()));
    for (int b = 0; b < state.likelihood.blocks().length; b++) {
      for (double weight : state.weights(b)) {
        if (weight > most) {
          return true;
        }
      }
    }
    return false;
  }
}
