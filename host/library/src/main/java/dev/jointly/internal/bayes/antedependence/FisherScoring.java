package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.LineSearch;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;

/**
 * Maximises the log posterior. Fisher scoring for one regression at a time ascends from any start,
 * and Newton steps in all three, where the observed information is positive definite, converge
 * quadratically.
 */
record FisherScoring(AntedependenceState state) implements Objective {
  private static final int MAX_SWEEPS = 300;
  private static final int SWEEPS_BEFORE_NEWTON = 2;

  /** The most that a step may change the coefficients of a logarithm. */
  private static final double MAX_LOG_STEP = 3;

  /** A squared Newton decrement: the last step, which is taken, is 1e-4 standard errors. */
  private static final double TOLERANCE = 1e-8;

  /**
   * Below this squared decrement the full Newton step is taken. Rounding could hide its gain, and
   * on a curved ridge the next sweep more than makes up for its loss.
   */
  private static final double UNDAMPED = 1e-4;

  /** Innovations this far below the residuals, on the scale of log variances, are rounding. */
  private static final double DEGENERATE_LOG_RATIO = 50;

  /** The mode that the state leads to, which may be a known one; empty if it leads to none. */
  Optional<Mode> maximise(List<Mode> known) {
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      state.likelihood.checkCancelled().run();
      if (!(step(PHI) && step(VARIANCE) && step(MEAN)) || isDegenerate()) {
        break;
      }
      double[] theta = state.theta();
      Optional<Mode> mode = known.stream().filter(other -> other.isNear(theta)).findFirst();
      if (mode.isEmpty() && sweep >= SWEEPS_BEFORE_NEWTON) {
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
    double[] step = cholesky.solve(score);
    double[] from = state.values(part).clone();
    double decrement = cholesky.inverseQuadraticForm(score);
    if (part == PHI || (part == MEAN && !state.likelihood.logLink())) {
      // The log posterior is quadratic in these coefficients, so the full step is exact.
      state.set(part, Vectors.add(from, 1, step));
    } else if (decrement > TOLERANCE) {
      DoubleFunction<Double> gain =
          length -> {
            state.set(part, Vectors.add(from.clone(), length, step));
            return state.logPosterior() - logPosterior;
          };
      double first = Math.min(1, MAX_LOG_STEP / Vectors.largest(step));
      if (LineSearch.backtrack(first, decrement, 0, gain, Double::doubleValue).isEmpty()) {
        state.set(part, from);
      }
    }
    return true;
  }

  /** Takes one Newton step, and returns the mode if that was the last. */
  private Optional<Mode> newton(double[] theta) {
    Maximiser.Iterate end = Maximiser.newton(this, theta, UNDAMPED, 1);
    boolean last = end.converged() && Vectors.dot(end.step(), at(theta).gradient()) < TOLERANCE;
    double[] reached = end.converged() ? end.next() : end.theta();
    moveTo(reached);
    return (last ? information(reached) : Optional.<double[][]>empty())
        .map(CholeskyFactor::of)
        .filter(CholeskyFactor::hasPositivePivots)
        .map(cholesky -> new Mode(reached, state.logPosterior(), cholesky));
  }

  @Override
  public ValueAndGradient at(double[] theta) {
    moveTo(theta);
    double[] gradient = state.gradient();
    return new ValueAndGradient(state.logPosterior(), gradient);
  }

  @Override
  public Optional<double[][]> information(double[] theta) {
    moveTo(theta);
    return Optional.of(ObservedInformation.of(state));
  }

  /** Setting the state makes every block stale, even if no value changes. */
  private void moveTo(double[] theta) {
    if (!Arrays.equals(theta, state.theta())) {
      state.set(theta);
    }
  }

  private boolean isDegenerate() {
    if (!Double.isFinite(state.logPosterior())) {
      return true;
    }
    double maxWeight = Math.exp(DEGENERATE_LOG_RATIO - 2 * Math.log(state.likelihood.residualSd()));
    for (int b = 0; b < state.likelihood.blocks().length; b++) {
      for (double weight : state.weights(b)) {
        if (weight > maxWeight) {
          return true;
        }
      }
    }
    return false;
  }
}
