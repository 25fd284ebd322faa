package dev.jointly.internal.quadrature.interval;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.LogSpace;
import dev.jointly.internal.quadrature.interval.BoxBounds.Bounded;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToDoubleFunction;

/**
 * Finds all the mass of a density of a few variables. Boxes are cut, the worst first, until each
 * either holds a negligible mass or is smooth enough that no rule on it can step over anything. Not
 * thread-safe.
 */
public final class BranchAndBound {
  /** A box, with the log of its bound times the weight of the moments there. */
  private record Entry(Bounded bounded, double logMass) {
    /** The log of the mass that a rule on the box might miss. */
    double logRisk() {
      return bounded.hidden() == 0
          ? Double.NEGATIVE_INFINITY
          : logMass + Math.log(bounded.hidden());
    }
  }

  /** The terms that may be bounded; far fewer for a concave function, which needs no search. */
  private static final long MAX_WORK = 60_000_000;

  private static final long MAX_WORK_IF_CONCAVE = 4_000_000;
  private static final int MAX_BOXES = 600_000;

  /** A box whose bound may be loose is cut so many more times for each axis, to see. */
  private static final int SECOND_LOOKS = 2;

  private final List<Axis> axes;
  private final Algebra algebra;
  private final BoxBounds bounds;
  private final double logTolerance;
  private final long mostWork;
  private final Runnable checkLimits;
  private final PriorityQueue<Entry> open =
      new PriorityQueue<>(Comparator.comparingDouble((Entry entry) -> -entry.logRisk()));

  /** Boxes at the limit of doubles, as around a pole. */
  private final List<Entry> uncut = new ArrayList<>();

  private final List<Entry> covered = new ArrayList<>();
  private final List<double[]> corners = new ArrayList<>();
  private ToDoubleFunction<Box> logWeight = _ -> 0;
  private boolean weighted;
  private Box horizon;

  /** A box that is known to hold much of the mass, and the log of a lower bound on that mass. */
  private Box core;

  private double logLeast = Double.NEGATIVE_INFINITY;
  private double promise = Double.NEGATIVE_INFINITY;
  private double logMissed;

  /**
   * Searches a density whose terms involve these axes alone.
   *
   * @param mode the t of some mode on each axis
   * @param tolerance the share of the mass that may be left out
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
    mostWork =
        axes.stream().noneMatch(Axis::isCount) && Concavity.holds(terms, algebra)
            ? MAX_WORK_IF_CONCAVE
            : MAX_WORK;
    logTolerance = Math.log(tolerance / 3);
    horizon = Box.horizon(axes, mode);
    core = horizon;
    add(horizon);
    search();
  }

  /**
   * Goes on until the tails are negligible in each axis's variance too, and in the means of some
   * functions.
   */
  public void weighByMoments(List<Monomial> functions) {
    Polynomial.Builder sum = new Polynomial.Builder();
    functions.stream().distinct().forEach(function -> sum.add(Term.of(function, 1)));
    IntervalDensity sizes = new IntervalDensity(sum.build(), algebra.variables(), axes, false);
    Box centre = core;
    sizes.set(centre.from(), centre.to());
    double[] units = new double[sizes.terms.length];
    for (int k = 0; k < units.length; k++) {
      units[k] = sizes.terms[k].logSize();
    }
    weighted = true;
    logWeight =
        box -> {
          double log = 0;
          for (int a = 0; a < axes.size(); a++) {
            log = LogSpace.add(log, 2 * Math.log(distance(a, box, centre)));
          }
          sizes.set(box.from(), box.to());
          for (int k = 0; k < units.length; k++) {
            double ratio = sizes.terms[k].logSize() - units[k];
            log = Double.isFinite(units[k]) ? LogSpace.add(log, ratio) : log;
          }
          return log;
        };
    List<Entry> all = new ArrayList<>(open);
    open.clear();
    all.forEach(entry -> open.add(weigh(entry.bounded)));
    search();
  }

  /** How far a box's values reach from those of a central one, in widths of that. */
  private double distance(int axis, Box box, Box centre) {
    VariableTransform scale = axes.get(axis).scale();
    double low = scale.at(centre.from()[axis]).value();
    double high = scale.at(centre.to()[axis]).value();
    double reach =
        Math.max(high - scale.at(box.from()[axis]).value(), scale.at(box.to()[axis]).value() - low);
    return reach / Math.max(high - low, axes.get(axis).isCount() ? 0.03 : Math.ulp(high));
  }

  private void search() {
    do {
      for (int cuts = 1; !isSettled(cuts); cuts++) {
        Entry worst = open.remove();
        if (worst.bounded.axis() < 0) {
          uncut.add(new Entry(worst.bounded, atPole(worst)));
          if (uncut.getLast().logMass == Double.POSITIVE_INFINITY) {
            throw new LooseBoundsException(
                "the density of %s has no bound where doubles run out of digits"
                    .formatted(names()));
          }
        } else {
          halves(worst.bounded).forEach(this::add);
        }
        if (cuts % 256 == 0) {
          checkLimits.run();
        }
        if (bounds.work() > mostWork || open.size() + uncut.size() > MAX_BOXES) {
          throw new LooseBoundsException(
              "interval bounds cannot show where all the mass of %s lies%s"
                  .formatted(
                      names(),
                      weighted ? ", so a mean or a standard deviation may not exist" : ""));
        }
      }
      choose();
    } while (widen());
  }

