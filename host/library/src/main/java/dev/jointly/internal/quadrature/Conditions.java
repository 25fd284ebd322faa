package dev.jointly.internal.quadrature;

import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Curve;
import dev.jointly.internal.quadrature.univariate.Peak;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * The conditionals of one axis that its nodes have to serve: at the modes, and as finite neighbours
 * vary.
 */
final class Conditions {
  private static final int MOST_STATES = 32;

  private Conditions() {}

  static List<Curve> of(Axis axis, List<Modes.Mode> modes, boolean everyState) {
    List<Curve> curves = new ArrayList<>();
    modes.forEach(mode -> curves.add(mode.position().curve(axis)));
    if (everyState) {
      return curves;
    }
    Position position = modes.getFirst().position();
    int[] finite = position.integrand.finiteNeighbours(axis.variable());
    int[] levels = position.integrand.variables.levels();
    double[] before = Arrays.stream(finite).mapToDouble(v -> position.places[v]).toArray();
    double states = Tables.cells(finite, levels);
    Random random = new Random(axis.variable());
    for (int s = 0; finite.length > 0 && s < Math.min(states, MOST_STATES); s++) {
      int rest = s;
      for (int v : finite) {
        position.set(v, states <= MOST_STATES ? rest % levels[v] : random.nextInt(levels[v]));
        rest /= levels[v];
      }
      curves.add(position.curve(axis));
    }
    for (int side = -1; states > MOST_STATES && side <= 1; side += 2) {
      for (int v : finite) {
        push(position, axis, v, side);
      }
      curves.add(position.curve(axis));
    }
    for (int i = 0; i < finite.length; i++) {
      position.set(finite[i], before[i]);
    }
    return curves;
  }

  /** Sets a finite variable to the level that moves the axis's peak furthest to one side. */
  private static void push(Position position, Axis axis, int variable, int side) {
    int best = 0;
    double furthest = Double.NEGATIVE_INFINITY;
    for (int level = 0; level < position.integrand.variables.levels()[variable]; level++) {
      position.set(variable, level);
      double reach =
          Peak.highest(position.curve(axis)).map(peak -> side * peak.t()).orElse(furthest);
      best = reach > furthest ? level : best;
      furthest = Math.max(furthest, reach);
    }
    position.set(variable, best);
  }
}
