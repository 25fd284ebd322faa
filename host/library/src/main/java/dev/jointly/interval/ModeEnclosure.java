package dev.jointly.interval;

import dev.jointly.algebra.Algebra;
import dev.jointly.algebra.Polynomial;
import dev.jointly.line.Axis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A box that holds every mode of a density that could matter, at every state of its finite
 * variables. Slabs are shaved off each axis in turn, wherever the slope along it cannot be 0 or the
 * density is negligible, given the others' ranges. The work is linear in the terms. Not
 * thread-safe.
 *
 * <p>A mode of a count is a number that neither neighbour beats, so each tooth of a comb is one.
 */
public final class ModeEnclosure {
  private static final long MOST_SLABS = 20_000_000;
  private static final int FIRST_SWEEPS = 12;

  /** The thinnest slabs, on the log scale of the distance from the known mode: near it, and far. */
  private static final double THINNEST_NEAR = 0.04;

  private static final double THINNEST_FAR = 0.002;
  private static final double FAR = 3;

  /** A conditional's mass is followed until its log has fallen by this much. */
  private static final double NEGLIGIBLE = 60;

  private final Polynomial terms;
  private final List<Axis> axes;
  private final Algebra algebra;
  private final double[] mode;
  private final double[] units;
  private final Runnable checkLimits;
  private final Box horizon;
  private final double[] from;
  private final double[] to;
  private final List<IntervalDensity> forms = new ArrayList<>();
  private final List<LevelSet> levels = new ArrayList<>();
  private final double[] steps;
  private long slabs;
  private boolean tight;

  /**
   * Encloses the modes by their slopes alone.
   *
   * @param modes the t on each axis of the modes that are known, the highest first
   * @param complete whether there are proved to be no others, so that nothing need be shaved
   * @param units the width of each conditional at the highest
   */
  public ModeEnclosure(
      Polynomial terms,
      List<Axis> axes,
      Algebra algebra,
      List<double[]> modes,
      boolean complete,
      double[] units,
      Runnable checkLimits) {
    this.terms = terms;
    this.axes = axes;
    this.algebra = algebra;
    mode = modes.getFirst();
    tight = complete;
    this.units = units;
    this.checkLimits = checkLimits;
    horizon = Box.horizon(axes, mode);
    from = horizon.from().clone();
    to = horizon.to().clone();
    steps = new double[2 * axes.size()];
    forms.add(new IntervalDensity(terms, algebra.variables(), axes, true));
    for (int a = 0; complete && a < mode.length; a++) {
      from[a] = mode[a];
      to[a] = mode[a];
      for (double[] other : modes) {
        from[a] = Math.min(from[a], other[a]);
        to[a] = Math.max(to[a], other[a]);
      }
    }
    contract(complete ? 0 : FIRST_SWEEPS);
  }

  /**
   * Shaves further, with completed powers and with bounds on the density itself. It returns false
   * if that has been done already.
   *
   * @param depth how far below the known mode, in logs, another still matters
   */
  public boolean tighten(double depth) {
    if (tight) {
      return false;
    }
    tight = true;
    for (Polynomial divided : PartialFractions.of(terms)) {
      forms.add(new IntervalDensity(divided, algebra.variables(), axes, true));
      levels.add(new LevelSet(divided, divided, axes, algebra, mode, depth));
    }
    Optional<Polynomial> completed = CompletedPowers.of(terms, algebra);
    completed.ifPresent(
        sum -> forms.add(new IntervalDensity(sum, algebra.variables(), axes, true)));
    Polynomial best = CompletedPowers.fromLowerEnds(completed.orElse(terms));
    levels.add(new LevelSet(best, best, axes, algebra, mode, depth));
    CompletedPowers.poissonBound(terms, axes, algebra)
        .map(sum -> CompletedPowers.of(sum, algebra).orElse(sum))
        .ifPresent(sum -> levels.add(new LevelSet(sum, terms, axes, algebra, mode, depth)));
    contract(Integer.MAX_VALUE);
    return true;
  }

  private void contract(int sweeps) {
    forms.forEach(form -> form.set(from, to));
    Arrays.setAll(steps, k -> extent(k / 2, k % 2 * 2 - 1) / 2);
    boolean moved = true;
    for (int sweep = 0; moved && sweep < sweeps && slabs < MOST_SLABS; sweep++) {
      checkLimits.run();
      moved = false;
      if (sweep < 8 || Integer.bitCount(sweep) == 1) {
        levels.forEach(level -> level.bound(from, to));
      }
      for (int i = 0; i < axes.size(); i++) {
        int axis = sweep % 2 == 0 ? i : axes.size() - 1 - i;
        moved |= shave(axis, -1);
        moved |= shave(axis, 1);
      }
    }
  }

  /** The log of how far the box reaches from the mode. */
  private double extent(int axis, int side) {
    return Math.log1p((side > 0 ? to[axis] - mode[axis] : mode[axis] - from[axis]) / units[axis]);
  }

