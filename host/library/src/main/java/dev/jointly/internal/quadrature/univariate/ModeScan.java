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
 * Finds the peaks of a curve that is no polynomial. It samples every scale, looks closer wherever
 * interval arithmetic says that an atom may do more than the samples show, and climbs each rise.
 */
final class ModeScan {
  private static final int MAX_CLOSER_LOOKS = 2000;
  private static final double UNDERFLOWED = -700;
  private static final double GOLDEN = 0.3819660112501051;

  /** How far below the best sample, in logs, a cell stops mattering. */
  private static final double NEGLIGIBLE = 50;

  /** An atom is taken to move the log density by at most this many times its own change. */
  private static final double LARGEST_FACTOR = 1e6;

  private final UnivariateDensity curve;
  private final VariableTransform scale;
  private final List<Atom> wild;

  ModeScan(UnivariateDensity curve) {
    this.curve = curve;
    scale = curve.axis().scale();
    wild = curve.wildAtoms();
  }

  List<LocalMaximum> run() {
    List<LocalMaximum> samples = new ArrayList<>();
    for (double t : places()) {
      samples.add(LocalMaximum.at(curve, t));
    }
    if (!wild.isEmpty()) {
      lookCloser(samples);
    }
    List<LocalMaximum> peaks = new ArrayList<>();
    for (int i = 0; i < samples.size(); i++) {
      LocalMaximum left = samples.get(Math.max(i - 1, 0));
      LocalMaximum here = samples.get(i);
      LocalMaximum right = samples.get(Math.min(i + 1, samples.size() - 1));
      if (Double.isFinite(here.height())
          && (i == 0 || here.height() > left.height())
          && here.height() >= right.height()) {
        peaks.add(climb(left, here, right));
      }
    }
    return peaks;
  }

  private double[] places() {
    boolean blind = wild.stream().anyMatch(atom -> atom instanceof Atom.Whole);
    int perOctave = blind ? 16 : wild.isEmpty() ? 1 : 2;
    perOctave *= scale.stretched() ? 2 : 1;
    DoubleStream.Builder places = DoubleStream.builder().add(0);
    int least = scale.stretched() ? -3 : curve.axis().isCount() ? 0 : -24;
    for (int k = least * perOctave; k <= (scale.stretched() ? 16 : 64) * perOctave; k++) {
      double distance = Math.pow(2, (double) k / perOctave);
      boolean overflows = scale.stretched() && !scale.range().isBounded() && distance > 200;
      places.add(-distance).add(overflows ? 0 : distance);
    }
    double span = scale.last() - scale.first();
    for (int k = 0; Double.isFinite(span) && k <= 32 * perOctave; k++) {
      places.add(scale.first() + span * k / (32 * perOctave));
    }
    Arrays.stream(curve.axis().kinks()).forEach(places::add);
    return places.build().map(t -> scale.nearest(t) + 0.0).sorted().distinct().toArray();
  }

  private void lookCloser(List<LocalMaximum> samples) {
    double best = samples.stream().mapToDouble(LocalMaximum::height).max().orElseThrow();
    Deque<LocalMaximum[]> cells = new ArrayDeque<>();
    for (int i = 1; i < samples.size(); i++) {
      cells.add(new LocalMaximum[] {samples.get(i - 1), samples.get(i)});
    }
    for (int looks = 0; looks < MAX_CLOSER_LOOKS && !cells.isEmpty(); ) {
      LocalMaximum[] cell = cells.remove();
      double middle = scale.nearest(cell[0].t() / 2 + cell[1].t() / 2);
      double depth = best - Math.max(cell[0].height(), cell[1].height());
      if (middle > cell[0].t() && middle < cell[1].t() && hides(cell[0].t(), cell[1].t(), depth)) {
        LocalMaximum sample = LocalMaximum.at(curve, middle);
        best = Math.max(best, sample.height());
        samples.add(sample);
        cells.add(new LocalMaximum[] {cell[0], sample});
        cells.add(new LocalMaximum[] {sample, cell[1]});
        looks++;
      }
    }
    samples.sort(Comparator.comparingDouble(LocalMaximum::t));
  }

  private boolean hides(double from, double to, double depth) {
    for (Atom atom : wild) {
      Interval seen = Interval.between(curve.atom(atom, from), curve.atom(atom, to));
      Interval bounds = curve.atom(atom, from, to);
      // The log of an exponential that underflows has no useful bounds, and hides nothing there.
      double below = bounds.low() > UNDERFLOWED ? seen.low() - bounds.low() : 0;
      double above = bounds.high() > UNDERFLOWED ? bounds.high() - seen.high() : 0;
      double unseen = Math.max(above, below);
      double slack = 1e-6 * Math.max(1, Math.abs(seen.high()));
      boolean bump = unseen > slack + seen.high() - seen.low() && unseen * LARGEST_FACTOR > depth;
      if (Double.isFinite(unseen) && (bump || unseen > Math.max(depth - NEGLIGIBLE, 3))) {
        return true;
      }
    }
    return false;
  }

  /** Golden sections, until the top is flat to a thousandth. */
  private LocalMaximum climb(LocalMaximum left, LocalMaximum top, LocalMaximum right) {
    for (int step = 0; step < 200; step++) {
      boolean leftward = top.t() - left.t() > right.t() - top.t();
      double gap = (leftward ? left : right).t() - top.t();
      double move =
          curve.axis().isCount()
              ? Math.copySign(Math.max(1, GOLDEN * Math.abs(gap)), gap)
              : GOLDEN * gap;
      double t = scale.nearest(top.t() + move);
      if (t <= left.t()
          || t >= right.t()
          || t == top.t()
          || (step > 0 && top.height() - Math.min(left.height(), right.height()) < 1e-3)) {
        break;
      }
      LocalMaximum trial = LocalMaximum.at(curve, t);
      boolean higher = trial.height() > top.height() && Double.isFinite(trial.height());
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
