package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import java.util.Arrays;
import java.util.List;

/** A closed interval of t on each axis. */
record Box(double[] from, double[] to) {
  /** An interval is not bisected once it is this many ulps wide. */
  private static final double MIN_ULPS = 16;

  private static final double MIN_WIDTH = 1e-200;
  private static final double MIN_ENDPOINT_DISTANCE = 0x1p-44;

  double width(int axis) {
    return to[axis] - from[axis];
  }

  /** Its length along an axis, or the number of whole numbers there. */
  double measure(int axis, List<Axis> axes) {
    return width(axis) + (axes.get(axis).isCount() ? 1 : 0);
  }

  double logVolume(List<Axis> axes) {
    double sum = 0;
    for (int a = 0; a < from.length; a++) {
      sum += Math.log(measure(a, axes));
    }
    return sum;
  }

  boolean canBisect(int axis, List<Axis> axes) {
    double ulp = Math.ulp(Math.max(-from[axis], to[axis]));
    return (axes.get(axis).isCount() && ulp <= 1)
        ? width(axis) > 0
        : width(axis) > Math.max(MIN_ULPS * ulp, MIN_WIDTH);
  }

  double[] middle(List<Axis> axes) {
    double[] middle = new double[axes.size()];
    Arrays.setAll(middle, a -> axes.get(a).transform().nearest(from[a] + width(a) / 2));
    return middle;
  }

  Box with(int axis, double newFrom, double newTo) {
    Box moved = new Box(from.clone(), to.clone());
    moved.from[axis] = newFrom;
    moved.to[axis] = newTo;
    return moved;
  }

  /** Its two parts, split at a t, or at the default point if that is NaN. */
  List<Box> bisect(int axis, List<Axis> axes, double cut) {
    double step = axes.get(axis).isCount() ? 1 : 0;
    double t =
        Double.isNaN(cut)
            ? Resolution.splitPoint(axes.get(axis), from[axis], to[axis] + step)
            : step == 0 ? cut : Math.ceil(cut);
    return List.of(with(axis, from[axis], t - step), with(axis, t, to[axis]));
  }

  /**
   * The initial search box. It reaches 2⁶⁴ times as far as a known mode, and at least to 2⁶⁴, and
   * as near to a finite end as doubles can resolve.
   */
  static Box searchBox(List<Axis> axes, double[] mode) {
    Box box = new Box(new double[axes.size()], new double[axes.size()]);
    for (int a = 0; a < axes.size(); a++) {
      Axis axis = axes.get(a);
      double size = Math.max(1, Math.abs(mode[a]));
      double extent =
          axis.transform().removesEndpoints()
              ? Math.scalb(2.0, Math.getExponent(size + 45))
              : Math.scalb(1.0, Math.getExponent(size) + 64);
      box.from[a] = end(axis.transform(), -1, extent, size);
      box.to[a] = end(axis.transform(), 1, extent, size);
    }
    return box;
  }

  /** Near a finite end other than 0, formulas lose their digits long before t runs out. */
  private static double end(VariableTransform transform, int side, double extent, double mode) {
    double end = side < 0 ? transform.range().start() : transform.range().high();
    if (!transform.removesEndpoints()) {
      return Double.isFinite(end) ? end : side * extent;
    }
    double resolved = side * transform.inverse(end - side * Math.abs(end) * MIN_ENDPOINT_DISTANCE);
    return side * (resolved < extent ? Math.ceil(Math.max(resolved, mode + 4)) : extent);
  }
}
