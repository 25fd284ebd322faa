package dev.jointly.internal.numerics;

import java.util.Arrays;

/**
 * The ellipsoid method, for the maximum of a function with corners. Each supergradient g rules out
 * half of the ellipsoid {c + Bu : |u| ≤ 1}, and where the function is concave no point of it is
 * more than |B′g| above the centre.
 */
public final class Ellipsoid {
  /** The most that the maximum may lie above the value that is found. */
  private static final double GAP = 1e-7;

  private static final int MAX_BALLS = 12;

  private Ellipsoid() {}

  /**
   * A maximum near the origin, in coordinates whose unit is about a standard error. Unit balls are
   * searched until the best point of one lies well inside it.
   *
   * @throws dev.jointly.error.NoAnswerException if it does not converge
   */
  public static double[] maximise(Objective objective, int size) {
    double[] centre = new double[size];
    for (int ball = 0; ball < MAX_BALLS; ball++) {
      double[] best = search(objective, centre);
      double[] step = Vectors.add(best.clone(), -1, centre);
      if (Vectors.dot(step, step) < 0.5) {
        return best;
      }
      centre = best;
    }
    throw Maximiser.unconverged();
  }

  private static double[] search(Objective objective, double[] start) {
    int n = start.length;
    double[][] axes = new double[n][];
    Arrays.setAll(axes, k -> Vectors.unit(n, k));
    double[] centre = start;
    double[] best = start;
    double highest = Double.NEGATIVE_INFINITY;
    double along = n / (n + 1.0);
    double across = n == 1 ? 1 : n / Math.sqrt(n * n - 1.0);
    // The volume falls by a factor of e in each 2(n + 1) steps.
    for (int steps = 0; steps < 60 * n * (n + 1); steps++) {
      Objective.ValueAndGradient slope = objective.at(centre);
      if (!Double.isFinite(slope.value())) {
        break;
      }
      if (slope.value() > highest) {
        highest = slope.value();
        best = centre;
      }
      double[] cut = Vectors.times(axes, slope.gradient());
      double gap = Math.sqrt(Vectors.dot(cut, cut));
      objective.progress(gap);
      if (gap < GAP) {
        return best;
      }
      double[] step = new double[n];
      for (int k = 0; k < n; k++) {
        Vectors.add(step, cut[k] / gap, axes[k]);
      }
      centre = Vectors.add(centre.clone(), 1.0 / (n + 1), step);
      for (int k = 0; k < n; k++) {
        axes[k] =
            Vectors.add(Vectors.scaled(axes[k], across), (along - across) * cut[k] / gap, step);
      }
    }
    throw Maximiser.unconverged();
  }
}
