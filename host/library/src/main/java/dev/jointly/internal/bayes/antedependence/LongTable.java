package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.TITLES;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.bayes.antedependence.Panel.Layout;
import dev.jointly.internal.engine.schedule.HeapLimit;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Data with a row for each subject and time, and the polynomials and covariates to fit to them.
 *
 * @param degrees those of the mean, the log variance and φ
 */
public record LongTable(
    DataTable table,
    String id,
    String time,
    String response,
    List<Integer> degrees,
    List<String> covariates,
    List<String> varianceCovariates) {
  /** Curves are reported at this many values, or at twice the rows of the longest subject. */
  private static final int DEFAULT_CURVE_POINTS = 100;

  private static final int MAX_CURVE_POINTS = 1000;

  /** Takes copies. */
  public LongTable {
    degrees = List.copyOf(degrees);
    covariates = List.copyOf(covariates);
    varianceCovariates = List.copyOf(varianceCovariates);
  }

  /** With other covariates. */
  public LongTable with(List<String> ofMean, List<String> ofVariance) {
    return new LongTable(table, id, time, response, degrees, ofMean, ofVariance);
  }

  /** Checks the data, and sorts the rows by subject and time. */
  public Panel panel() {
    requireOneRoleEach();
    int[] rows = sortedRows();
    double[] times = at(table.numbers(time), rows);
    double[] y = at(table.numbers(response), rows);
    int[] starts = starts(rows, times);
    int[] pairStarts = new int[starts.length - 1];
    Layout layout = new Layout(starts, pairStarts);
    double[] lags = lags(layout, times);
    int points =
        Math.clamp(2L * layout.length(layout.longest()), DEFAULT_CURVE_POINTS, MAX_CURVE_POINTS);
    double rounding = 8 * Math.ulp(Vectors.largest(times));
    double first = DoubleStream.of(times).min().orElseThrow();
    PolynomialAxis timeAxis =
        PolynomialAxis.of(time, "occasions in the column " + time, times, first, rounding, points);
    PolynomialAxis lagAxis =
        PolynomialAxis.of("lag", "lags in the column " + time, lags, 0, rounding, points);
    List<Regression> parts =
        List.of(
            regression(MEAN, timeAxis, covariates, rows),
            regression(VARIANCE, timeAxis, varianceCovariates, rows),
            regression(PHI, lagAxis, List.of(), rows));
    Panel.Labels labels =
        new Panel.Labels(
            response, r -> describe(rows[r]), ones(), notes(rows.length, timeAxis, lagAxis));
    return new Panel(layout, y, parts, Optional.of(new Panel.Timing(timeAxis, lagAxis)), labels);
  }

  private Stream<String> allCovariates() {
    return Stream.concat(covariates.stream(), varianceCovariates.stream()).distinct();
  }

  private void requireOneRoleEach() {
    for (List<String> extra : List.of(covariates, varianceCovariates)) {
      List<String> names = new ArrayList<>(List.of(id, time, response));
      // Subjects may have levels of their own, so the id can be a covariate too.
      extra.stream().filter(name -> !name.equals(id)).forEach(names::add);
      for (String name : names) {
        table.column(name);
        if (names.indexOf(name) != names.lastIndexOf(name)) {
          throw new BadInputException(
              "the column %s is named twice among the id, the time, the response and the covariates"
                  .formatted(name));
        }
      }
    }
  }

  private int[] sortedRows() {
    double[] times = table.numbers(time);
    int[] rows =
        IntStream.range(0, table.rows())
            .filter(r -> table.columns().stream().anyMatch(c -> !Double.isNaN(c.cells()[r])))
            .toArray();
    if (rows.length == 0) {
      throw new BadInputException("every cell of the data is empty");
    }
    Stream.concat(Stream.of(id, time, response), allCovariates())
        .forEach(name -> requireFilled(table.column(name), rows));
    DataTable.Column ids = table.column(id);
    if (Vectors.largest(at(ids.cells(), rows)) >= 0x1p53) {
      throw new BadInputException(
          "the column %s has numbers too long to be told apart; put a letter before each"
              .formatted(id));
    }
    Comparator<Integer> bySubject =
        ids.isNumeric()
            ? Comparator.comparingDouble(r -> ids.cells()[r] + 0.0)
            : Comparator.comparing(r -> ids.text(ids.cells()[r]));
    return IntStream.of(rows)
        .boxed()
        .sorted(bySubject.thenComparingDouble(r -> times[r] + 0.0))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  private void requireFilled(DataTable.Column column, int[] rows) {
    int[] empty = IntStream.of(rows).filter(r -> Double.isNaN(column.cells()[r])).toArray();
    if (empty.length > 0) {
      throw new BadInputException(
          "%s: the cell in the column %s is empty%s; fill it in, or delete the row if the subject was not measured then"
              .formatted(
                  table.place(empty[0]),
                  column.name(),
                  empty.length == 1
                      ? ""
                      : ", as in " + Words.count(empty.length - 1, "later row")));
    }
  }

  private static double[] at(double[] cells, int[] rows) {
    return IntStream.of(rows).mapToDouble(r -> cells[r] + 0.0).toArray();
  }

  private int[] starts(int[] rows, double[] times) {
    double[] ids = at(table.column(id).cells(), rows);
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int r = 1; r < rows.length; r++) {
      if (ids[r] != ids[r - 1]) {
        starts.add(r);
      } else if (times[r] == times[r - 1]) {
        throw new BadInputException(
            "%s: %s is repeated from %s; a subject has one row for each time"
                .formatted(table.place(rows[r]), describe(rows[r]), table.place(rows[r - 1])));
      }
    }
    return starts.add(rows.length).build().toArray();
  }

  private String describe(int row) {
    DataTable.Column ids = table.column(id);
    String subject = ids.text(ids.cells()[row]);
    return "%s %s at %s %s"
        .formatted(
            id,
            ids.isNumeric() ? subject : Words.quote(subject),
            time,
            PolynomialAxis.text(table.numbers(time)[row]));
  }

  /** The lag of each pair, once for each list of times. Fills in the layout's pair starts. */
  private double[] lags(Layout layout, double[] times) {
    int[] starts = layout.starts();
    int[][] schedules =
        ArrayKey.groups(
            IntStream.range(0, layout.subjects()).toArray(),
            s -> Arrays.copyOfRange(times, starts[s], starts[s + 1]));
    long pairs =
        Stream.of(schedules).mapToLong(group -> Layout.pairs(layout.length(group[0]))).sum();
    if (pairs == 0) {
      throw new BadInputException(
          "no value of the column %s has two rows, so there are no lags to fit phi to"
              .formatted(id));
    }
    HeapLimit.require(3.0 * pairs, "the " + pairs + " pairs of a subject's rows");
    double[] lags = new double[(int) pairs];
    int pair = 0;
    for (int[] group : schedules) {
      for (int subject : group) {
        layout.pairStarts()[subject] = pair;
      }
      for (int j = starts[group[0]]; j < starts[group[0] + 1]; j++) {
        for (int k = starts[group[0]]; k < j; k++) {
          lags[pair++] = times[j] - times[k];
        }
      }
    }
    return lags;
  }

  private Regression regression(int part, PolynomialAxis axis, List<String> names, int[] rows) {
    List<Covariate> columns = names.stream().flatMap(name -> terms(name, rows).stream()).toList();
    return OrthogonalBasis.ofPolynomial(TITLES.get(part), axis, degrees.get(part), columns);
  }

  private List<Covariate> terms(String name, int[] rows) {
    int levels = Covariate.levels(table, name).size();
    if (levels == 1) {
      throw OrthogonalBasis.constant(name);
    }
    if (levels > OrthogonalBasis.MAX_TERMS) {
      throw new BadInputException(
          "the covariate %s has %s different words, and a regression may have %s coefficients"
              .formatted(name, levels, OrthogonalBasis.MAX_TERMS));
    }
    HeapLimit.require((double) rows.length * levels, "the levels of " + name);
    return Covariate.of(table, name, rows);
  }

  private Map<String, String> ones() {
    Map<String, String> ones = new LinkedHashMap<>();
    allCovariates()
        .map(table::column)
        .filter(column -> column.words().size() == 2)
        .forEach(column -> ones.put(column.name(), column.words().getLast()));
    return ones;
  }

  private List<String> notes(int used, PolynomialAxis times, PolynomialAxis lags) {
    List<String> notes = new ArrayList<>(table.notes());
    if (used < table.rows()) {
      notes.add(
          "Not counted, since every cell is empty: %s."
              .formatted(Words.count(table.rows() - used, "row")));
    }
    notes.add(
        "For mean[k] and log_variance[k], %s is %s. For phi[k], the lag is %s."
            .formatted(time, times.describe(), lags.describe()));
    if (times.origin() != 0) {
      notes.add(
          "In the coefficients, %s counts from its first value, %s."
              .formatted(time, PolynomialAxis.text(times.origin())));
    }
    if (allCovariates().findAny().isPresent()) {
      notes.add("The curves hold each covariate at its average over the rows.");
    }
    return notes;
  }
}
