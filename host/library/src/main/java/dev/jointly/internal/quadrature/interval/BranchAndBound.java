package dev.jointly.internal.quadrature.interval;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.quadrature.interval.BoxBounds.Enclosure;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToDoubleFunction;

/**
 * Interval branch and bound on the mass of a density of a few variables. The box with the most
 * unresolved mass is bisected, until each box either holds a negligible mass or is smooth enough
 * that a Gauss rule on it can miss nothing. Not thread-safe.
 */
public final class BranchAndBound {
  /** A box, with the log of its bound times the weight of the moments there. */
  private record Entry(Enclosure enclosure, double logMass) {
    /** The log of the mass that a rule on the box might miss. */
    double logUnresolvedMass() {
      return enclosure.unresolved() == 0
          ? Double.NEGATIVE_INFINITY
          : logMass + Math.log(enclosure.unresolved());
    }
  }

  /** The terms that may be bounded; far fewer for a concave function, which needs no search. */
  private static final long MAX_WORK = 60_000_000;

  private static final long MAX_WORK_IF_CONCAVE = 4_000_000;
  private static final int MAX_BOXES = 600_000;

  /** A box whose bound may be loose is bisected so many more times for each axis, to tighten it. */
  private static final int EXTRA_BISECTIONS = 2;

  private final List<Axis> axes;
  private final Algebra algebra;
  private final BoxBounds bounds;
  private final double logTolerance;
  private final long maxWork;
  private final Runnable checkLimits;
  private final PriorityQueue<Entry> queue =
      new PriorityQueue<>(Comparator.comparingDouble((Entry entry) -> -entry.logUnresolvedMass()));

  /** Boxes at the limit of doubles, as around a pole. */
  private final List<Entry> indivisible = new ArrayList<>();

  private final List<Entry> retained = new ArrayList<>();
  private final List<BoxCover.Kink> kinks = new ArrayList<>();
  private ToDoubleFunction<Box> logWeight = _ -> 0;
  private boolean hasWeights;
  private Box searchBox;

  /** A box that is known to hold much of the mass, and the log of a lower bound on that mass. */
  private Box innerBox;

  private double logMassLowerBound = Double.NEGATIVE_INFINITY;
  private double bestLogMassEstimate = Double.NEGATIVE_INFINITY;
  private double logOmitted;

  /**
   * Searches a density whose terms involve these axes alone.
   *
   * @param mode the t of some mode on each axis
   * @param tolerance the fraction of the mass that may be omitted
   * @param checkLimits called now and then, to stop the search by an exception
   * @throws NoAnswerException if the bounds stay too loose, or the tails too heavy
   */
  public BranchAndBound(
      Polynomial terms,
      List<Axis> axes,
      Algebra algebra,
      double[] mode,
      double tolerance,
      Runnable checkLimits) {
    this.axes = axes;
    this.algebra = algebra;
    this.checkLimits = checkLimits;
    bounds = new BoxBounds(terms, axes, algebra);
    maxWork =
        axes.stream().noneMatch(Axis::isCount) && Concavity.holds(terms, algebra)
            ? MAX_WORK_IF_CONCAVE
            : MAX_WORK;
    logTolerance = Math.log(tolerance / 3);
    searchBox = Box.searchBox(axes, mode);
    innerBox = searchBox;
    add(searchBox);
    search();
  }

  /**
   * Goes on until the omitted boxes are negligible in the means of some functions too.
   *
   * @param variances whether they must also be negligible in each axis's variance
   */
  public void weightByMoments(List<Monomial> functions, boolean variances) {
    List<Enclosure> boxes = queue.stream().map(Entry::enclosure).toList();
    logWeight =
        new MomentWeight(functions, variances, axes, algebra, innerBox, boxes, logMassLowerBound);
    hasWeights = true;

    queue.clear();
    boxes.forEach(box -> queue.add(weighted(box)));
    search();
  }

  private void search() {
    do {
      for (int cuts = 1; !hasConverged(cuts); cuts++) {
        Entry worst = queue.remove();
        if (worst.enclosure.axis() < 0) {
          indivisible.add(new Entry(worst.enclosure, logMassAtPole(worst)));
          if (indivisible.getLast().logMass == Double.POSITIVE_INFINITY) {
            throw new LooseBoundsException(
                "the density of %s has no bound where doubles run out of digits"
                    .formatted(names()));
          }
        } else {
          bisect(worst.enclosure).forEach(this::add);
        }
        if (cuts % 256 == 0) {
          checkLimits.run();
        }
        if (bounds.work() > maxWork || queue.size() + indivisible.size() > MAX_BOXES) {
          throw new LooseBoundsException(
              "interval bounds cannot show where all the mass of %s lies%s"
                  .formatted(
                      names(),
                      hasWeights ? ", so a mean or a standard deviation may not exist" : ""));
        }
      }
      discardNegligible();
    } while (extendSearchBox());
  }

