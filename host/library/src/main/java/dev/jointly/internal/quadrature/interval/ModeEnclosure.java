package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * A box that encloses every mode that could matter, at every state of the finite variables, found
 * by shaving (box consistency). A slab is removed from an end of each axis in turn, wherever the
 * partial derivative cannot be 0 or the density is negligible, given the others' ranges. The work
 * is linear in the terms. Not thread-safe.
 *
 * <p>The others range over the bulk of their conditionals, and not over their modes alone. So the
 * box also holds a region whose mass comes from its volume, as in the wide end of a funnel. A mode
 * of a count is an integer that neither neighbour exceeds in density.
 */
public final class ModeEnclosure {
  private static final long MAX_SLABS = 20_000_000;
  private static final int FIRST_SWEEPS = 12;
  private static final int MAX_ROUNDS = 12;
  private static final int FEW_TERMS = 14;

  /** The thinnest slabs, on the log scale of the distance from the known mode: near it, and far. */
  private static final double MIN_SLAB_NEAR = 0.04;

  private static final double MIN_SLAB_FAR = 0.002;
  private static final double FAR = 3;

  /** The bulk of a conditional ends where its log has fallen by this much. */
  public static final double BULK_LOG_DROP = 2;

  private final Polynomial terms;
  private final List<Axis> axes;
  private final Algebra algebra;
  private final double[] mode;
  private final double[] widths;
  private final Runnable checkLimits;
  private final Box searchBox;
  private final double[] from;
  private final double[] to;
  private final SlopeBounds slopes;
  private final List<LevelSet> levelSets = new ArrayList<>();
  private final double[] steps;

  /** The box with the bulk of each conditional round it, which is what the other axes see. */
  private final double[] bulkFrom;

  private final double[] bulkTo;
  private final boolean[] needsBulk;
  private final boolean[] stale;
  private long slabs;
  private boolean tight;

  /**
   * Encloses the modes by the monotonicity test alone.
   *
   * @param modes the t on each axis of the modes that are known, the highest first
   * @param complete whether there are proved to be no others, so that nothing need be shaved
   * @param widths the width of each conditional at the highest
   */
  public ModeEnclosure(
      Polynomial terms,
      List<Axis> axes,
      Algebra algebra,
      List<double[]> modes,
      boolean complete,
      double[] widths,
      Runnable checkLimits) {
    this.terms = terms;
    this.axes = axes;
    this.algebra = algebra;
    mode = modes.getFirst();
    tight = complete;
    this.widths = widths;
    this.checkLimits = checkLimits;
    searchBox = Box.searchBox(axes, mode);
    from = searchBox.from().clone();
    to = searchBox.to().clone();
    steps = new double[2 * axes.size()];
    slopes = new SlopeBounds(axes, searchBox, new Box(from, to), widths);
    slopes.forms.add(new IntervalDensity(terms, algebra.variables(), axes, true));
    for (int a = 0; complete && a < mode.length; a++) {
      from[a] = mode[a];
      to[a] = mode[a];
      for (double[] other : modes) {
        from[a] = Math.min(from[a], other[a]);
        to[a] = Math.max(to[a], other[a]);
      }
    }
    bulkFrom = from.clone();
    bulkTo = to.clone();
    stale = new boolean[axes.size()];
    needsBulk = needsBulk(slopes.forms.getFirst());
    contract(complete ? 0 : FIRST_SWEEPS);
  }

  /**
   * Which axes need their bulk. One that is a polynomial on the whole line, and that few terms
   * involve, all linearly, acts on the others through a mean that lies among its modes.
   */
  private boolean[] needsBulk(IntervalDensity form) {
    boolean hasHub = Arrays.stream(form.termsOf).anyMatch(own -> own.length > FEW_TERMS);
    BitSet nonlinear = new BitSet();
    for (Term term : terms.terms()) {
      Monomial monomial = term.monomial();
      for (int i = 0; monomial.size() > 1 && i < monomial.size(); i++) {
        if (monomial.exponent(i) != 1) {
          nonlinear.set(monomial.atom(i).variable());
        }
      }
    }
    boolean[] needs = new boolean[axes.size()];
    for (int a = 0; a < needs.length; a++) {
      Axis axis = axes.get(a);
      needs[a] =
          hasHub
              || axis.degree() < 0
              || nonlinear.get(axis.variable())
              || Double.isFinite(axis.transform().lower())
              || Double.isFinite(axis.transform().upper());
    }
    return needs;
  }

