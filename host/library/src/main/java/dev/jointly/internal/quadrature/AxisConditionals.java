package dev.jointly.internal.quadrature;

import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LocalMaximum;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * The full conditionals of one axis that its nodes must resolve: at each mode, and at each state of
 * its finite neighbours, or at a sample of them.
 */
final class AxisConditionals {
  private static final int MAX_STATES = 32;

  private AxisConditionals() {}

  static List<UnivariateDensity> of(Axis axis, List<Modes.Mode> modes, boolean everyState) {
    List<UnivariateDensity> conditionals = new ArrayList<>();
    modes.forEach(mode -> conditionals.add(mode.point().conditional(axis)));
    if (everyState) {
      return conditionals;
    }
    IntegrandPoint point = modes.getFirst().point();
    int[] finite = point.integrand.finiteNeighbours(axis.variable());
    int[] levels = point.integrand.variables.levels();
    double[] before = Arrays.stream(finite).mapToDouble(v -> point.coordinates[v]).toArray();
    double states = Tables.cells(finite, levels);
    Random random = new Random(axis.variable());
    for (int s = 0; finite.length > 0 && s < Math.min(states, MAX_STATES); s++) {
      int rest = s;
      for (int v : finite) {
        point.set(v, states <= MAX_STATES ? rest % levels[v] : random.nextInt(levels[v]));
        rest /= levels[v];
      }
      conditionals.add(point.conditional(axis));
    }
    for (int side = -1; states > MAX_STATES && side <= 1; side += 2) {
      for (int v : finite) {
        shiftModeFurthest(point, axis, v, side);
      }
      conditionals.add(point.conditional(axis));
    }
    for (int i = 0; i < finite.length; i++) {
      point.set(finite[i], before[i]);
    }
    return conditionals;
  }

  /** Sets a finite variable to the level that moves the axis's peak furthest to one side. */
  private static void shiftModeFurthest(IntegrandPoint point, Axis axis, int variable, int side) {
    int best = 0;
    double furthest = Double.NEGATIVE_INFINITY;
    for (int level = 0; level < point.integrand.variables.levels()[variable]; level++) {
      point.set(variable, level);
      double displacement =
          LocalMaximum.highest(point.conditional(axis))
              .map(peak -> side * peak.t())
              .orElse(furthest);
      best = displacement > furthest ? level : best;
      furthest = Math.max(furthest, displacement);
    }
    point.set(variable, best);
  }
}