  /** The unresolved masses are summed only now and then, once the largest is small. */
  private boolean hasConverged(int cuts) {
    Entry worst = queue.peek();
    double allowed = logMassLowerBound + logTolerance;
    if (worst == null || worst.logUnresolvedMass() == Double.NEGATIVE_INFINITY) {
      return true;
    }
    return worst.logUnresolvedMass() + Math.log(queue.size()) <= allowed
        || (worst.logUnresolvedMass() <= allowed
            && cuts % (1 + queue.size() / 16) == 0
            && logSum(queue, Entry::logUnresolvedMass) <= allowed);
  }

  static <T> double logSum(Iterable<T> entries, ToDoubleFunction<T> log) {
    double sum = Double.NEGATIVE_INFINITY;
    for (T entry : entries) {
      sum = LogSumExp.add(sum, log.applyAsDouble(entry));
    }
    return sum;
  }

  private List<Box> bisect(Enclosure enclosure) {
    if (!Double.isNaN(enclosure.cut()) && !axes.get(enclosure.axis()).isCount()) {
      kinks.add(new BoxCover.Kink(enclosure.axis(), enclosure.cut()));
    }
    return enclosure.box().bisect(enclosure.axis(), axes, enclosure.cut());
  }

  private void add(Box box) {
    Enclosure enclosure = bounds.of(box);
    if (enclosure.logMass() == Double.NEGATIVE_INFINITY) {
      return;
    }
    queue.add(weighted(enclosure));
    double logMassEstimate = enclosure.logDensity() + box.logVolume(axes);
    if (enclosure.unresolved() < 1
        && logMassEstimate > bestLogMassEstimate + 0.5
        && Double.isFinite(logMassEstimate)) {
      bestLogMassEstimate = logMassEstimate;
      Box inner = bounds.innerBox(box, enclosure.point());
      double log = bounds.lower(inner) + inner.logVolume(axes);
      innerBox = log > logMassLowerBound ? inner : innerBox;
      logMassLowerBound = Math.max(logMassLowerBound, log);
    }
  }

  private Entry weighted(Enclosure enclosure) {
    double log = enclosure.logMass() + logWeight.applyAsDouble(enclosure.box());
    return new Entry(enclosure, Double.isNaN(log) ? Double.POSITIVE_INFINITY : log);
  }

  /**
   * The mass of a box that is too narrow to bisect. Beside a pole |t|⁻ᵖ, the masses of dyadic
   * shells decay geometrically, at a rate that is extrapolated from two shells further out.
   */
  private double logMassAtPole(Entry entry) {
    Box box = entry.enclosure.box();
    double log = entry.logUnresolvedMass();
    for (int a = 0; a < axes.size(); a++) {
      if (!box.canBisect(a, axes) && !axes.get(a).isCount()) {
        double worst = Double.NEGATIVE_INFINITY;
        for (int side = -1; side <= 1; side += 2) {
          double near = shell(box, a, side * 64.0);
          double decayRate = (near - shell(box, a, side * 65536.0)) / 10;
          worst =
              near == Double.NEGATIVE_INFINITY
                  ? worst
                  : decayRate < 0
                      ? Math.max(worst, near + 7 * decayRate - Math.log(-Math.expm1(decayRate)))
                      : Double.POSITIVE_INFINITY;
        }
        log = worst > Double.NEGATIVE_INFINITY ? Math.min(log, worst) : log;
      }
    }
    return log;
  }

  private double shell(Box box, int axis, double widths) {
    double t = box.from()[axis] + widths * box.width(axis);
    double further = t + widths * box.width(axis);
    double from = Math.min(t, further);
    double to = Math.max(t, further);
    return from < searchBox.from()[axis] || to > searchBox.to()[axis]
        ? Double.NEGATIVE_INFINITY
        : weighted(bounds.of(box.with(axis, from, to))).logMass;
  }

