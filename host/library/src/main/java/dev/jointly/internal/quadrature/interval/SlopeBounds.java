package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import java.util.ArrayList;
import java.util.List;

/**
 * Bounds on the partial derivatives of a log density, along one axis at a time, while the others
 * range over a box. They give the monotonicity test, and the least rate at which any conditional
 * decays outside the box of the modes. Not thread-safe.
 */
public final class SlopeBounds {
  /** The log density as written, and then in any other forms, whose bounds may be tighter. */
  final List<IntervalDensity> forms = new ArrayList<>();

  private final List<Axis> axes;
  private final Box searchBox;
  private final Box modes;
  private final double[] widths;
  private Box others;
  private long work;

  /**
   * With no form yet.
   *
   * @param modes the box of the modes, which the caller narrows in place
   * @param widths the width of each conditional at the highest mode
   */
  SlopeBounds(List<Axis> axes, Box searchBox, Box modes, double[] widths) {
    this.axes = axes;
    this.searchBox = searchBox;
    this.modes = modes;
    this.widths = widths;
    others = modes;
  }

  /** How many intervals have been tested. */
  long work() {
    return work;
  }

  /** Lets the other axes range over a box. */
  void setOthers(Box box) {
    others = box;
    forms.forEach(form -> form.set(box.from(), box.to()));
  }

  /** Returns an axis to its side of that box. */
  void restore(int axis) {
    forms.forEach(form -> form.set(axis, others.from()[axis], others.to()[axis]));
  }

  /** The monotonicity test: whether no mode lies in an interval. The axis is left on it. */
  boolean excludes(int axis, double first, double last) {
    work += forms.size();
    Axis own = axes.get(axis);
    boolean atFirst = first == own.transform().lower();
    boolean atLast = last == own.transform().upper();
    for (IntervalDensity form : forms) {
      if (own.isCount()) {
        form.set(axis, atFirst ? first : first - 1, last);
        if (!atFirst && form.derivative(axis).high < 0) {
          return true;
        }
      }
      form.set(axis, first, own.isCount() && !atLast ? last + 1 : last);
      Derivative slope = form.derivative(axis);
      boolean decreasing = !own.isCount() && !atFirst && slope.high < 0;
      if ((!atLast && slope.low > 0) || decreasing || form.overflows(axis)) {
        return true;
      }
    }
    return false;
  }

  /** How much the slope along an axis can differ at one t, as the others range over the box. */
  public double slopeRange(int axis, double t) {
    double range = Double.POSITIVE_INFINITY;
    for (IntervalDensity form : forms) {
      form.set(axis, t, t);
      Derivative slope = form.derivative(axis);
      range = slope.high - slope.low < range ? slope.high - slope.low : range;
    }
    restore(axis);
    return range;
  }

  /**
   * The t by which the log mass of an axis's conditional has dropped by a cutoff, wherever the
   * others are in the box.
   */
  public double tailPoint(int axis, int side, double logCutoff) {
    double end = side > 0 ? searchBox.to()[axis] : searchBox.from()[axis];
    double t = (side > 0 ? modes.to() : modes.from())[axis];
    double logDrop = 0;
    boolean count = axes.get(axis).isCount();
    double step = widths[axis] / 2;
    // Far from the known mode, the conditional may be much narrower.
    while (!count
        && step > 1e-9 * widths[axis]
        && side * (end - t) > 2 * step
        && logDrop(axis, t + side * step, t + 2 * side * step) > 1) {
      step /= 4;
    }
    for (step = Math.max(step, count ? 1 : 0); t != end && logDrop < logCutoff; step *= 1.5) {
      double next = side > 0 ? Math.min(end, t + step) : Math.max(end, t - step);
      next = axes.get(axis).transform().nearest(next);
      // Each step holds half as much again as the last, at the same density.
      logDrop = Math.max(0, logDrop + logDrop(axis, t, next) - Math.log(1.5));
      t = next;
    }
    restore(axis);
    return t;
  }

  /**
   * Whether every conditional has fallen through its bulk by the last of some nodes, which run
   * outwards from the box.
   */
  public boolean decaysWithin(int axis, int side, double[] nodes) {
    double t = (side > 0 ? modes.to() : modes.from())[axis];
    double logDrop = 0;
    // What each axis misses of a state adds up over the axes.
    double needed = Math.max(1, Math.log(axes.size() / 4.0));
    for (int i = 0; i < nodes.length && logDrop < needed; i++) {
      double next = nodes[side > 0 ? i : nodes.length - 1 - i];
      if (side * (next - t) > 0) {
        logDrop += logDrop(axis, t, t / 2 + next / 2) + logDrop(axis, t / 2 + next / 2, next);
        t = next;
      }
    }
    restore(axis);
    return logDrop >= needed;
  }

  /** A lower bound on how far a conditional falls from one t to the next, away from every mode. */
  private double logDrop(int axis, double t, double next) {
    double rate = 0;
    for (IntervalDensity form : forms) {
      form.set(axis, Math.min(t, next), Math.max(t, next));
      Derivative slope = form.derivative(axis);
      rate = Math.max(rate, next > t ? -slope.high : slope.low);
    }
    work += forms.size();
    return IntervalNode.times(rate, Math.abs(next - t));
  }
}
