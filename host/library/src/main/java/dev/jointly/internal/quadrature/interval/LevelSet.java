package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.Arrays;
import java.util.List;

/**
 * Bounds the superlevel set where a log density comes within some cutoff of its value at a known
 * point.
 */
final class LevelSet {
  private final IntervalDensity univariate;
  private final IntervalDensity multivariate;
  private final double[] maxima;
  private final double[] mode;
  private final double baseThreshold;
  private double threshold;
  private double total;

  /** The bound is on {@code sum}, which is nowhere below {@code density}. */
  LevelSet(
      Polynomial sum,
      Polynomial density,
      List<Axis> axes,
      Algebra algebra,
      double[] mode,
      double logCutoff) {
    this.mode = mode;
    boolean same = sum.equals(density);
    univariate =
        new IntervalDensity(
            sum.only(t -> axesOf(t, algebra) == 1), algebra.variables(), axes, true);
    multivariate =
        new IntervalDensity(
            sum.only(t -> axesOf(t, algebra) > 1 || (!same && axesOf(t, algebra) == 0)),
            algebra.variables(),
            axes,
            false);
    IntervalDensity known =
        new IntervalDensity(
            density.only(t -> !same || axesOf(t, algebra) > 0), algebra.variables(), axes, true);
    known.set(mode, mode);
    baseThreshold = known.lower() - logCutoff;
    maxima = new double[axes.size()];
  }

  private static long axesOf(Term term, Algebra algebra) {
    return Arrays.stream(term.monomial().variables())
        .filter(v -> !algebra.variables().get(v).isFinite())
        .count();
  }

  /**
   * Takes the box, and the log of the volume ratio by which a lower mode could still have more
   * mass.
   */
  void bound(double[] from, double[] to, double logVolumeRatio) {
    threshold = baseThreshold - logVolumeRatio;
    multivariate.set(from, to);
    univariate.set(from, to);
    total = multivariate.upper();
    for (int a = 0; a < maxima.length; a++) {
      double[] best = {univariate(a, mode[a], mode[a])};
      maxima[a] =
          Math.max(maximum(a, from[a], mode[a], best, 0), maximum(a, mode[a], to[a], best, 0));
      total += maxima[a];
    }
  }

  /** An upper bound on an axis's own terms, by bisection. */
  private double maximum(int axis, double from, double to, double[] best, int cuts) {
    double upper = univariate(axis, from, to);
    double near = Math.max(1, Math.max(from, -to));
    double far = Math.max(to, -from);
    double middle =
        from < 0 && to > 0
            ? 0
            : far > 4 * near ? Math.copySign(Math.sqrt(near * far), from + to) : from / 2 + to / 2;
    if (upper <= best[0] + 0.25 + 1e-9 * Math.abs(upper) || cuts > 24) {
      return upper;
    }
    best[0] = Math.max(best[0], univariate(axis, middle, middle));
    return Math.max(
        maximum(axis, from, middle, best, cuts + 1), maximum(axis, middle, to, best, cuts + 1));
  }

  /** The lesser of the natural extension and the mean-value form. */
  private double univariate(int axis, double from, double to) {
    univariate.set(axis, from, to);
    if (univariate.overflows(axis)) {
      return Double.NEGATIVE_INFINITY;
    }
    double natural = univariate.upperOf(axis);
    Derivative slope = univariate.derivative(axis);
    double t = slope.low >= 0 ? to : slope.high <= 0 ? from : from / 2 + to / 2;
    double excess =
        Math.max(IntervalNode.times(slope.high, to - t), IntervalNode.times(slope.low, from - t));
    univariate.set(axis, t, t);
    return univariate.upperOf(axis) + excess < natural
        ? univariate.upperOf(axis) + excess
        : natural;
  }

  void set(int axis, double from, double to) {
    multivariate.set(axis, from, to);
  }

  /** {@code total} may date from a larger box, and is then only too high. */
  boolean excludes(int axis, double first, double last, double from, double to) {
    if (!(total < 1e12 + threshold)) {
      return false;
    }
    multivariate.set(axis, from, to);
    double before = multivariate.upperOf(axis) + maxima[axis];
    multivariate.set(axis, first, last);
    return total - before + multivariate.upperOf(axis) + univariate(axis, first, last) < threshold;
  }
}