  /**
   * Shaves further, with completed powers and with bounds on the density itself. It returns false
   * if that has been done already.
   *
   * @param logCutoff how far below the known mode, in logs, another still matters
   */
  public boolean tighten(double logCutoff) {
    if (tight) {
      return false;
    }
    tight = true;
    Optional<Polynomial> completed = CompletedPowers.of(terms, algebra);
    completed.ifPresent(
        sum -> slopes.forms.add(new IntervalDensity(sum, algebra.variables(), axes, true)));
    Polynomial best = CompletedPowers.fromLowerEnds(completed.orElse(terms));
    levelSets.add(new LevelSet(best, best, axes, algebra, mode, logCutoff));
    for (Polynomial majorant : Majorants.of(terms, axes, algebra)) {
      levelSets.add(new LevelSet(majorant, terms, axes, algebra, mode, logCutoff));
    }
    // A smaller box leaves less room for volume, which raises the level in turn.
    double logVolumeRatio = Double.POSITIVE_INFINITY;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      double before = logVolumeRatio;
      logVolumeRatio = logVolumeRatio();
      if (round > 1 && logVolumeRatio > 0.97 * before) {
        break;
      }
      for (LevelSet levelSet : levelSets) {
        levelSet.bound(bulkFrom, bulkTo, logVolumeRatio);
      }
      contract(Integer.MAX_VALUE);
    }
    return true;
  }

  private void contract(int sweeps) {
    slopes.setOthers(new Box(bulkFrom, bulkTo));
    Arrays.setAll(steps, k -> logDistance(k / 2, (k % 2 == 0 ? from : to)[k / 2]) / 2);
    Arrays.fill(stale, true);

    boolean moved = true;
    for (int sweep = 0; moved && sweep < sweeps && slabs + slopes.work() < MAX_SLABS; sweep++) {
      checkLimits.run();
      moved = false;
      for (int i = 0; i < axes.size(); i++) {
        moved |= narrow(sweep % 2 == 0 ? i : axes.size() - 1 - i);
      }
    }

    slopes.setOthers(new Box(from, to));
  }

  /** Shaves both ends of an axis, and says whether it had anything to try. */
  private boolean narrow(int axis) {
    boolean tried = shave(axis, -1);
    tried |= shave(axis, 1);
    if (!tried && !stale[axis]) {
      return false;
    }
    stale[axis] = false;
    double first = Math.max(bulkFrom[axis], bulk(axis, -1));
    double last = Math.min(bulkTo[axis], bulk(axis, 1));
    double move =
        Math.max(
            logDistance(axis, bulkFrom[axis]) - logDistance(axis, first),
            logDistance(axis, bulkTo[axis]) - logDistance(axis, last));
    bulkFrom[axis] = first;
    bulkTo[axis] = last;
    restore(axis);
    if (move >= minSlab(Math.max(logDistance(axis, first), logDistance(axis, last)))) {
      markNeighboursStale(axis, move);
    }
    return true;
  }

  /** Where an axis's bulk ends. It has none beyond a point from which the density is negligible. */
  private double bulk(int axis, int side) {
    double edge = side < 0 ? from[axis] : to[axis];
    return !needsBulk[axis]
            || isNegligible(axis, side < 0 ? bulkFrom[axis] : edge, side < 0 ? edge : bulkTo[axis])
        ? edge
        : slopes.tailPoint(axis, side, 1);
  }

  /** The log of how much more volume another mode could have than the known one. */
  private double logVolumeRatio() {
    double sum = 0;
    for (int a = 0; a < mode.length; a++) {
      sum += Math.log1p((bulkTo[a] - bulkFrom[a]) / widths[a] / 2);
    }
    return sum;
  }

  /** The log of how far a t lies from the mode. */
  private double logDistance(int axis, double t) {
    return Math.log1p(Math.abs(t - mode[axis]) / widths[axis]);
  }

  /** Shaves one end, and says whether it is worth another visit. */
  private boolean shave(int axis, int side) {
    int k = 2 * axis + (side + 1) / 2;
    double[] ends = side > 0 ? to : from;
    double logDistance = logDistance(axis, ends[axis]);
    boolean count = axes.get(axis).isCount();
    int failures = 0;
    int tries = 0;
    for (; failures < 3 && Math.min(steps[k], logDistance) >= minSlab(logDistance); tries++) {
      steps[k] = Math.min(steps[k], logDistance);
      double inner = mode[axis] + side * widths[axis] * Math.expm1(logDistance - steps[k]);
      inner = count ? side * Math.min(Math.rint(side * inner), side * ends[axis] - 1) : inner;
      double first = inner + (count ? side : 0);
      if (side * (ends[axis] - inner) > 0
          && side * (inner - mode[axis]) >= 0
          && excludes(axis, Math.min(first, ends[axis]), Math.max(first, ends[axis]))) {
        ends[axis] = inner;
        logDistance = logDistance(axis, inner);
        steps[k] *= failures == 0 ? 2 : 1;
      } else {
        failures++;
        steps[k] /= 2;
      }
    }
    return tries > 0;
  }

  private static double minSlab(double logDistance) {
    return logDistance < FAR ? MIN_SLAB_NEAR : MIN_SLAB_FAR;
  }

  private void restore(int axis) {
    slopes.restore(axis);
    for (LevelSet levelSet : levelSets) {
      levelSet.set(axis, bulkFrom[axis], bulkTo[axis]);
    }
  }

  private void markNeighboursStale(int axis, double move) {
    for (IntervalDensity form : slopes.forms) {
      for (int term : form.termsOf[axis]) {
        for (int other : form.terms[term].axes) {
          if (other != axis) {
            stale[other] = true;
            steps[2 * other] = Math.max(steps[2 * other], move);
            steps[2 * other + 1] = Math.max(steps[2 * other + 1], move);
          }
        }
      }
    }
  }

  private boolean excludes(int axis, double first, double last) {
    slabs += levelSets.size();
    return slopes.excludes(axis, first, last) || isNegligible(axis, first, last);
  }

  private boolean isNegligible(int axis, double first, double last) {
    for (LevelSet levelSet : levelSets) {
      if (levelSet.excludes(axis, first, last, bulkFrom[axis], bulkTo[axis])) {
        return true;
      }
    }
    return false;
  }

  /** Bounds on each conditional's slope, as the other axes range over the box of the modes. */
  public SlopeBounds slopes() {
    return slopes;
  }

  /** The least t of a mode. */
  public double from(int axis) {
    return from[axis];
  }

  /** The greatest t of a mode. */
  public double to(int axis) {
    return to[axis];
  }

  /** The t at some fraction of the way across an axis's modes, or across the bulk round them. */
  public double interpolate(int axis, double fraction, boolean bulk) {
    double first = (bulk ? bulkFrom : from)[axis];
    return first + fraction * ((bulk ? bulkTo : to)[axis] - first);
  }

  /** Whether the modes of an axis are proved to lie well inside the search box. */
  public boolean isBounded(int axis) {
    Axis own = axes.get(axis);
    double fraction = own.transform().removesEndpoints() ? 0.9 : 0x1p-16;
    return (Double.isFinite(own.transform().lower())
            || from[axis] > fraction * searchBox.from()[axis])
        && (Double.isFinite(own.transform().upper()) || to[axis] < fraction * searchBox.to()[axis]);
  }
}
