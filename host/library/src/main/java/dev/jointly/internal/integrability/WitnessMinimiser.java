package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Looks for a point where a function is low. It only proposes witnesses, and so proves nothing.
 * Continuous variables stay strictly inside their ranges.
 */
record WitnessMinimiser(ProofScope scope) {
  /** The relative width of the neighbourhood that stands for a point of a continuous variable. */
  static final double NEAR = 1e-9;

  private static final double[] DISTANCES = {1, 2, 0.5, 5, 0.1, 20, 1e-3, 1e3, 1e-6, 1e6, 1e9};
  private static final double[] FRACTIONS = {0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 0.99, 1e-6, 1 - 1e-6};
  private static final int MAX_LEVELS = 64;
  private static final int REFINEMENTS = 40;

  /** Values of a variable at many scales, the plainest first. */
  double[] candidates(int variable) {
    if (scope.isFinite(variable)) {
      int levels = scope.variables().levels()[variable];
      int count = Math.min(levels, MAX_LEVELS);
      return IntStream.range(0, count)
          .mapToDouble(i -> Math.rint(i * (levels - 1.0) / Math.max(1, count - 1)))
          .toArray();
    }
    Range range = scope.range(variable);
    double origin = Math.clamp(0.0, range.start(), range.high());
    DoubleStream values =
        range.isBounded()
            ? Arrays.stream(FRACTIONS)
                .map(fraction -> range.low() + fraction * (range.high() - range.low()))
            : DoubleStream.concat(
                DoubleStream.of(origin),
                Arrays.stream(DISTANCES).flatMap(d -> DoubleStream.of(origin + d, origin - d)));
    return values
        .map(y -> range.whole() ? Math.rint(y) + 0.0 : y)
        .filter(y -> holds(variable, y))
        .distinct()
        .toArray();
  }

  private boolean holds(int variable, double y) {
    Range range = scope.range(variable);
    return range.whole()
        ? y >= range.low() && y <= range.high()
        : y > range.start() && y < range.high();
  }

  /** Moves some variables to their plainest values. */
  void centre(int[] variables, double[] point) {
    for (int v : variables) {
      point[v] =
          scope.isFinite(v)
                  || scope.range(v).equals(Range.REAL)
                  || scope.range(v).equals(Range.COUNT)
              ? 0
              : candidates(v)[0];
    }
  }

  /** Moves some variables to seeded values among their first few candidates, off round numbers. */
  void randomise(int[] variables, double[] point, int few, SplittableRandom random) {
    for (int v : variables) {
      double[] values = candidates(v);
      point[v] =
          values[random.nextInt(scope.isFinite(v) ? values.length : Math.min(few, values.length))];
      if (scope.isContinuous(v)) {
        double distanceToEnd =
            Math.min(point[v] - scope.range(v).start(), scope.range(v).high() - point[v]);
        double step = Math.min(distanceToEnd, Math.max(0.1, Math.abs(point[v])));
        point[v] += step * random.nextInt(11, 99) / 1000;
      }
    }
  }

  /** An interval of positive measure that starts at a coordinate. */
  Interval neighbourhood(int variable, double y) {
    if (!scope.isContinuous(variable)) {
      return Interval.of(y);
    }
    double distanceToEnd = Math.min(y == 0 ? 1 : Math.abs(y), scope.range(variable).high() - y);
    return new Interval(y, Math.nextUp(y + NEAR * distanceToEnd));
  }

  /** Coordinate descent, until a function is below a goal. Returns its last value. */
  double coordinateDescent(
      ToDoubleFunction<double[]> function,
      int[] variables,
      double[] point,
      int rounds,
      double goal) {
    double least = function.applyAsDouble(point);
    least = Double.isNaN(least) ? Double.POSITIVE_INFINITY : least;
    for (int round = 0; round < rounds; round++) {
      double before = least;
      for (int v : variables) {
        for (double y : candidates(v)) {
          least = least < goal ? least : attempt(function, point, v, y, least);
        }
        double step = scope.isFinite(v) ? 0 : Math.max(Math.abs(point[v]), 0.01) / 2;
        for (int i = 0; i < REFINEMENTS && step != 0 && least >= goal; i++) {
          double y = scope.range(v).whole() ? Math.rint(point[v] + step) : point[v] + step;
          double next =
              holds(v, y) && Math.abs(y) < 1e12 ? attempt(function, point, v, y, least) : least;
          step *= next < least ? 1 : -0.7;
          least = next;
        }
      }
      if (least == before) {
        break;
      }
    }
    return least;
  }

  private static double attempt(
      ToDoubleFunction<double[]> function, double[] point, int v, double y, double least) {
    double old = point[v];
    point[v] = y;
    double value = function.applyAsDouble(point);
    if (value < least && Double.isFinite(value)) {
      return value;
    }
    point[v] = old;
    return least;
  }
}