  /** The sum of the risks is formed only now and then, once the worst is small. */
  private boolean isSettled(int cuts) {
    Entry worst = open.peek();
    double allowed = logLeast + logTolerance;
    if (worst == null || worst.logRisk() == Double.NEGATIVE_INFINITY) {
      return true;
    }
    return worst.logRisk() + Math.log(open.size()) <= allowed
        || (worst.logRisk() <= allowed
            && cuts % (1 + open.size() / 16) == 0
            && logSum(open, Entry::logRisk) <= allowed);
  }

  private static double logSum(Iterable<Entry> entries, ToDoubleFunction<Entry> log) {
    double sum = Double.NEGATIVE_INFINITY;
    for (Entry entry : entries) {
      sum = LogSpace.add(sum, log.applyAsDouble(entry));
    }
    return sum;
  }

  private List<Box> halves(Bounded bounded) {
    if (!Double.isNaN(bounded.cut()) && !axes.get(bounded.axis()).isCount()) {
      corners.add(new double[] {bounded.axis(), bounded.cut()});
    }
    return bounded.box().halves(bounded.axis(), axes, bounded.cut());
  }

  private void add(Box box) {
    Bounded bounded = bounds.of(box);
    if (bounded.logMass() == Double.NEGATIVE_INFINITY) {
      return;
    }
    open.add(weigh(bounded));
    double hope = bounded.height() + box.logVolume(axes);
    if (bounded.hidden() < 1 && hope > promise + 0.5 && Double.isFinite(hope)) {
      promise = hope;
      Box inner = bounds.core(box, bounded.point());
      double log = bounds.lower(inner) + inner.logVolume(axes);
      core = log > logLeast ? inner : core;
      logLeast = Math.max(logLeast, log);
    }
  }

  private Entry weigh(Bounded bounded) {
    double log = bounded.logMass() + logWeight.applyAsDouble(bounded.box());
    return new Entry(bounded, Double.isNaN(log) ? Double.POSITIVE_INFINITY : log);
  }

