package dev.jointly.internal.quadrature.interval;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.text.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Locates the bumps, steps and kinks of some terms by interval bisection, whatever mass they have.
 */
public final class FeatureScan {
  /** A change in the log density that no accuracy could notice. */
  private static final double NEGLIGIBLE_CHANGE = 1e-12;

  private static final int MAX_BOXES = 200_000;

  private FeatureScan() {}

  /**
   * Adds what each axis needs for its cells to resolve the terms over a box.
   *
   * @throws NoAnswerException if there are too many features
   */
  public static void require(
      Polynomial terms,
      List<Axis> axes,
      Algebra algebra,
      double[] from,
      double[] to,
      List<Resolution> resolutions) {
    IntervalDensity sum = new IntervalDensity(terms, algebra.variables(), axes, false);
    Deque<Box> boxes = new ArrayDeque<>(List.of(new Box(from, to)));
    double[] cellsPerUnit = new double[axes.size()];
    for (int seen = 0; !boxes.isEmpty(); seen++) {
      if (seen > MAX_BOXES) {
        throw new NoAnswerException(
            "a term in %s changes too abruptly in too many places"
                .formatted(Words.list(axes.stream().map(Axis::name).toList())));
      }
      Box box = boxes.pop();
      sum.set(box.from(), box.to());
      int axisToBisect = -1;
      double worst = -1;
      boolean needsBisection = false;
      IntervalNode kink = null;
      for (int a = 0; a < axes.size(); a++) {
        Derivative along = sum.derivative(a);
        cellsPerUnit[a] = along.cellsPerUnit;
        boolean enumerated = axes.get(a).isCount() && box.width(a) < Resolution.MAX_ENUMERATED;
        needsBisection |=
            along.unresolved > NEGLIGIBLE_CHANGE && !enumerated && box.canBisect(a, axes);
        double excess = Math.min(along.excess, 1e6) * (1 + 1e-6 * Math.log1p(box.width(a)));
        if (along.unresolved > NEGLIGIBLE_CHANGE && box.canBisect(a, axes) && excess > worst) {
          axisToBisect = a;
          worst = excess;
          kink = along.kink;
        }
        cellsPerUnit[a] = enumerated && along.unresolved > NEGLIGIBLE_CHANGE ? 1 : cellsPerUnit[a];
      }
      if (needsBisection) {
        double cut = kink == null ? Double.NaN : sum.locateKink(kink, axisToBisect);
        if (!Double.isNaN(cut) && !axes.get(axisToBisect).isCount()) {
          resolutions.get(axisToBisect).addBreakpoint(cut);
        }
        box.bisect(axisToBisect, axes, cut).forEach(boxes::push);
        continue;
      }
      for (int a = 0; a < axes.size(); a++) {
        resolutions.get(a).require(box.from()[a], box.to()[a], 1 / cellsPerUnit[a]);
      }
    }
  }
}
