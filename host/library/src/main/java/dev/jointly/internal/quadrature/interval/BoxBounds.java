package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the mass of a density in boxes. The bound on its log is the least of the natural interval
 * extension and the mean-value form, over several ways to write it. Not thread-safe.
 */
final class BoxBounds {
  /**
   * What is known of one box.
   *
   * @param logMass an upper bound
   * @param point where the mean-value form is tightest, which is near the maximum
   * @param logDensity the log density there, roughly
   * @param unresolved a bound on the fraction of the mass that a Gauss rule on the box could miss
   * @param maxCellWidth for each axis, the widest cell that resolves the density here
   * @param axis the axis to bisect, or −1 if none that matters can be
   * @param cut the t of a kink along that axis, or NaN
   * @param stationary whether a mode could lie in it
   */
  record Enclosure(
      Box box,
      double logMass,
      double[] point,
      double logDensity,
      double unresolved,
      double[] maxCellWidth,
      int axis,
      double cut,
      boolean stationary) {}

  /**
   * The log density along one axis of a box.
   *
   * @param relativeVariation how many times too wide the box is for its steepest slope
   * @param unresolvedShare a bound on the fraction of the mass that a rule along the axis could
   *     miss
   */
  private record Slope(
      double least,
      double most,
      double relativeVariation,
      double unresolved,
      double excess,
      double unresolvedShare,
      double maxCellWidth,
      @Nullable IntervalNode kink) {}

  /** The product of slope and width up to which no peak can lie unseen between a cell's nodes. */
  private static final double MAX_LOG_RANGE = 70;

  private final List<Axis> axes;

  /** The sum as it was given, and then with its powers completed. */
  private final List<IntervalDensity> forms = new ArrayList<>();

  private final List<IntervalDensity> majorants;
  private long work;

  BoxBounds(Polynomial terms, List<Axis> axes, Algebra algebra) {
    this.axes = axes;
    forms.add(new IntervalDensity(terms, algebra.variables(), axes, true));
    Optional<Polynomial> completed = CompletedPowers.of(terms, algebra);
    completed.ifPresent(
        sum -> forms.add(new IntervalDensity(sum, algebra.variables(), axes, true)));
    majorants =
        Majorants.of(terms, axes, algebra).stream()
            .map(sum -> new IntervalDensity(sum, algebra.variables(), axes, true))
            .toList();
  }

  /** How many terms have been bounded and differentiated. */
  long work() {
    return work;
  }

  Enclosure of(Box box) {
    int n = axes.size();
    double upper = Double.POSITIVE_INFINITY;
    double lower = Double.NEGATIVE_INFINITY;
    for (IntervalDensity majorant : majorants) {
      majorant.set(box.from(), box.to());
      upper = Math.min(upper, majorant.upper());
    }
    for (IntervalDensity form : forms) {
      form.set(box.from(), box.to());
      upper = Math.min(upper, form.upper());
      lower = Math.max(lower, form.lower());
      work += (n + 2L) * (form.terms.length + 4);
    }
    List<Slope> slopes = new ArrayList<>(n);
    for (int a = 0; a < n; a++) {
      upper = forms.getFirst().overflows(a) ? Double.NEGATIVE_INFINITY : upper;
      slopes.add(slope(box, a, upper - lower));
    }
    int axis = axisToBisect(box, slopes);
    IntervalNode kink = axis < 0 ? null : slopes.get(axis).kink;
    double cut = kink == null ? Double.NaN : forms.getFirst().locateKink(kink, axis);
    return meanValue(box, upper, slopes, axis, cut);
  }

  private Slope slope(Box box, int axis, double range) {
    boolean enumerated = axes.get(axis).isCount() && box.width(axis) < Resolution.MAX_ENUMERATED;
    double maxCellWidth = enumerated ? maxCellWidthForCounts(box, axis) : 0;
    Derivative along = differentiate(axis);
    double relativeVariation = IntervalNode.times(along.maxAbsSlope(), box.width(axis));
    // A root is infinitely steep at 0, and yet changes little.
    relativeVariation =
        range < MAX_LOG_RANGE / 10
            ? Math.min(relativeVariation, 10 * Math.max(range, 0))
            : relativeVariation;
    return new Slope(
        along.low,
        along.high,
        relativeVariation / MAX_LOG_RANGE,
        along.unresolved,
        along.excess,
        enumerated ? 0 : relativeVariation > MAX_LOG_RANGE ? 1 : Math.min(1, along.unresolved),
        enumerated
            ? maxCellWidth
            : 1 / Math.max(along.cellsPerUnit, relativeVariation / MAX_LOG_RANGE / box.width(axis)),
        along.kink);
  }