  /**
   * The mass of a box that is too narrow to cut. Beside a pole |t|⁻ᵖ, the masses of stretches that
   * halve fall geometrically, at a rate that two stretches further out give.
   */
  private double atPole(Entry entry) {
    Box box = entry.bounded.box();
    double log = entry.logRisk();
    for (int a = 0; a < axes.size(); a++) {
      if (!box.canCut(a, axes) && !axes.get(a).isCount()) {
        double worst = Double.NEGATIVE_INFINITY;
        for (int side = -1; side <= 1; side += 2) {
          double near = shell(box, a, side * 64.0);
          double fall = (near - shell(box, a, side * 65536.0)) / 10;
          worst =
              near == Double.NEGATIVE_INFINITY
                  ? worst
                  : fall < 0
                      ? Math.max(worst, near + 7 * fall - Math.log(-Math.expm1(fall)))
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
    return from < horizon.from()[axis] || to > horizon.to()[axis]
        ? Double.NEGATIVE_INFINITY
        : weigh(bounds.of(box.with(axis, from, to))).logMass;
  }

  /** Leaves out the lightest boxes, as many as the tolerance allows, and covers the rest. */
  private void choose() {
    logMissed = logSum(open, Entry::logRisk);
    List<Entry> smooth = new ArrayList<>(open);
    smooth.removeIf(entry -> entry.bounded.hidden() == 1);
    smooth.sort(Comparator.comparingDouble(Entry::logMass));
    double allowed = logLeast + logTolerance;
    double dropped = Double.NEGATIVE_INFINITY;
    int first = 0;
    while (first < smooth.size() && LogSpace.add(dropped, smooth.get(first).logMass) <= allowed) {
      dropped = LogSpace.add(dropped, smooth.get(first++).logMass);
    }
    logMissed = LogSpace.add(logMissed, dropped);
    covered.clear();
    double each = allowed - Math.log(smooth.size() - first + 1.0);
    for (Entry entry : smooth.subList(first, smooth.size())) {
      double log = secondLook(entry, each, SECOND_LOOKS * axes.size());
      if (log <= each) {
        logMissed = LogSpace.add(logMissed, log);
      } else {
        covered.add(entry);
      }
    }
  }

  /** A tighter bound on a box's mass, if it may be below an aim. */
  private double secondLook(Entry entry, double aim, int cuts) {
    Bounded bounded = entry.bounded;
    double typical = bounded.height() + bounded.box().logVolume(axes) - 2.0 * axes.size();
    if (entry.logMass <= aim || cuts == 0 || bounded.axis() < 0 || typical > aim) {
      return entry.logMass;
    }
    double sum = Double.NEGATIVE_INFINITY;
    for (Box half : bounded.box().halves(bounded.axis(), axes, bounded.cut())) {
      sum = LogSpace.add(sum, secondLook(weigh(bounds.of(half)), aim - 1, cuts - 1));
      if (sum > aim) {
        return entry.logMass;
      }
    }
    return sum;
  }

  /** Moves the horizon out wherever mass has come near it, and says whether it did. */
  private boolean widen() {
    boolean widened = false;
    for (int a = 0; a < axes.size(); a++) {
      VariableTransform scale = axes.get(a).scale();
      for (int side = -1; side <= 1; side += 2) {
        double edge = side < 0 ? -horizon.from()[a] : horizon.to()[a];
        if (Double.isFinite(side < 0 ? scale.first() : scale.last())
            || logMassBeyond(a, side, scale.stretched() ? 0.9 * edge : Math.scalb(edge, -24))
                <= logLeast + logTolerance) {
          continue;
        }
        boolean overflows = side > 0 && !scale.range().isBounded();
        double limit = !scale.stretched() ? 0x1p500 : overflows ? 352 : 0x1p24;
        if (edge >= limit) {
          throw new NoAnswerException(
              "the tail of %s falls too slowly%s"
                  .formatted(
                      axes.get(a).name(),
                      weighted ? ", so a mean or a standard deviation may not exist" : ""));
        }
        double further = Math.min(limit, scale.stretched() ? 4 * edge : edge * edge);
        double step = axes.get(a).isCount() ? 1 : 0;
        add(side < 0 ? horizon.with(a, -further, -edge) : horizon.with(a, edge + step, further));
        horizon =
            side < 0
                ? horizon.with(a, -further, horizon.to()[a])
                : horizon.with(a, horizon.from()[a], further);
        widened = true;
      }
    }
    return widened;
  }

  /** A bound on the mass in covered boxes that lies further out than some distance. */
  private double logMassBeyond(int axis, int side, double distance) {
    return logSum(
        covered,
        entry -> {
          Box box = entry.bounded.box();
          double from = side > 0 ? Math.max(box.from()[axis], distance) : box.from()[axis];
          double to = side < 0 ? Math.min(box.to()[axis], -distance) : box.to()[axis];
          return from < to
              ? weigh(bounds.of(box.with(axis, from, to))).logMass
              : Double.NEGATIVE_INFINITY;
        });
  }

  private String names() {
    return Words.list(axes.stream().map(Axis::name).toList());
  }

  /** A bound on the share of the mass that cells which meet the needs leave out or step over. */
  public double missed() {
    double log = LogSpace.add(logMissed, logSum(uncut, Entry::logMass));
    double least =
        uncut.isEmpty()
            ? logLeast
            : logSum(covered, e -> bounds.lower(e.bounded.box()) + e.bounded.box().logVolume(axes));
    return log == Double.NEGATIVE_INFINITY ? 0 : Math.exp(log - Math.max(logLeast, least));
  }

  /** Adds what an axis needs, by its place among those searched. */
  public void require(int axis, Resolution resolution) {
    for (Entry entry : covered) {
      Box box = entry.bounded.box();
      resolution.require(
          box.from()[axis],
          box.to()[axis],
          // With more axes, nodes to spare cost too much.
          axes.size() > 2 ? bounds.widest(entry.bounded, axis) : entry.bounded.widest()[axis]);
    }
    corners.stream().filter(corner -> corner[0] == axis).forEach(c -> resolution.cutAt(c[1]));
    for (Entry entry : uncut) {
      if (!entry.bounded.box().canCut(axis, axes) && !axes.get(axis).isCount()) {
        resolution.cutAt(entry.bounded.box().from()[axis]);
        resolution.cutAt(entry.bounded.box().to()[axis]);
      }
    }
  }

  /** Points from which a climb could reach each mode, the heaviest first. */
  public List<double[]> starts() {
    return covered.reversed().stream()
        .map(Entry::bounded)
        .filter(Bounded::stationary)
        .map(Bounded::point)
        .toList();
  }

  /**
   * The mean rounding of the log density, as given or with its powers completed. That of the nodes
   * themselves is included.
   */
  public double noise(boolean completed) {
    ToDoubleFunction<Entry> mass = e -> e.bounded.height() + e.bounded.box().logVolume(axes);
    double total = logSum(covered, mass);
    double mean = 0;
    for (Entry entry : covered) {
      double share = Math.exp(mass.applyAsDouble(entry) - total);
      mean += share > 1e-15 ? share * bounds.magnitude(entry.bounded.point(), completed) : 0;
    }
    double noise = UnivariateDensity.ROUNDING * mean;
    for (int a = 0; a < axes.size(); a++) {
      noise += axes.get(a).isCount() ? 0 : Math.ulp(core.to()[a]) / core.width(a);
    }
    return noise;
  }
}
