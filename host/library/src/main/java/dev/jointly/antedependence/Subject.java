package dev.jointly.antedependence;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.antedependence.ArrayKey;
import dev.jointly.internal.bayes.antedependence.OrthogonalBasis;
import dev.jointly.internal.bayes.antedependence.Panel;
import dev.jointly.internal.bayes.antedependence.Panel.Layout;
import dev.jointly.internal.bayes.antedependence.Regression;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One subject's responses in time order, with design matrices of any kind.
 *
 * @param x for the mean, a row for each response
 * @param z for the log innovation variance, a row for each response
 * @param w for φ, a row for each pair of a response and an earlier one, in the order (2, 1), (3,
 *     1), (3, 2), (4, 1) and so on
 */
public record Subject(double[] y, double[][] x, double[][] z, double[][] w) {
  /** Checks the subjects and copies their numbers, in an order that does not depend on theirs. */
  public static Panel panel(List<Subject> subjects) {
    if (subjects.stream().allMatch(subject -> subject.y.length < 2)) {
      throw new BadInputException(
          "no subject has two responses, so there is nothing to fit phi to");
    }
    Subject model = subjects.stream().filter(s -> s.y.length > 1).findFirst().orElseThrow();
    for (int s = 0; s < subjects.size(); s++) {
      subjects.get(s).check("subject " + (s + 1), model);
    }
    double[][] numbers = subjects.stream().map(Subject::numbers).toArray(double[][]::new);
    List<Integer> order =
        IntStream.range(0, numbers.length)
            .boxed()
            .sorted(Comparator.comparing(s -> numbers[s], Arrays::compare))
            .toList();
    List<Subject> sorted = order.stream().map(subjects::get).toList();
    int[] starts = new int[sorted.size() + 1];
    Arrays.setAll(starts, s -> s == 0 ? 0 : starts[s - 1] + sorted.get(s - 1).y.length);
    Layout layout = new Layout(starts, new int[sorted.size()]);
    int[][] sharing =
        ArrayKey.groups(
            IntStream.range(0, sorted.size()).toArray(), s -> flat(sorted.get(s).w).toArray());
    int pair = 0;
    for (int[] same : sharing) {
      for (int subject : same) {
        layout.pairStarts()[subject] = pair;
      }
      pair += sorted.get(same[0]).w.length;
    }
    List<Subject> owners = Stream.of(sharing).map(same -> sorted.get(same[0])).toList();
    return new Panel(
        layout,
        sorted.stream().flatMapToDouble(subject -> DoubleStream.of(subject.y)).toArray(),
        List.of(
            regression(Panel.MEAN, "X", sorted, Subject::x),
            regression(Panel.VARIANCE, "Z", sorted, Subject::z),
            regression(Panel.PHI, "W", owners, Subject::w)),
        Optional.empty(),
        new Panel.Labels(
            "y",
            row -> {
              int s = layout.subjectOf(row);
              return "response %s of subject %s".formatted(row - starts[s] + 1, order.get(s) + 1);
            },
            Map.of(),
            List.of()));
  }

  private static Regression regression(
      int part, String letter, List<Subject> subjects, Function<Subject, double[][]> matrix) {
    double[][] rows = subjects.stream().map(matrix).flatMap(Stream::of).toArray(double[][]::new);
    double[][] columns = new double[rows[0].length][];
    Arrays.setAll(columns, c -> Stream.of(rows).mapToDouble(row -> row[c] + 0.0).toArray());
    return OrthogonalBasis.ofMatrix(Panel.TITLES.get(part), letter, columns);
  }

  private static DoubleStream flat(double[][] matrix) {
    return Stream.of(matrix).flatMapToDouble(DoubleStream::of);
  }

  private double[] numbers() {
    return Stream.of(new double[][] {y}, x, z, w).flatMapToDouble(Subject::flat).toArray();
  }

  private void check(String name, Subject model) {
    if (y.length == 0 || !DoubleStream.of(y).allMatch(Double::isFinite)) {
      throw new BadInputException(
          name + " must have at least one response, and each must be finite");
    }
    check(name + ": X", x, y.length, model.x);
    check(name + ": Z", z, y.length, model.z);
    check(name + ": W", w, Layout.pairs(y.length), model.w);
  }

  private static void check(String name, double[][] matrix, long rows, double[][] model) {
    if (matrix.length != rows) {
      throw new BadInputException(
          "%s must have %s, not %s".formatted(name, Words.count(rows, "row"), matrix.length));
    }
    for (int r = 0; r < rows; r++) {
      int width = Math.max(1, (model.length == 0 ? matrix : model)[0].length);
      if (matrix[r].length != width || !DoubleStream.of(matrix[r]).allMatch(Double::isFinite)) {
        throw new BadInputException(
            "%s must have %s in row %s"
                .formatted(name, Words.count(width, "finite number"), r + 1));
      }
    }
  }
}
