package dev.jointly.internal.quadrature.interval;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.text.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Finds the bumps, steps and corners of some terms, whatever mass they have. */
public final class FeatureScan {
  /** A change in the log density that no accuracy could notice. */
  private static final double UNNOTICED = 1e-12;

  private static final int MAX_BOXES = 200_000;

  private FeatureScan() {}

  /**
   * Adds what each axis needs for its cells to follow the terms over a box.
   *
   * @throws NoAnswerException if there are too many features
   */
  public static void require(
      Polynomial terms,
      List<Axis> axes,
      Algebra algebra,
      double[] from,
      double[] to,
      List<Resolution> needs) {
    IntervalDensity sum = new IntervalDensity(terms, algebra.variables(), axes, false);
    Deque<Box> boxes = new ArrayDeque<>(List.of(new Box(from, to)));
    double[] frequencies = new double[axes.size()];
    for (int seen = 0; !boxes.isEmpty(); seen++) {
      if (seen > MAX_BOXES) {
        throw new NoAnswerException(
            "a term in %s changes too abruptly in too many places"
                .formatted(Words.list(axes.stream().map(Axis::name).toList())));
      }
      Box box = boxes.pop();
      sum.set(box.from(), box.to());
      int roughest = -1;
      double worst = -1;
      boolean rough = false;
      IntervalNode corner = null;
      for (int a = 0; a < axes.size(); a++) {
        Derivative along = sum.along(a);
        frequencies[a] = along.frequency;
        boolean listed = axes.get(a).isCount() && box.width(a) < Resolution.LISTED;
        rough |= along.hidden > UNNOTICED && !listed && box.canCut(a, axes);
        double excess = Math.min(along.excess, 1e6) * (1 + 1e-6 * Math.log1p(box.width(a)));
        if (along.hidden > UNNOTICED && box.canCut(a, axes) && excess > worst) {
          roughest = a;
          worst = excess;
          corner = along.corner;
        }
        frequencies[a] = listed && along.hidden > UNNOTICED ? 1 : frequencies[a];
      }
      if (rough) {
        double cut = corner == null ? Double.NaN : sum.locate(corner, roughest);
        if (!Double.isNaN(cut) && !axes.get(roughest).isCount()) {
          needs.get(roughest).cutAt(cut);
        }
        box.halves(roughest, axes, cut).forEach(boxes::push);
        continue;
      }
      for (int a = 0; a < axes.size(); a++) {
        needs.get(a).require(box.from()[a], box.to()[a], 1 / frequencies[a]);
      }
    }
  }
}