  /** The derivative, with the tightest bounds that the forms give together. */
  private Derivative differentiate(int axis) {
    Derivative along = forms.getFirst().derivative(axis);
    for (int k = 1; k < forms.size(); k++) {
      Derivative other = forms.get(k).derivative(axis);
      along.low = Math.max(along.low, Math.min(other.low, along.high));
      along.high = Math.min(along.high, Math.max(other.high, along.low));
    }
    return along;
  }

  /** A rule may skip whole numbers only if the density is smooth from each one to the next. */
  private double maxCellWidthForCounts(Box box, int axis) {
    VariableTransform transform = axes.get(axis).transform();
    double from = box.from()[axis];
    double to = box.to()[axis];
    forms.forEach(form -> form.set(axis, transform.nearest(from - 1), transform.nearest(to + 1)));
    Derivative along = differentiate(axis);
    double maxCellWidth =
        along.unresolved > 0
            ? 0
            : 1 / Math.max(along.cellsPerUnit, along.maxAbsSlope() / MAX_LOG_RANGE);
    forms.forEach(form -> form.set(axis, from, to));
    return maxCellWidth;
  }

  /** The axis along which the box is most too wide, or −1 if one that has to be cut cannot be. */
  private int axisToBisect(Box box, List<Slope> slopes) {
    double unresolved = 0;
    for (Slope slope : slopes) {
      unresolved = Math.max(unresolved, Math.min(1, slope.unresolved));
    }
    int chosen = -1;
    double priority = 0;
    for (int a = 0; a < slopes.size(); a++) {
      Slope slope = slopes.get(a);
      double own =
          Math.max(
              slope.relativeVariation, slope.unresolved > 1e-3 * unresolved ? slope.excess : 0);
      if (!box.canBisect(a, axes)) {
        if (slope.unresolvedShare > 0 && !axes.get(a).isCount()) {
          return -1;
        }
      } else if (chosen < 0 || own > priority || (own == priority && isWider(box, a, chosen))) {
        chosen = a;
        priority = own;
      }
    }
    return chosen;
  }

  /** Whether a box spans more orders of magnitude along one axis than along another. */
  private static boolean isWider(Box box, int axis, int other) {
    return octaves(box, axis) > octaves(box, other);
  }

  private static double octaves(Box box, int axis) {
    return box.width(axis) / Math.max(1, Math.max(box.from()[axis], -box.to()[axis]));
  }

  /** f ≤ f(c) + Σ slope·(t − c), at Baumann's centre c, which makes that bound least. */
  private Enclosure meanValue(Box box, double natural, List<Slope> slopes, int axis, double cut) {
    int n = axes.size();
    double[] from = box.from().clone();
    double[] to = box.to().clone();
    double[] point = new double[n];
    double excess = 0;
    double logVolume = 0;
    boolean stationary = true;
    double unresolved = 0;
    double[] maxCellWidth = new double[n];
    for (int a = 0; a < n; a++) {
      double least = slopes.get(a).least;
      double most = slopes.get(a).most;
      unresolved = Math.max(unresolved, slopes.get(a).unresolvedShare);
      maxCellWidth[a] = slopes.get(a).maxCellWidth;
      double fraction = least >= 0 ? 1 : most <= 0 ? 0 : most / (most - least);
      boolean smooth = fraction == 0 || fraction == 1 || Double.isFinite(most - least);
      double centre = fraction == 1 ? to[a] : from[a] + (smooth ? fraction : 0.5) * box.width(a);
      point[a] = axes.get(a).transform().nearest(centre);
      if (smooth) {
        excess +=
            Math.max(
                IntervalNode.times(most, to[a] - point[a]),
                IntervalNode.times(least, from[a] - point[a]));
        from[a] = point[a];
        to[a] = point[a];
      }
      // A density that falls at a rate of at least r has no more mass than a length of 1/r holds.
      double rate = Math.min(Math.max(0, Math.max(least, -most)), 1e300);
      boolean count = axes.get(a).isCount();
      logVolume += Math.log(Math.min(box.measure(a, axes), (count ? 1 : 0) + 1 / rate));
      stationary &=
          count
              || rate == 0
              || point[a] == axes.get(a).transform().lower()
              || point[a] == axes.get(a).transform().upper();
    }
    double logDensity = Double.POSITIVE_INFINITY;
    for (IntervalDensity form : forms) {
      form.set(from, to);
      logDensity = Math.min(logDensity, form.upper());
    }
    double upper = logDensity + excess < natural ? logDensity + excess : natural;
    return new Enclosure(
        box,
        upper + logVolume,
        point,
        Math.min(logDensity, upper),
        unresolved,
        maxCellWidth,
        axis,
        cut,
        stationary);
  }

