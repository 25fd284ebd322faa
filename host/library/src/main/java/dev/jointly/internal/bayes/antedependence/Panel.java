package dev.jointly.internal.bayes.antedependence;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** The subjects' responses and their three regressions, checked and in a fixed order. */
public final class Panel {
  public static final int MEAN = 0;
  public static final int VARIANCE = 1;
  public static final int PHI = 2;
  public static final int PARTS = 3;

  /** What messages call each regression. */
  public static final List<String> TITLES = List.of("the mean", "the log variance", "phi");

  /**
   * Where each subject's numbers are.
   *
   * @param starts each subject's first row, and then the count of rows
   * @param pairStarts each subject's first pair; subjects with the same lags share their pairs
   */
  public record Layout(int[] starts, int[] pairStarts) {
    public static long pairs(int rows) {
      return (long) rows * (rows - 1) / 2;
    }

    int subjects() {
      return pairStarts.length;
    }

    int length(int subject) {
      return starts[subject + 1] - starts[subject];
    }

    IntStream rows(int subject) {
      return IntStream.range(starts[subject], starts[subject + 1]);
    }

    public int subjectOf(int row) {
      int found = Arrays.binarySearch(starts, row);
      return found < 0 ? -found - 2 : found;
    }

    /** The pair of a subject's row j with its row 0. Those with rows 1 to j − 1 follow. */
    int firstPair(int subject, int j) {
      return pairStarts[subject] + (int) pairs(j);
    }

    /** The first of the subjects with the most rows. */
    int longest() {
      int longest = 0;
      for (int s = 1; s < subjects(); s++) {
        longest = length(s) > length(longest) ? s : longest;
      }
      return longest;
    }
  }

  /** The axes of polynomials. */
  record Timing(PolynomialAxis times, PolynomialAxis lags) {}

  /**
   * What the numbers are called.
   *
   * @param place a row in the user's words
   */
  public record Labels(
      String response, IntFunction<String> place, Map<String, String> ones, List<String> notes) {}

  final Layout layout;
  final double[] y;
  final List<Regression> parts;
  final Optional<Timing> timing;
  final Labels labels;

  public Panel(
      Layout layout, double[] y, List<Regression> parts, Optional<Timing> timing, Labels labels) {
    this.layout = layout;
    this.y = y;
    this.parts = parts;
    this.timing = timing;
    this.labels = labels;
  }

  Regression part(int part) {
    return parts.get(part);
  }

  /** Where a part's coefficients start among those of all three; their count for {@link #PARTS}. */
  int offset(int part) {
    return parts.stream().limit(part).mapToInt(Regression::size).sum();
  }

  double[] slice(double[] theta, int part) {
    return Arrays.copyOfRange(theta, offset(part), offset(part + 1));
  }

  double[] means(double[] beta, boolean logLink) {
    double[] linear = part(MEAN).fitted(beta);
    return logLink ? Arrays.stream(linear).map(Math::exp).toArray() : linear;
  }

  double[] residuals(double[] beta, boolean logLink) {
    return Vectors.add(y.clone(), -1, means(beta, logLink));
  }

  /** Σ_{k&lt;j} weights[pair j, k]·values[k], for a subject's row j. */
  double lagged(int subject, int j, double[] weights, double[] values) {
    int pair = layout.firstPair(subject, j);
    int start = layout.starts[subject];
    double sum = 0;
    for (int k = 0; k < j; k++) {
      sum += weights[pair + k] * values[start + k];
    }
    return sum;
  }

  /** The same design, with responses drawn from the model. */
  Panel simulate(double[] theta, boolean logLink, RandomGenerator random) {
    double[] logVariances = part(VARIANCE).fitted(slice(theta, VARIANCE));
    double[] phi = part(PHI).fitted(slice(theta, PHI));
    double[] drawn = new double[y.length];
    for (int s = 0, row = 0; s < layout.subjects(); s++) {
      for (int j = 0; j < layout.length(s); j++, row++) {
        drawn[row] =
            lagged(s, j, phi, drawn) + Math.exp(logVariances[row] / 2) * random.nextGaussian();
      }
    }
    Vectors.add(drawn, 1, means(slice(theta, MEAN), logLink));
    return new Panel(layout, drawn, parts, timing, labels);
  }
}
