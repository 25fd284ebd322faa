package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.Arrays;
import java.util.List;

/** Bounds where a density can come within some depth of a known point. */
final class LevelSet {
  private final IntervalDensity own;
  private final IntervalDensity shared;
  private final double[] tops;
  private final double[] mode;
  private final double knownFloor;
  private double floor;
  private double total;

  /** The bound is on {@code sum}, which is nowhere below {@code density}. */
  LevelSet(
      Polynomial sum,
      Polynomial density,
      List<Axis> axes,
      Algebra algebra,
      double[] mode,
      double depth) {
    this.mode = mode;
    boolean same = sum.equals(density);
    own =
        new IntervalDensity(
            sum.only(t -> axesOf(t, algebra) == 1), algebra.variables(), axes, true);
    shared =
        new IntervalDensity(
            sum.only(t -> axesOf(t, algebra) > 1 || (!same && axesOf(t, algebra) == 0)),
            algebra.variables(),
            axes,
            false);
    IntervalDensity known =
        new IntervalDensity(
            density.only(t -> !same || axesOf(t, algebra) > 0), algebra.variables(), axes, true);
    known.set(mode, mode);
    knownFloor = known.lower() - depth;
    tops = new double[axes.size()];
  }

  private static long axesOf(Term term, Algebra algebra) {
    return Arrays.stream(term.monomial().variables())
        .filter(v -> !algebra.variables().get(v).isFinite())
        .count();
  }

  /**
   * Takes the box, and the log of the volume by which another mode could make up for its height.
   */
  void bound(double[] from, double[] to, double logRoom) {
    floor = knownFloor - logRoom;
    shared.set(from, to);
    own.set(from, to);
    total = shared.upper();
    for (int a = 0; a < tops.length; a++) {
      double[] best = {own(a, mode[a], mode[a])};
      tops[a] = Math.max(top(a, from[a], mode[a], best, 0), top(a, mode[a], to[a], best, 0));
      total += tops[a];
    }
  }

  /** An upper bound on an axis's own terms, by bisection. */
  private double top(int axis, double from, double to, double[] best, int cuts) {
    double upper = own(axis, from, to);
    double near = Math.max(1, Math.max(from, -to));
    double far = Math.max(to, -from);
    double middle =
        from < 0 && to > 0
            ? 0
            : far > 4 * near ? Math.copySign(Math.sqrt(near * far), from + to) : from / 2 + to / 2;
    if (upper <= best[0] + 0.25 + 1e-9 * Math.abs(upper) || cuts > 24) {
      return upper;
    }
    best[0] = Math.max(best[0], own(axis, middle, middle));
    return Math.max(top(axis, from, middle, best, cuts + 1), top(axis, middle, to, best, cuts + 1));
  }

  /** The lesser of the natural extension and the mean-value form. */
  private double own(int axis, double from, double to) {
    own.set(axis, from, to);
    if (own.overflows(axis)) {
      return Double.NEGATIVE_INFINITY;
    }
    double natural = own.upperOf(axis);
    Derivative slope = own.along(axis);
    double t = slope.low >= 0 ? to : slope.high <= 0 ? from : from / 2 + to / 2;
    double excess =
        Math.max(IntervalNode.times(slope.high, to - t), IntervalNode.times(slope.low, from - t));
    own.set(axis, t, t);
    return own.upperOf(axis) + excess < natural ? own.upperOf(axis) + excess : natural;
  }

  void set(int axis, double from, double to) {
    shared.set(axis, from, to);
  }

  /** {@code total} may date from a larger box, and is then only too high. */
  boolean excludes(int axis, double first, double last, double from, double to) {
    if (!(total < 1e12 + floor)) {
      return false;
    }
    shared.set(axis, from, to);
    double before = shared.upperOf(axis) + tops[axis];
    shared.set(axis, first, last);
    return total - before + shared.upperOf(axis) + own(axis, first, last) < floor;
  }
}