  /** Shaves one end, and says whether it is worth another visit. */
  private boolean shave(int axis, int side) {
    int k = 2 * axis + (side + 1) / 2;
    double before = extent(axis, side);
    double extent = before;
    double[] ends = side > 0 ? to : from;
    boolean count = axes.get(axis).isCount();
    int failures = 0;
    int tries = 0;
    for (; failures < 3 && Math.min(steps[k], extent) >= thinnest(extent); tries++) {
      steps[k] = Math.min(steps[k], extent);
      double inner = mode[axis] + side * units[axis] * Math.expm1(extent - steps[k]);
      inner = count ? side * Math.min(Math.rint(side * inner), side * ends[axis] - 1) : inner;
      double first = inner + (count ? side : 0);
      if (side * (ends[axis] - inner) > 0
          && side * (inner - mode[axis]) >= 0
          && excludes(axis, Math.min(first, ends[axis]), Math.max(first, ends[axis]))) {
        ends[axis] = inner;
        extent = extent(axis, side);
        steps[k] *= failures == 0 ? 2 : 1;
      } else {
        failures++;
        steps[k] /= 2;
      }
    }
    if (tries == 0) {
      return false;
    }
    restore(axis);
    if (before - extent >= thinnest(extent)) {
      wake(axis, before - extent);
    }
    return true;
  }

  private static double thinnest(double extent) {
    return extent < FAR ? THINNEST_NEAR : THINNEST_FAR;
  }

  private void restore(int axis) {
    for (IntervalDensity form : forms) {
      form.set(axis, from[axis], to[axis]);
    }
    for (LevelSet level : levels) {
      level.set(axis, from[axis], to[axis]);
    }
  }

  private void wake(int axis, double move) {
    for (IntervalDensity form : forms) {
      for (int term : form.termsOf[axis]) {
        for (int other : form.terms[term].axes) {
          if (other != axis) {
            steps[2 * other] = Math.max(steps[2 * other], move);
            steps[2 * other + 1] = Math.max(steps[2 * other + 1], move);
          }
        }
      }
    }
  }

  private boolean excludes(int axis, double first, double last) {
    slabs += forms.size() + levels.size();
    Axis own = axes.get(axis);
    boolean atFirst = first == own.scale().first();
    boolean atLast = last == own.scale().last();
    for (IntervalDensity form : forms) {
      if (own.isCount()) {
        form.set(axis, atFirst ? first : first - 1, last);
        if (!atFirst && form.along(axis).high < 0) {
          return true;
        }
      }
      form.set(axis, first, own.isCount() && !atLast ? last + 1 : last);
      Derivative slope = form.along(axis);
      if ((!atLast && slope.low > 0) || (!atFirst && slope.high < 0) || form.overflows(axis)) {
        return true;
      }
    }
    for (LevelSet level : levels) {
      if (level.excludes(axis, first, last, from[axis], to[axis])) {
        return true;
      }
    }
    return false;
  }

  /** The least t of a mode. */
  public double from(int axis) {
    return from[axis];
  }

  /** The greatest t of a mode. */
  public double to(int axis) {
    return to[axis];
  }

  /** Whether the modes of an axis have been kept well clear of the furthest place searched. */
  public boolean isBounded(int axis) {
    Axis own = axes.get(axis);
    double share = own.scale().stretched() ? 0.9 : 0x1p-16;
    return (Double.isFinite(own.scale().first()) || from[axis] > share * horizon.from()[axis])
        && (Double.isFinite(own.scale().last()) || to[axis] < share * horizon.to()[axis]);
  }

  /** How much the slope along an axis can differ at one t, as the others range over the box. */
  public double slopeRange(int axis, double t) {
    double range = Double.POSITIVE_INFINITY;
    for (IntervalDensity form : forms) {
      form.set(axis, t, t);
      Derivative slope = form.along(axis);
      range = slope.high - slope.low < range ? slope.high - slope.low : range;
    }
    restore(axis);
    return range;
  }

  /** The t beyond which an axis's conditional has no mass, while the others are in the box. */
  public double reach(int axis, int side) {
    double end = side > 0 ? horizon.to()[axis] : horizon.from()[axis];
    double t = side > 0 ? to[axis] : from[axis];
    double fall = 0;
    for (double step = units[axis]; t != end && fall < NEGLIGIBLE; step *= 1.5) {
      double next = side > 0 ? Math.min(end, t + step) : Math.max(end, t - step);
      next = axes.get(axis).scale().nearest(next);
      double rate = 0;
      for (IntervalDensity form : forms) {
        form.set(axis, Math.min(t, next), Math.max(t, next));
        Derivative slope = form.along(axis);
        rate = Math.max(rate, side > 0 ? -slope.high : slope.low);
      }
      fall += IntervalNode.times(rate, Math.abs(next - t)) - Math.log(1.5);
      t = next;
    }
    restore(axis);
    return t;
  }
}
