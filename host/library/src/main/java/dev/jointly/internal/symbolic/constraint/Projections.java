package dev.jointly.internal.symbolic.constraint;

import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.List;

/** Solves what substitution cannot, by a Newton step onto each equation in turn. */
final class Projections {
  private static final int MAX_SWEEPS = 500;
  private static final long MAX_EVALUATIONS = 20_000_000;
  private static final double STEP = 1e-7;

  private Projections() {}

  /** Moves a point towards a zero of every sum. It may not get there. */
  static void solve(List<Polynomial> sums, double[] point) {
    List<int[]> scopes = sums.stream().map(Polynomial::variables).toList();
    long evaluations = 0;
    double moved = 1;
    for (int sweep = 0; sweep < MAX_SWEEPS && moved > 1e-15; sweep++) {
      moved = 0;
      for (int i = 0; i < sums.size() && evaluations < MAX_EVALUATIONS; i++) {
        moved = Math.max(moved, project(sums.get(i), scopes.get(i), point));
        evaluations += (long) scopes.get(i).length * sums.get(i).terms().size();
      }
    }
  }

  private static double project(Polynomial sum, int[] scope, double[] point) {
    double value = sum.at(point);
    double[] slopes = new double[scope.length];
    double squares = 0;
    for (int i = 0; i < scope.length; i++) {
      double before = point[scope[i]];
      double step = STEP * (Math.abs(before) + STEP);
      point[scope[i]] += step;
      slopes[i] = (sum.at(point) - value) / step;
      point[scope[i]] = before;
      squares += slopes[i] * slopes[i];
    }
    double length = Math.abs(value) / Math.sqrt(squares);
    if (!Double.isFinite(length)) {
      return 0;
    }
    // Short steps keep to the branch on which the point started.
    double damping = Math.min(1, 0.5 / length);
    for (int i = 0; i < scope.length; i++) {
      point[scope[i]] -= damping * value * slopes[i] / squares;
    }
    return length;
  }
}
