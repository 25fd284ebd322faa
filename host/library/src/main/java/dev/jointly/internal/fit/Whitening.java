package dev.jointly.internal.fit;

import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;

/**
 * Coordinates in which a log-likelihood is about round, with unit standard errors. Regression
 * coefficients in the data's own units are too unequal and too correlated for differences.
 *
 * @param rowLogs each row's log-likelihood; some entry is not finite where there is no model
 */
record Whitening(UnaryOperator<double[]> rowLogs, double[] origin, double[][] axes) {
  private static final int MAX_ROUNDS = 25;
  private static final int MAX_SHRINKS = 5;
  private static final int MAX_GROWTHS = 8;
  private static final double AIM = 1e-3;
  private static final double STEP = 1e-3;

  /** A change in a row's log that rounding leaves few digits of. */
  private static final double LOST = 1e-8;

  /** An axis whose scores keep less of their length than this adds nothing to the earlier axes. */
  private static final double DEPENDENT = 1e-6;

  /** What the log-likelihood loses a tenth of a standard error from its maximum. */
  private static final double FALLEN = 0.005;

  static Whitening at(UnaryOperator<double[]> rowLogs, double[] origin) {
    double[][] axes = new double[origin.length][origin.length];
    for (int k = 0; k < axes.length; k++) {
      axes[k][k] = 0.01 * Math.max(Math.abs(origin[k]), 0.01);
    }
    return new Whitening(rowLogs, origin, axes).rounded();
  }

  double[] point(double[] coordinates) {
    double[] point = origin.clone();
    for (int k = 0; k < axes.length; k++) {
      Vectors.add(point, coordinates[k], axes[k]);
    }
    return point;
  }

  /** The log-likelihood at the origin. */
  double height() {
    return total(origin);
  }

  private double total(double[] point) {
    return DoubleStream.of(rowLogs.apply(point)).sum();
  }

  Maximiser maximiser(Function<double[], ? extends RuntimeException> failure) {
    double[] widths = new double[axes.length];
    Arrays.fill(widths, 1);
    return new Maximiser(
        new Differences(at -> total(point(at)), widths), Penalty.none(axes.length), failure);
  }

  /** The frame at a point within about a standard error of the maximum, if that can be reached. */
  Whitening approach() {
    Whitening frame = this;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      double[] moved =
          frame
              .maximiser(_ -> new IllegalStateException("an approach judges no estimate"))
              .approach(new double[axes.length], Preconditioner.IDENTITY, AIM);
      double gain = total(frame.point(moved)) - total(frame.origin);
      if (gain > 0) {
        frame = new Whitening(rowLogs, frame.point(moved), frame.axes).rounded();
      }
      if (gain < 0.5 || Double.isNaN(gain)) {
        break;
      }
    }
    return frame;
  }

  /**
   * Makes the rows' scores along the axes orthonormal, since their products sum to the information.
   */
  private Whitening rounded() {
    double[][] turned = new double[axes.length][];
    double[][] scores = new double[axes.length][];
    for (int k = 0; k < axes.length; k++) {
      scores[k] = scores(axes[k]);
      turned[k] = axes[k].clone();
      double before = Math.sqrt(Vectors.dot(scores[k], scores[k]));
      for (int l = 0; l < k; l++) {
        double overlap = Vectors.dot(scores[k], scores[l]);
        Vectors.add(scores[k], -overlap, scores[l]);
        Vectors.add(turned[k], -overlap, turned[l]);
      }
      double length = Math.sqrt(Vectors.dot(scores[k], scores[k]));
      boolean adds = length > DEPENDENT * before;
      double[] axis = adds ? turned[k] : axes[k];
      double wanted = adds ? 1 / length : before > 0 ? 1 / before : 1;
      double scale = bounded(axis, wanted);
      scale = adds && scale == wanted ? scale : felt(axis, scale);
      scores[k] =
          Vectors.add(new double[scores[k].length], adds && scale == wanted ? scale : 0, scores[k]);
      turned[k] = Vectors.add(new double[axes.length], scale, axis);
    }
    return new Whitening(rowLogs, origin, turned);
  }

  /**
   * A scale for an axis, cut to its standard error if the likelihood soon falls on both sides. A
   * coefficient that fits its rows exactly, as in a group of one, has no scores to measure it by.
   */
  private double bounded(double[] axis, double scale) {
    double here = scale > 2 ? total(origin) : Double.NaN;
    // The probes grow from the axis's own length, since a far point can be slow to sum.
    double last = 0.02 * scale;
    for (double step = 0.02;
        step <= last && Double.isFinite(here);
        step = further(axis, step, last)) {
      double up = here - total(Vectors.add(origin.clone(), step, axis));
      double down = here - total(Vectors.add(origin.clone(), -step, axis));
      if (!Double.isFinite(up + down)) {
        break;
      }
      if (Math.min(up, down) > FALLEN) {
        return step / Math.sqrt(up + down);
      }
      // On a plateau the scores are near 0, and their axis would reach far beyond its edge.
      if (up + down > 1) {
        return step / 10;
      }
    }
    return scale;
  }

  /**
   * Ten times a step, or less where that nears the parameters' own size, as a plateau's edge does.
   */
  private double further(double[] axis, double step, double last) {
    double share = step * Vectors.largest(axis) / Vectors.largest(origin);
    double next = step * (share > 0.05 && share < 5 ? 1.5 : 10);
    return step < last ? Math.min(next, last) : Double.POSITIVE_INFINITY;
  }

  /**
   * A scale for an axis that the scores do not measure, raised until the likelihood feels a step of
   * that length. Otherwise a short axis would pass for a flat one. One that is never felt gets the
   * length 1.
   */
  private double felt(double[] axis, double scale) {
    double here = total(origin);
    for (int power = 0; power <= MAX_GROWTHS; power++) {
      double step = scale * Math.pow(10, power);
      double up = total(Vectors.add(origin.clone(), step, axis)) - here;
      double down = total(Vectors.add(origin.clone(), -step, axis)) - here;
      if (!(Math.abs(up) + Math.abs(down) < FALLEN)) {
        return step;
      }
    }
    return 1 / Vectors.largest(axis);
  }

  /**
   * Each row's slope along an axis, or zeros at the edge of the models. An axis from another point
   * can be far too long or too short here, so the step is rescaled until the rows barely change.
   */
  private double[] scores(double[] axis) {
    double step = STEP;
    double[] change = change(axis, step);
    for (int tries = 0; tries < MAX_GROWTHS && Vectors.largest(change) < LOST; tries++) {
      double[] further = change(axis, 1e4 * step);
      // Rounding, which a long enough step along a flat axis meets, is not in proportion to it.
      double[] bend = Vectors.add(change(axis, 3e3 * step), -0.3, further);
      if (Vectors.largest(further) >= LOST
          && !(Vectors.largest(bend) < 1e-3 * Vectors.largest(further))) {
        return new double[change.length];
      }
      step *= 1e4;
      change = further;
    }
    for (int tries = 1; tries < MAX_SHRINKS && !(Vectors.largest(change) < 10 * STEP); tries++) {
      step /= 100;
      change = change(axis, step);
    }
    double size = Vectors.largest(change);
    double[] scores = new double[change.length];
    return size > LOST / 1e4 && size < 10 * STEP ? Vectors.add(scores, 0.5 / step, change) : scores;
  }

  private double[] change(double[] axis, double step) {
    double[] down = rowLogs.apply(Vectors.add(origin.clone(), -step, axis));
    return Vectors.add(rowLogs.apply(Vectors.add(origin.clone(), step, axis)), -1, down);
  }
}
