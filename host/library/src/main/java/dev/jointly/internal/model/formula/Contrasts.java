package dev.jointly.internal.model.formula;

import dev.jointly.internal.model.formula.TermNames.Contrast;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The columns of sum, Helmert and polynomial contrasts, as R and statsmodels name them. */
final class Contrasts {
  /** A column of numbers with more values than this is hardly a factor with such contrasts. */
  private static final int MAX_LEVELS = 30;

  private static final List<String> DEGREES = List.of(".Linear", ".Quadratic", ".Cubic");

  private Contrasts() {}

  /** The columns that a suffix can name, for a factor with these levels in this order. */
  static List<Contrast> named(String variable, List<String> levels, String suffix) {
    List<Contrast> found = new ArrayList<>();
    int last = levels.size() - 1;
    for (int column = 1; column <= last && last < MAX_LEVELS; column++) {
      int k = column;
      boolean numbered = suffix.equals(Integer.toString(k));
      if (numbered || names(suffix, "[S.", levels.get(k - 1))) {
        found.add(column(variable, "sum", levels, l -> l == k - 1 ? 1 : l == last ? -1 : 0));
      }
      if (numbered || names(suffix, "[H.", levels.get(k))) {
        found.add(column(variable, "helmert", levels, l -> l < k ? -1 : l == k ? k : 0));
      }
      String degree = k <= DEGREES.size() ? DEGREES.get(k - 1) : "^" + k;
      if (suffix.equals(degree) || (k <= DEGREES.size() && suffix.equals(degree.substring(0, 2)))) {
        double[] values = polynomial(levels.size(), k);
        found.add(column(variable, "poly", levels, l -> values[l]));
      }
    }
    return found;
  }

  static Contrast column(
      String variable, String coding, List<String> levels, IntToDoubleFunction value) {
    Map<String, Double> values = new LinkedHashMap<>();
    for (int l = 0; l < levels.size(); l++) {
      values.put(levels.get(l), value.applyAsDouble(l));
    }
    return new Contrast(variable, coding, values);
  }

  private static boolean names(String suffix, String opening, String level) {
    return suffix.startsWith(opening)
        && suffix.endsWith("]")
        && TermNames.match(List.of(level), suffix.substring(opening.length(), suffix.length() - 1))
            .isPresent();
  }

  /** The discrete Chebyshev polynomial on n equally spaced points, with length 1. */
  private static double[] polynomial(int n, int degree) {
    double[] values = new double[n];
    for (int l = 0; l < n; l++) {
      double before = 0;
      values[l] = 1;
      for (int k = 0; k < degree; k++) {
        double weight = k * k * (n * n - k * k) / (4.0 * (4 * k * k - 1));
        double next = (l - (n - 1) / 2.0) * values[l] - weight * before;
        before = values[l];
        values[l] = next;
      }
    }
    double length = Math.sqrt(Arrays.stream(values).map(v -> v * v).sum());
    return IntStream.range(0, n).mapToDouble(l -> values[l] / length).toArray();
  }
}
