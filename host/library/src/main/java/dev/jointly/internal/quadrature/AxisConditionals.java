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
    List<UnivariateDensity> curves = new ArrayList<>();
    modes.forEach(mode -> curves.add(mode.position().conditional(axis)));
    if (everyState) {
      return curves;
    }
    IntegrandPoint position = modes.getFirst().position();
    int[] finite = position.integrand.finiteNeighbours(axis.variable());
    int[] levels = position.integrand.variables.levels();
    double[] before = Arrays.stream(finite).mapToDouble(v -> position.coordinates[v]).toArray();
    double states = Tables.cells(finite, levels);
    Random random = new Random(axis.variable());
    for (int s = 0; finite.length > 0 && s < Math.min(states, MAX_STATES); s++) {
      int rest = s;
      for (int v : finite) {
        position.set(v, states <= MAX_STATES ? rest % levels[v] : random.nextInt(levels[v]));
        rest /= levels[v];
      }
      curves.add(position.conditional(axis));
    }
    for (int side = -1; states > MAX_STATES && side <= 1; side += 2) {
      for (int v : finite) {
        shiftModeFurthest(position, axis, v, side);
      }
      curves.add(position.conditional(axis));
    }
    for (int i = 0; i < finite.length; i++) {
      position.set(finite[i], before[i]);
    }
    return curves;
  }

  /** Sets a finite variable to the level that moves the axis's peak furthest to one side. */
  private static void shiftModeFurthest(
      IntegrandPoint position, Axis axis, int variable, int side) {
    int best = 0;
    double furthest = Double.NEGATIVE_INFINITY;
    for (int level = 0; level < position.integrand.variables.levels()[variable]; level++) {
      position.set(variable, level);
      double reach =
          LocalMaximum.highest(position.conditional(axis))
              .map(peak -> side * peak.t())
              .orElse(furthest);
      best = reach > furthest ? level : best;
      furthest = Math.max(furthest, reach);
    }
    position.set(variable, best);
  }
}
