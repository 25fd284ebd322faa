package dev.jointly.internal.fit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;

/**
 * A log-likelihood in linear coordinates about an origin, in which Fisher's information there is
 * the identity. A unit step is then a standard error, whatever the units of the data, and the
 * gradient is the step of Fisher scoring.
 *
 * @param atOrigin the likelihood at the origin, with both informations
 * @param axes row k is the step that coordinate k stands for
 */
record Whitening(
    ScoredLikelihood likelihood,
    double[] origin,
    ScoredLikelihood.Evaluation atOrigin,
    double[][] axes,
    boolean isFullRank)
    implements Objective {
  private static final int MAX_ROUNDS = 25;

  /** The squared Newton decrement at which one round of an approach ends. */
  private static final double AIM = 1e-3;

  /** A score that keeps less than this share of its variance adds nothing to the earlier ones. */
  private static final double COLLINEAR = 1e-12;

  /** The coordinates at a point, if the likelihood has a value there. */
  static Optional<Whitening> at(ScoredLikelihood likelihood, double[] origin) {
    ScoredLikelihood.Evaluation here = likelihood.at(origin, true);
    if (!Double.isFinite(here.value())) {
      return Optional.empty();
    }
    int size = origin.length;
    double[][] metric = new double[size][];
    Arrays.setAll(metric, k -> here.expected()[k].clone());
    CholeskyFactor factor = CholeskyFactor.of(metric);
    boolean fullRank = true;
    for (int k = 0; k < size; k++) {
      double pivot = factor.lower(k, k);
      if (!(pivot > 0 && pivot * pivot > COLLINEAR * metric[k][k])) {
        // Such an axis stays as it is, with a scale of its own, and the maximiser examines it.
        double own = Math.max(metric[k][k], Math.abs(here.observed()[k][k]));
        for (int l = 0; l < size; l++) {
          metric[Math.max(k, l)][Math.min(k, l)] = 0;
        }
        metric[k][k] = own > Double.MIN_NORMAL ? own : 1 / Math.max(1, origin[k] * origin[k]);
        factor = CholeskyFactor.of(metric);
        fullRank = false;
      }
    }
    double[][] axes = new double[size][];
    for (int k = 0; k < size; k++) {
      double[] axis = factor.solveUpper(Vectors.unit(size, k));
      // Where a parameter turns back, as p² does at 0, only the observed information measures it.
      double curvature = Math.abs(Vectors.dot(axis, times(here.observed(), axis)));
      axes[k] = Vectors.scaled(axis, 1 / Math.sqrt(Math.max(1, curvature)));
    }
    return Optional.of(new Whitening(likelihood, origin, here, axes, fullRank));
  }

  /** Σ weights[k]·rows[k]. */
  private static double[] times(double[][] rows, double[] weights) {
    double[] sum = new double[weights.length];
    for (int k = 0; k < weights.length; k++) {
      if (weights[k] != 0) {
        Vectors.add(sum, weights[k], rows[k]);
      }
    }
    return sum;
  }

  /** The likelihood's own coordinates of a point. */
  double[] point(double[] whitened) {
    return Vectors.add(times(axes, whitened), 1, origin);
  }

  /** The log-likelihood at the origin. */
  double value() {
    return atOrigin.value();
  }

  private ScoredLikelihood.Evaluation evaluate(double[] whitened, boolean information) {
    return Vectors.largest(whitened) == 0 ? atOrigin : likelihood.at(point(whitened), information);
  }

  @Override
  public Slope at(double[] whitened) {
    ScoredLikelihood.Evaluation found = evaluate(whitened, false);
    return new Slope(found.value(), Vectors.times(axes, found.gradient()));
  }

  @Override
  public Optional<double[][]> information(double[] whitened) {
    ScoredLikelihood.Evaluation found = evaluate(whitened, true);
    if (!Double.isFinite(found.value())) {
      throw new NoAnswerException(
          "the likelihood is highest at the edge of the parameters that have a joint, so the fit"
              + " has not converged");
    }
    double[][] information = new double[axes.length][axes.length];
    for (int k = 0; k < axes.length; k++) {
      double[] image = times(found.observed(), axes[k]);
      for (int l = 0; l <= k; l++) {
        information[k][l] = Vectors.dot(axes[l], image);
        information[l][k] = information[k][l];
      }
    }
    return Optional.of(information);
  }

  @Override
  public void progress(double decrement) {
    likelihood.progress(decrement);
  }

  Maximiser maximiser(Function<double[], ? extends RuntimeException> failure) {
    return new Maximiser(this, Penalty.none(axes.length), failure);
  }

  /** The coordinates at a point within about a standard error of a maximum, if one is reached. */
  Whitening approach() {
    Whitening current = this;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      double[] moved =
          current
              .maximiser(_ -> new IllegalStateException("an approach judges no estimate"))
              .approach(new double[axes.length], Preconditioner.IDENTITY, AIM);
      Whitening next =
          Vectors.largest(moved) == 0
              ? current
              : at(likelihood, current.point(moved)).orElse(current);
      double gain = next.value() - current.value();
      current = gain > 0 ? next : current;
      if (gain < 0.5) {
        break;
      }
    }
    return current;
  }
}
