package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A column of data as a finite variable.
 *
 * @param values what each level is called, in sorted order
 * @param numbers the number that each level stands for in an odds ratio: 0 and 1 if there are two
 * @param levels each row's level, or {@link Pairwise#MISSING}
 */
record Item(String name, List<String> values, double[] numbers, int[] levels) {
  /** The most values of one column. */
  private static final int MAX_VALUES = 2000;

  /**
   * Reads a column. One that is constant has a single level.
   *
   * @param kept whether it is known to be no identifier
   */
  static Item of(DataTable.Column column, boolean kept) {
    String name = column.name();
    double[] present = DoubleStream.of(column.cells()).filter(x -> !Double.isNaN(x)).toArray();
    double[] distinct = column.distinct();
    String advice = "leave it out with --exclude " + name;
    if (present.length == 0) {
      throw new BadInputException("the column %s is empty; %s".formatted(name, advice));
    }
    Optional<String> evidence =
        kept ? Optional.empty() : Identifiers.evidence(column, present, distinct);
    if (evidence.isPresent()) {
      throw new BadInputException(
          "the column %s looks like an identifier, %s; %s%s"
              .formatted(
                  name,
                  evidence.get(),
                  advice,
                  column.isNumeric()
                      ? ", or if it is a measurement, fit it with --keep " + name
                      : ""));
    }
    if (distinct.length > 2 && !column.isNumeric()) {
      throw new BadInputException(
          ("the column %s has the values %s, with %s. More than two values must be numbers, and a"
                  + " missing one is NA or an empty cell; recode it, or %s")
              .formatted(
                  name,
                  Words.list(column.words().stream().map(Words::quote).toList()),
                  column.firstWord(),
                  advice));
    }
    if (distinct.length > MAX_VALUES) {
      throw new NoAnswerException(
          "the column %s has %s values, and the limit is %s; round them, or %s"
              .formatted(name, distinct.length, MAX_VALUES, advice));
    }
    List<String> values = DoubleStream.of(distinct).mapToObj(column::text).toList();
    if (values.size() == 2) {
      BinaryCoding.require("the column " + name, values);
    }
    return new Item(
        name,
        values,
        distinct.length == 2 ? new double[] {0, 1} : distinct,
        DoubleStream.of(column.cells())
            .mapToInt(
                x -> Double.isNaN(x) ? Pairwise.MISSING : Arrays.binarySearch(distinct, x + 0.0))
            .toArray());
  }

  /** A constant column as a two-valued one, if some coding has its value. */
  Optional<Item> coded(List<List<String>> codings) {
    for (List<String> coding : codings) {
      int level = coding.indexOf(values.getFirst());
      if (level >= 0) {
        int[] recoded = IntStream.of(levels).map(old -> old < 0 ? old : level).toArray();
        return Optional.of(new Item(name, coding, new double[] {0, 1}, recoded));
      }
    }
    return Optional.empty();
  }

  boolean isBinary() {
    return values.size() == 2;
  }

  boolean isConstant() {
    return IntStream.of(levels).filter(level -> level >= 0).distinct().count() == 1;
  }

  double range() {
    return numbers[numbers.length - 1] - numbers[0];
  }

  /** The numbers, moved and scaled to run from 0 to 1. */
  double[] scores() {
    return DoubleStream.of(numbers).map(x -> (x - numbers[0]) / range()).toArray();
  }

  /** The name of a level's parameter. */
  String label(int level) {
    return isBinary() ? name : name + "=" + values.get(level);
  }
}