  /** Discards the lightest boxes, as many as the tolerance allows, and retains the rest. */
  private void discardNegligible() {
    logOmitted = logSum(queue, Entry::logUnresolvedMass);
    List<Entry> smooth = new ArrayList<>(queue);
    smooth.removeIf(entry -> entry.enclosure.unresolved() == 1);
    smooth.sort(Comparator.comparingDouble(Entry::logMass));
    double allowed = logMassLowerBound + logTolerance;
    double dropped = Double.NEGATIVE_INFINITY;
    int first = 0;
    while (first < smooth.size() && LogSumExp.add(dropped, smooth.get(first).logMass) <= allowed) {
      dropped = LogSumExp.add(dropped, smooth.get(first++).logMass);
    }
    logOmitted = LogSumExp.add(logOmitted, dropped);
    retained.clear();
    double each = allowed - Math.log(smooth.size() - first + 1.0);
    for (Entry entry : smooth.subList(first, smooth.size())) {
      double log = tightenedBound(entry, each, EXTRA_BISECTIONS * axes.size());
      if (log <= each) {
        logOmitted = LogSumExp.add(logOmitted, log);
      } else {
        retained.add(entry);
      }
    }
  }

  /** A tighter bound on a box's mass, if it may be below a target. */
  private double tightenedBound(Entry entry, double target, int cuts) {
    Enclosure enclosure = entry.enclosure;
    double typical = enclosure.logDensity() + enclosure.box().logVolume(axes) - 2.0 * axes.size();
    if (entry.logMass <= target || cuts == 0 || enclosure.axis() < 0 || typical > target) {
      return entry.logMass;
    }
    double sum = Double.NEGATIVE_INFINITY;
    for (Box half : enclosure.box().bisect(enclosure.axis(), axes, enclosure.cut())) {
      sum = LogSumExp.add(sum, tightenedBound(weighted(bounds.of(half)), target - 1, cuts - 1));
      if (sum > target) {
        return entry.logMass;
      }
    }
    return sum;
  }

  /** Extends the search box wherever mass has come near its faces, and says whether it did. */
  private boolean extendSearchBox() {
    boolean widened = false;
    for (int a = 0; a < axes.size(); a++) {
      VariableTransform transform = axes.get(a).transform();
      for (int side = -1; side <= 1; side += 2) {
        double edge = side < 0 ? -searchBox.from()[a] : searchBox.to()[a];
        if (Double.isFinite(side < 0 ? transform.lower() : transform.upper())
            || logMassBeyond(
                    a, side, transform.removesEndpoints() ? 0.9 * edge : Math.scalb(edge, -24))
                <= logMassLowerBound + logTolerance) {
          continue;
        }
        boolean overflows = side > 0 && !transform.range().isBounded();
        double limit = !transform.removesEndpoints() ? 0x1p500 : overflows ? 352 : 0x1p24;
        if (edge >= limit) {
          throw new NoAnswerException(
              "the tail of %s falls too slowly%s"
                  .formatted(
                      axes.get(a).name(),
                      hasWeights ? ", so a mean or a standard deviation may not exist" : ""));
        }
        double further = Math.min(limit, transform.removesEndpoints() ? 4 * edge : edge * edge);
        double step = axes.get(a).isCount() ? 1 : 0;
        add(
            side < 0
                ? searchBox.with(a, -further, -edge)
                : searchBox.with(a, edge + step, further));
        searchBox =
            side < 0
                ? searchBox.with(a, -further, searchBox.to()[a])
                : searchBox.with(a, searchBox.from()[a], further);
        widened = true;
      }
    }
    return widened;
  }

  /** A bound on the mass in retained boxes that lies further out than some distance. */
  private double logMassBeyond(int axis, int side, double distance) {
    return logSum(
        retained,
        entry -> {
          Box box = entry.enclosure.box();
          double from = side > 0 ? Math.max(box.from()[axis], distance) : box.from()[axis];
          double to = side < 0 ? Math.min(box.to()[axis], -distance) : box.to()[axis];
          return from < to
              ? weighted(bounds.of(box.with(axis, from, to))).logMass
              : Double.NEGATIVE_INFINITY;
        });
  }

  private String names() {
    return Words.list(axes.stream().map(Axis::name).toList());
  }

  /** The boxes that hold the mass. */
  public BoxCover cover() {
    return new BoxCover(
        axes,
        bounds,
        retained.stream().map(Entry::enclosure).toList(),
        indivisible.stream().map(entry -> entry.enclosure.box()).toList(),
        List.copyOf(kinks),
        innerBox,
        omittedMass());
  }

  private double omittedMass() {
    double log = LogSumExp.add(logOmitted, logSum(indivisible, Entry::logMass));
    double least =
        indivisible.isEmpty()
            ? logMassLowerBound
            : logSum(
                retained, e -> bounds.lower(e.enclosure.box()) + e.enclosure.box().logVolume(axes));
    return log == Double.NEGATIVE_INFINITY ? 0 : Math.exp(log - Math.max(logMassLowerBound, least));
  }
}