  /**
   * The widest cell along an axis for a smooth box. Interval slopes are too steep where terms
   * cancel, so the true slopes at two points may allow a few times the box's own width.
   */
  double maxCellWidth(Enclosure enclosure, int axis) {
    Box box = enclosure.box;
    double maxAbsSlope = 0;
    for (double[] point : List.of(enclosure.point, box.middle(axes))) {
      forms.forEach(form -> form.set(point, point));
      Derivative along = differentiate(axis);
      maxAbsSlope =
          Math.max(
              maxAbsSlope, Math.max(2 * along.maxAbsSlope() / MAX_LOG_RANGE, along.cellsPerUnit));
    }
    return axes.get(axis).isCount() || enclosure.unresolved > 0
        ? enclosure.maxCellWidth[axis]
        : Math.max(enclosure.maxCellWidth[axis], Math.min(3 * box.width(axis), 1 / maxAbsSlope));
  }

  /** A box about a point, within another, over which the log density falls by only a little. */
  Box innerBox(Box around, double[] point) {
    Box box = around;
    for (int step = 0; step < 100 * axes.size(); step++) {
      Enclosure enclosure = of(box);
      if (enclosure.axis < 0 || lower(box) > enclosure.logDensity - 1 - axes.size()) {
        break;
      }
      int a = steepest(enclosure);
      double from = box.from()[a] / 2 + point[a] / 2;
      double to = box.to()[a] / 2 + point[a] / 2;
      boolean count = axes.get(a).isCount();
      box = box.with(a, count ? Math.ceil(from) : from, count ? Math.floor(to) : to);
    }
    return box;
  }

  private int steepest(Enclosure enclosure) {
    int best = enclosure.axis;
    for (int a = 0; a < axes.size(); a++) {
      boolean steeper =
          enclosure.box.width(a) / enclosure.maxCellWidth[a]
              > enclosure.box.width(best) / enclosure.maxCellWidth[best];
      best = steeper && enclosure.box.canBisect(a, axes) ? a : best;
    }
    return best;
  }

  /** A lower bound on the log density over a box. */
  double lower(Box box) {
    double lower = Double.NEGATIVE_INFINITY;
    double[] middle = box.middle(axes);
    for (IntervalDensity form : forms) {
      form.set(box.from(), box.to());
      lower = Math.max(lower, form.lower());
      double logDrop = 0;
      for (int a = 0; a < middle.length; a++) {
        double radius = Math.max(middle[a] - box.from()[a], box.to()[a] - middle[a]);
        logDrop += IntervalNode.times(form.derivative(a).maxAbsSlope(), radius);
      }
      form.set(middle, middle);
      lower = form.lower() - logDrop > lower ? form.lower() - logDrop : lower;
    }
    return lower;
  }

  /** The size of the terms at a point before they cancel, as given or with powers completed. */
  double magnitude(double[] point, boolean completed) {
    IntervalDensity form = completed ? forms.getLast() : forms.getFirst();
    form.set(point, point);
    return form.magnitude();
  }
}
