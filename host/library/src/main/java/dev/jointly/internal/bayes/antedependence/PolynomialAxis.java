package dev.jointly.internal.bayes.antedependence;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The argument of a polynomial: the times of the rows, or the lags of their pairs.
 *
 * @param plural what messages call the values
 * @param origin where the reported powers count from
 * @param distinct how many different values there are
 * @param points where the curve is reported: at each different value, or else on an even grid
 */
record PolynomialAxis(
    String name, String plural, double[] values, double origin, int distinct, double[] points) {
  private static final int MAX_DEGREE = 20;
  private static final int GRID_POINTS = 25;

  /** Values that are no more than {@code rounding} apart count as one. */
  static PolynomialAxis of(
      String name, String plural, double[] values, double origin, double rounding, int maxPoints) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    int distinct = 0;
    for (double value : sorted) {
      if (distinct == 0 || value - sorted[distinct - 1] > rounding) {
        sorted[distinct++] = value;
      }
    }
    double[] points =
        distinct <= maxPoints
            ? Arrays.copyOf(sorted, distinct)
            : grid(sorted[0], sorted[distinct - 1]);
    return new PolynomialAxis(name, plural, values, origin, distinct, points);
  }

  private static double[] grid(double first, double last) {
    return IntStream.range(0, GRID_POINTS)
        .mapToDouble(k -> first + (last - first) * k / (GRID_POINTS - 1))
        .toArray();
  }

  void requireDegree(int degree, String what) {
    if (degree >= distinct) {
      throw new BadInputException(
          "the degree of %s is %s, which is too high: there are %s different %s, so it can be at most %s"
              .formatted(what, degree, distinct, plural, distinct - 1));
    }
    if (degree < 0 || degree > MAX_DEGREE) {
      throw new BadInputException(
          "the degree of %s must be from 0 to %s, not %s".formatted(what, MAX_DEGREE, degree));
    }
  }

  /** The index of the point that is nearest to a value. */
  int nearest(double value) {
    int found = Arrays.binarySearch(points, value);
    int above = Math.min(found < 0 ? -found - 1 : found, points.length - 1);
    return above > 0 && value - points[above - 1] < points[above] - value ? above - 1 : above;
  }

  /** The points in words. */
  String describe() {
    String range = " from %s to %s".formatted(text(points[0]), text(points[points.length - 1]));
    double step = (points[points.length - 1] - points[0]) / (points.length - 1);
    if (distinct > points.length) {
      return "%s evenly spaced values%s, since there are %s different %s"
          .formatted(points.length, range, distinct, plural);
    }
    boolean even =
        points.length > 3
            && IntStream.range(1, points.length)
                .allMatch(k -> Math.abs(points[k] - points[k - 1] - step) < 1e-6 * step);
    return even
        ? "each value%s in steps of %s".formatted(range, text(step))
        : Words.list(DoubleStream.of(points).mapToObj(PolynomialAxis::text).toList());
  }

  static String text(double value) {
    return Words.number(value, 13);
  }
}
