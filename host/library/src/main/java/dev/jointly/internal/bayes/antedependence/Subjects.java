package dev.jointly.internal.bayes.antedependence;

import dev.jointly.antedependence.Subject;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.antedependence.Panel.Layout;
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

/** Stacks the design matrices that a caller gives for each subject. */
public final class Subjects {
  private Subjects() {}

  /** Checks the subjects and copies their numbers, in an order that does not depend on theirs. */
  public static Panel panel(List<Subject> subjects) {
    if (subjects.stream().allMatch(subject -> subject.y().length < 2)) {
      throw new BadInputException(
          "no subject has two responses, so there is nothing to fit phi to");
    }
    Subject model = subjects.stream().filter(s -> s.y().length > 1).findFirst().orElseThrow();
    for (int s = 0; s < subjects.size(); s++) {
      check(subjects.get(s), "subject " + (s + 1), model);
    }
    double[][] numbers = subjects.stream().map(Subjects::numbers).toArray(double[][]::new);
    List<Integer> order =
        IntStream.range(0, numbers.length)
            .boxed()
            .sorted(Comparator.comparing(s -> numbers[s], Arrays::compare))
            .toList();
    List<Subject> sorted = order.stream().map(subjects::get).toList();
    int[] starts = new int[sorted.size() + 1];
    Arrays.setAll(starts, s -> s == 0 ? 0 : starts[s - 1] + sorted.get(s - 1).y().length);
    Layout layout = new Layout(starts, new int[sorted.size()]);
    int[][] sharing =
        ArrayKey.groups(
            IntStream.range(0, sorted.size()).toArray(), s -> flat(sorted.get(s).w()).toArray());
    int pair = 0;
    for (int[] same : sharing) {
      for (int subject : same) {
        layout.pairStarts()[subject] = pair;
      }
      pair += sorted.get(same[0]).w().length;
    }
    List<Subject> owners = Stream.of(sharing).map(same -> sorted.get(same[0])).toList();
    return new Panel(
        layout,
        sorted.stream().flatMapToDouble(subject -> DoubleStream.of(subject.y())).toArray(),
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

  private static double[] numbers(Subject s) {
    return Stream.of(new double[][] {s.y()}, s.x(), s.z(), s.w())
        .flatMapToDouble(Subjects::flat)
        .toArray();
  }

  private static void check(Subject subject, String name, Subject model) {
    double[] y = subject.y();
    if (y.length == 0 || !DoubleStream.of(y).allMatch(Double::isFinite)) {
      throw new BadInputException(
          name + " must have at least one response, and each must be finite");
    }
    check(name + ": X", subject.x(), y.length, model.x());
    check(name + ": Z", subject.z(), y.length, model.z());
    check(name + ": W", subject.w(), Layout.pairs(y.length), model.w());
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
