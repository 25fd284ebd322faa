package dev.jointly.internal.fit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.DensePreconditioner;
import dev.jointly.internal.numerics.Ellipsoid;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A log-likelihood in linear coordinates about an origin, in which Fisher's information there is
 * the identity. A unit step is then a standard error, whatever the units of the data, and the
 * gradient is the step of Fisher scoring.
 *
 * @param atOrigin the likelihood at the origin
 * @param axes row k is the step that coordinate k stands for
 */
record Whitening(
    ScoredLikelihood likelihood,
    double[] origin,
    ScoredLikelihood.Evaluation atOrigin,
    double[][] axes,
    Conditioning conditioning)
    implements Objective {
  /** That of the information in the likelihood's own coordinates, with its diagonal scaled to 1. */
  enum Conditioning {
    GOOD,
    /** It keeps its digits only if it is formed along the axes. */
    ILL,
    SINGULAR
  }

  private static final int MAX_ROUNDS = 25;
  private static final double[][] NO_INFORMATION = {};

  /** The squared Newton decrement at which one round of an approach ends. */
  private static final double AIM = 1e-3;

  /**
   * Shares of a score's variance that the earlier scores leave unexplained. Below the first, the
   * information is ill-conditioned; below the second, one pass cannot tell the share from 0; and
   * below the third, two cannot.
   */
  private static final double ILL_CONDITIONED = 1e-8;

  private static final double COLLINEAR = 1e-12;
  private static final double COLLINEAR_TWICE = 1e-24;

  /** The coordinates at a point, if the likelihood has a value there. */
  static Optional<Whitening> at(ScoredLikelihood likelihood, double[] origin) {
    int size = origin.length;
    ScoredLikelihood.Evaluation here = likelihood.at(origin, identity(size));
    if (!Double.isFinite(here.value())) {
      return Optional.empty();
    }
    double[][] metric = Stream.of(here.expected()).map(double[]::clone).toArray(double[][]::new);
    CholeskyFactor factor = CholeskyFactor.of(metric);
    double least = 1;
    for (int k = 0; k < size; k++) {
      double pivot = factor.lower(k, k);
      double share = pivot > 0 ? pivot * pivot / metric[k][k] : 0;
      least = Math.min(least, share);
      if (share < COLLINEAR) {
        // Such an axis stays as it is, with a scale of its own, and the maximiser examines it.
        double own = Math.max(metric[k][k], Math.abs(here.observed()[k][k]));
        for (int l = 0; l < size; l++) {
          metric[Math.max(k, l)][Math.min(k, l)] = 0;
        }
        metric[k][k] = own > Double.MIN_NORMAL ? own : 1 / Math.max(1, origin[k] * origin[k]);
        factor = CholeskyFactor.of(metric);
      }
    }
    Whitening once =
        new Whitening(
            likelihood,
            origin,
            here,
            axes(factor, here.observed()),
            least < COLLINEAR ? Conditioning.SINGULAR : Conditioning.GOOD);
    return Optional.of(least < ILL_CONDITIONED ? once.refined().orElse(once) : once);
  }

  /**
   * Shifted Cholesky QR: the information is formed again along axes that nearly whiten it. An axis
   * that only this second pass resolves may be rounding, so the likelihood must bend along it.
   */
  private Optional<Whitening> refined() {
    int size = origin.length;
    double[][] first = atOrigin.expected();
    double[][] shifted = Stream.of(first).map(double[]::clone).toArray(double[][]::new);
    IntStream.range(0, size).forEach(k -> shifted[k][k] *= 1 + COLLINEAR);
    CholeskyFactor rough = CholeskyFactor.of(shifted);
    if (!rough.hasPositivePivots()) {
      return Optional.empty();
    }
    double[][] basis = axes(rough, new double[size][size]);
    ScoredLikelihood.Evaluation along = likelihood.at(origin, basis);
    CholeskyFactor factor = CholeskyFactor.of(along.expected());
    if (!factor.hasPositivePivots()) {
      return Optional.empty();
    }
    double[][] inner = axes(factor, along.observed());
    double[][] composed = new double[size][];
    for (int k = 0; k < size; k++) {
      composed[k] = times(basis, inner[k]);
      double share = Math.pow(rough.lower(k, k) * factor.lower(k, k), 2) / first[k][k];
      if (share < COLLINEAR_TWICE
          || (share < COLLINEAR && !bends(composed[k], curvature(along.observed(), inner[k])))) {
        return Optional.empty();
      }
    }
    return Optional.of(new Whitening(likelihood, origin, along, composed, Conditioning.ILL));
  }

  /** Whether the slope along an axis changes about as this curvature says. */
  private boolean bends(double[] axis, double curvature) {
    double step = 0.01;
    double[] there =
        likelihood.at(Vectors.add(origin.clone(), step, axis), NO_INFORMATION).gradient();
    double fall = Vectors.dot(axis, atOrigin.gradient()) - Vectors.dot(axis, there);
    return Math.abs(fall / (step * curvature) - 1) < 0.5;
  }

  /**
   * The columns of L′⁻¹. Where a parameter turns back, as p² does at 0, only the observed
   * information measures its axis, so none may have a curvature above 1.
   */
  private static double[][] axes(CholeskyFactor expected, double[][] observed) {
    double[][] axes = identity(observed.length);
    for (int k = 0; k < axes.length; k++) {
      double bend = Math.abs(curvature(observed, expected.solveUpper(axes[k])));
      axes[k] = Vectors.scaled(axes[k], 1 / Math.sqrt(Math.max(1, bend)));
    }
    return axes;
  }

  private static double curvature(double[][] information, double[] direction) {
    return Vectors.dot(direction, times(information, direction));
  }

  private static double[][] identity(int size) {
    double[][] identity = new double[size][];
    Arrays.setAll(identity, k -> Vectors.unit(size, k));
    return identity;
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

  @Override
  public ValueAndGradient at(double[] whitened) {
    ScoredLikelihood.Evaluation found =
        Vectors.largest(whitened) == 0 ? atOrigin : likelihood.at(point(whitened), NO_INFORMATION);
    return new ValueAndGradient(found.value(), Vectors.times(axes, found.gradient()));
  }

  @Override
  public Optional<double[][]> information(double[] whitened) {
    // The likelihood's own coordinates have sparse tangents, and so are quicker.
    boolean direct = conditioning == Conditioning.ILL;
    ScoredLikelihood.Evaluation found =
        likelihood.at(point(whitened), direct ? axes : identity(axes.length));
    if (!Double.isFinite(found.value())) {
      throw new NoAnswerException(
          "the likelihood is highest at the edge of the parameters that have a joint, so the fit"
              + " has not converged");
    }
    if (direct) {
      return Optional.of(found.observed());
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
  public double error() {
    return atOrigin.error();
  }

  @Override
  public void progress(double decrement) {
    likelihood.progress(decrement);
  }

  Maximiser maximiser(Function<double[], ? extends RuntimeException> failure) {
    return new Maximiser(this, Penalty.none(axes.length), failure);
  }

  /**
   * The maximum of a likelihood with corners, where neither gradient nor Hessian can confirm it.
   */
  Maximiser.Maximum maximumAtCorner(Function<double[], ? extends RuntimeException> failure) {
    curvatureAt(new double[axes.length], failure);
    double[] top = Ellipsoid.maximise(this, axes.length);
    DensePreconditioner curvature = curvatureAt(top, failure);
    return new Maximiser.Maximum(
        top, at(top).value(), Optional.of(curvature), curvature.factor().inverseDiagonal());
  }

  private DensePreconditioner curvatureAt(
      double[] whitened, Function<double[], ? extends RuntimeException> failure) {
    DensePreconditioner curvature = DensePreconditioner.of(information(whitened).orElseThrow());
    if (!curvature.factor().isPositiveDefinite()) {
      throw failure.apply(curvature.factor().failingDirection());
    }
    return curvature;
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
