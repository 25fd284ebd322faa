package dev.jointly.internal.bayes.probit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.io.DataTable.Column;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks a table's columns against their roles, and sorts its rows. */
final class ProbitDataReader {
  static final int MAX_COVARIATES = 1000;
  static final int MAX_OUTCOMES = 50;

  private final DataTable table;
  private final int[] order;

  private ProbitDataReader(DataTable table) {
    this.table = table;
    double[][] keys = table.columns().stream().map(Column::cells).toArray(double[][]::new);
    order =
        IntStream.range(0, table.rows())
            .boxed()
            .sorted((a, b) -> compare(keys, a, b))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  static ProbitData read(DataTable table, List<String> binary, List<String> continuous) {
    List<String> outcomes = Stream.concat(binary.stream(), continuous.stream()).toList();
    requireOutcomes(binary.size(), outcomes.size());
    Set<String> seen = new HashSet<>();
    for (String name : outcomes) {
      table.column(name);
      if (!seen.add(name)) {
        throw new BadInputException("the column %s is named twice as an outcome".formatted(name));
      }
    }
    for (Column column : table.columns()) {
      requireFilled(table, column, seen.contains(column.name()));
    }
    return new ProbitDataReader(table).sample(binary, outcomes);
  }

  static void requireOutcomes(int binary, int all) {
    if (binary < 1) {
      throw new BadInputException("a latent probit needs a binary outcome; name one with --binary");
    }
    if (all > MAX_OUTCOMES) {
      throw new NoAnswerException(
          "there are %s outcomes, and the limit is %s".formatted(all, MAX_OUTCOMES));
    }
  }

  static void requireSize(int rows, int covariates, int outcomes) {
    if (covariates > MAX_COVARIATES) {
      throw new NoAnswerException(
          "there are %s covariates, counting indicators, and the limit is %s"
              .formatted(covariates, MAX_COVARIATES));
    }
    if (rows <= covariates + outcomes) {
      throw new BadInputException(
          "%s and %s need at least %s rows, and the data have %s"
              .formatted(
                  Words.count(covariates, "covariate"),
                  Words.count(outcomes, "outcome"),
                  covariates + outcomes + 1,
                  rows));
    }
  }

  private static void requireFilled(DataTable table, Column column, boolean outcome) {
    int[] empty =
        IntStream.range(0, table.rows()).filter(r -> Double.isNaN(column.cells()[r])).toArray();
    if (empty.length > 0) {
      throw new BadInputException(
          "%s: the column %s has an empty cell%s; this model needs complete rows, so fill or remove %s%s"
              .formatted(
                  table.place(empty[0]),
                  column.name(),
                  empty.length == 1 ? "" : ", the first of " + empty.length,
                  empty.length == 1 ? "that row" : "those rows",
                  outcome ? "" : ", or " + exclusion(column.name())));
    }
  }

  static String exclusion(String column) {
    return "leave the column out with --exclude " + column;
  }

  private static int compare(double[][] keys, int a, int b) {
    for (double[] key : keys) {
      if (key[a] != key[b]) {
        return Double.compare(key[a], key[b]);
      }
    }
    return 0;
  }

  private ProbitData sample(List<String> binary, List<String> outcomes) {
    Map<String, String> ones = new LinkedHashMap<>();
    double[][] responses = new double[outcomes.size()][];
    for (int k = 0; k < outcomes.size(); k++) {
      Column column = table.column(outcomes.get(k));
      if (k < binary.size()) {
        double one = secondOfTwo(column);
        ones.put(column.name(), column.text(one));
        responses[k] =
            IntStream.of(order).mapToDouble(r -> column.cells()[r] == one ? 1 : -1).toArray();
      } else {
        responses[k] = sorted(table.numbers(column.name()));
        requireVarying(column, "an outcome must vary");
      }
    }
    List<Column> others = table.without(outcomes).columns();
    requireSize(table.rows(), others.stream().mapToInt(this::terms).sum(), outcomes.size());
    List<String> notes = new ArrayList<>(table.notes());
    List<Covariate> covariates = new ArrayList<>();
    for (Column column : others) {
      covariates.addAll(Covariate.of(table, column.name(), order));
      if (!column.isNumeric()) {
        notes.add(coding(column.name(), column.words()));
      }
    }
    return new ProbitData(
        outcomes,
        responses,
        Collections.unmodifiableMap(ones),
        covariates,
        IntStream.of(order).map(table.index()).toArray(),
        notes);
  }

  private double[] sorted(double[] cells) {
    double[] sorted = new double[order.length];
    Arrays.setAll(sorted, r -> cells[order[r]] + 0.0);
    return sorted;
  }

  private double secondOfTwo(Column column) {
    requireVarying(column, "a binary outcome needs two values");
    double[] values = column.distinct();
    if (values.length > 2) {
      int[] counts = new int[values.length];
      int[] firsts = new int[values.length];
      for (int r = table.rows() - 1; r >= 0; r--) {
        int level = Arrays.binarySearch(values, column.cells()[r] + 0.0);
        counts[level]++;
        firsts[level] = r;
      }
      int rarest = 0;
      for (int level = 1; level < values.length; level++) {
        rarest = counts[level] <= counts[rarest] ? level : rarest;
      }
      throw new BadInputException(
          "the binary column %s must have two values, but has %s: %s; the rarest, %s, is at %s"
              .formatted(
                  column.name(),
                  values.length,
                  Words.list(
                      DoubleStream.of(values).mapToObj(column::text).map(Words::quote).toList()),
                  Words.quote(column.text(values[rarest])),
                  table.place(firsts[rarest])));
    }
    BinaryCoding.require(
        "the binary column " + column.name(),
        DoubleStream.of(values).mapToObj(column::text).toList());
    return values[1];
  }

  private static void requireVarying(Column column, String advice) {
    double first = column.cells()[0];
    if (DoubleStream.of(column.cells()).allMatch(x -> x == first)) {
      throw new BadInputException(
          "the column %s is constant, with %s in every row; %s"
              .formatted(column.name(), Words.quote(column.text(first)), advice));
    }
  }

  /** How many covariates a column makes. */
  private int terms(Column column) {
    requireVarying(column, exclusion(column.name()));
    int words = Covariate.levels(table, column.name()).size();
    if (words > 2 && 2 * words > table.rows()) {
      throw new BadInputException(
          "the column %s looks like an identifier, with %s different words in %s rows; %s"
              .formatted(column.name(), words, table.rows(), exclusion(column.name())));
    }
    return Math.max(1, words - 1);
  }

  private static String coding(String column, List<String> words) {
    return words.size() == 2
        ? "In the covariate %s, %s counts as 1 and %s as 0."
            .formatted(column, words.get(1), words.get(0))
        : "The covariate %s has an indicator for each value but %s."
            .formatted(column, words.get(0));
  }
}
