package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.expression.Interval;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Finds the local maxima of a log density that is not a polynomial. It samples a geometric grid,
 * bisects wherever interval arithmetic allows an atom to vary more than the samples show, and
 * refines each bracket by golden-section search.
 */
final class ModeScan {
  private static final int MAX_BISECTIONS = 2000;
  private static final double UNDERFLOWED = -700;
  private static final double GOLDEN = 0.3819660112501051;

  /** How far below the best sample, in logs, a cell stops mattering. */
  private static final double LOG_CUTOFF = 50;

  /** An atom is taken to move the log density by at most this many times its own change. */
  private static final double LARGEST_FACTOR = 1e6;

  private final UnivariateDensity density;
  private final VariableTransform transform;
  private final List<Atom> irregular;

  ModeScan(UnivariateDensity density) {
    this.density = density;
    transform = density.axis().transform();
    irregular = density.irregularAtoms();
  }

  List<LocalMaximum> run() {
    List<LocalMaximum> samples = new ArrayList<>();
    for (double t : initialGrid()) {
      samples.add(LocalMaximum.at(density, t));
    }
    if (!irregular.isEmpty()) {
      bisectWhereBoundsAllowPeaks(samples);
    }
    List<LocalMaximum> peaks = new ArrayList<>();
    for (int i = 0; i < samples.size(); i++) {
      LocalMaximum left = samples.get(Math.max(i - 1, 0));
      LocalMaximum here = samples.get(i);
      LocalMaximum right = samples.get(Math.min(i + 1, samples.size() - 1));
      if (Double.isFinite(here.logDensity())
          && (i == 0 || here.logDensity() > left.logDensity())
          && here.logDensity() >= right.logDensity()) {
        peaks.add(goldenSection(left, here, right));
      }
    }
    return peaks;
  }

  private double[] initialGrid() {
    boolean hasCode = irregular.stream().anyMatch(atom -> atom instanceof Atom.Whole);
    int perOctave = hasCode ? 16 : irregular.isEmpty() ? 1 : 2;
    perOctave *= transform.removesEndpoints() ? 2 : 1;
    DoubleStream.Builder initialGrid = DoubleStream.builder().add(0);
    int least = transform.removesEndpoints() ? -3 : density.axis().isCount() ? 0 : -24;
    for (int k = least * perOctave;
        k <= (transform.removesEndpoints() ? 16 : 64) * perOctave;
        k++) {
      double distance = Math.pow(2, (double) k / perOctave);
      boolean overflows =
          transform.removesEndpoints() && !transform.range().isBounded() && distance > 200;
      initialGrid.add(-distance).add(overflows ? 0 : distance);
    }
    double span = transform.upper() - transform.lower();
    for (int k = 0; Double.isFinite(span) && k <= 32 * perOctave; k++) {
      initialGrid.add(transform.lower() + span * k / (32 * perOctave));
    }
    Arrays.stream(density.axis().breakpoints()).forEach(initialGrid::add);
    return initialGrid.build().map(t -> transform.nearest(t) + 0.0).sorted().distinct().toArray();
  }

  private void bisectWhereBoundsAllowPeaks(List<LocalMaximum> samples) {
    double best = samples.stream().mapToDouble(LocalMaximum::logDensity).max().orElseThrow();
    Deque<LocalMaximum[]> cells = new ArrayDeque<>();
    for (int i = 1; i < samples.size(); i++) {
      cells.add(new LocalMaximum[] {samples.get(i - 1), samples.get(i)});
    }
    for (int bisections = 0; bisections < MAX_BISECTIONS && !cells.isEmpty(); ) {
      LocalMaximum[] cell = cells.remove();
      double middle = transform.nearest(cell[0].t() / 2 + cell[1].t() / 2);
      double depth = best - Math.max(cell[0].logDensity(), cell[1].logDensity());
      if (middle > cell[0].t()
          && middle < cell[1].t()
          && mayHidePeak(cell[0].t(), cell[1].t(), depth)) {
        LocalMaximum sample = LocalMaximum.at(density, middle);
        best = Math.max(best, sample.logDensity());
        samples.add(sample);
        cells.add(new LocalMaximum[] {cell[0], sample});
        cells.add(new LocalMaximum[] {sample, cell[1]});
        bisections++;
      }
    }
    samples.sort(Comparator.comparingDouble(LocalMaximum::t));
  }

  private boolean mayHidePeak(double from, double to, double depth) {
    for (Atom atom : irregular) {
      Interval seen = Interval.between(density.atom(atom, from), density.atom(atom, to));
      Interval bounds = density.atom(atom, from, to);
      // The log of an exponential that underflows has no useful bounds, and hides nothing there.
      double below = bounds.low() > UNDERFLOWED ? seen.low() - bounds.low() : 0;
      double above = bounds.high() > UNDERFLOWED ? bounds.high() - seen.high() : 0;
      double unseen = Math.max(above, below);
      double slack = 1e-6 * Math.max(1, Math.abs(seen.high()));
      boolean bump = unseen > slack + seen.high() - seen.low() && unseen * LARGEST_FACTOR > depth;
      if (Double.isFinite(unseen) && (bump || unseen > Math.max(depth - LOG_CUTOFF, 3))) {
        return true;
      }
    }
    return false;
  }

  /** Golden-section search, until the bracket is flat to a thousandth. */
  private LocalMaximum goldenSection(LocalMaximum left, LocalMaximum top, LocalMaximum right) {
    for (int step = 0; step < 200; step++) {
      boolean leftward = top.t() - left.t() > right.t() - top.t();
      double gap = (leftward ? left : right).t() - top.t();
      double move =
          density.axis().isCount()
              ? Math.copySign(Math.max(1, GOLDEN * Math.abs(gap)), gap)
              : GOLDEN * gap;
      double t = transform.nearest(top.t() + move);
      if (t <= left.t()
          || t >= right.t()
          || t == top.t()
          || (step > 0
              && top.logDensity() - Math.min(left.logDensity(), right.logDensity()) < 1e-3)) {
        break;
      }
      LocalMaximum trial = LocalMaximum.at(density, t);
      boolean higher = trial.logDensity() > top.logDensity() && Double.isFinite(trial.logDensity());
      LocalMaximum outer = higher ? top : trial;
      top = higher ? trial : top;
      if (leftward == higher) {
        right = outer;
      } else {
        left = outer;
      }
    }
    return top;
  }
}
