package dev.jointly.internal.fit;

import dev.jointly.internal.io.DataTable;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Tells a column that labels subjects or groups from one that measures something. */
final class Identifiers {
  /** Fewer rows than this may all differ by chance. */
  private static final int MIN_ROWS = 8;

  /** Rating scales, months and the doses of a balanced design have no more values than this. */
  private static final int LONGEST_SCALE = 12;

  /** Not id2 or ID_2: a questionnaire numbers its items so. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?i:(.*[^\\p{L}])?id|id[^\\p{L}\\p{N}]+\\p{L}.*|[psu]id|(subj(ect)?|participant|patient|respondent|person|case|record|user|household|cluster)["
              + " ._]?(id|no|nr|num|number|code)"
              + "|subj(ect)?|participant|respondent)|.*\\p{Ll}I[dD]");

  private Identifiers() {}

  /**
   * Why a column is an identifier, if it is.
   *
   * @param present the cells that are not missing, in the file's order
   * @param distinct their values, sorted
   */
  static Optional<String> evidence(DataTable.Column column, double[] present, double[] distinct) {
    if (!DoubleStream.of(distinct).allMatch(x -> x == Math.rint(x))) {
      return Optional.empty();
    }
    if (present.length >= MIN_ROWS && distinct.length == present.length) {
      return Optional.of("since no two rows have the same value");
    }
    if (distinct.length > 2 && NAME.matcher(column.name()).matches()) {
      return Optional.of("by its name");
    }
    if (distinct.length <= LONGEST_SCALE || !column.isNumeric()) {
      return Optional.empty();
    }
    int[] counts = new int[distinct.length];
    int runs = 0;
    int rises = 0;
    for (int r = 0; r < present.length; r++) {
      counts[Arrays.binarySearch(distinct, present[r] + 0.0)]++;
      runs += r == 0 || present[r] != present[r - 1] ? 1 : 0;
      rises += r > 0 && present[r] > present[r - 1] ? 1 : 0;
    }
    if (isDealtOut(distinct, counts, present.length)) {
      return Optional.of(
          "since its %s values share the rows more evenly than chance would"
              .formatted(counts.length));
    }
    // A file may be sorted by a measurement. A label's blocks come in no order, or count from 1.
    boolean counting = present[0] == 1 && distinct[0] == 1 && distinct[distinct.length - 1] == runs;
    boolean sorted = !counting && (rises == 0 || rises == runs - 1);
    return runs == counts.length && present.length >= 2 * runs && !sorted
        ? Optional.of("since each of its %s values has one block of rows".formatted(runs))
        : Optional.empty();
  }

  /**
   * Whether the counts vary too little for a sample. Whatever a measurement's distribution,
   * Pearson's statistic against equal shares is about χ² or larger.
   */
  private static boolean isDealtOut(double[] distinct, int[] counts, int rows) {
    double span = distinct[distinct.length - 1] - distinct[0] + 1;
    // Among rare values, those that never occur are part of the variation.
    boolean allRepeat = IntStream.of(counts).allMatch(count -> count > 1);
    double values = allRepeat && rows >= 3L * counts.length ? counts.length : span;
    double squares = IntStream.of(counts).mapToDouble(count -> (double) count * count).sum();
    double ratio = (squares * values / rows - rows) / (values - 1);
    // Wilson and Hilferty's normal approximation to χ², at a chance of about 1 in 30,000.
    double variance = 2 / (9 * (values - 1));
    return (allRepeat && IntStream.of(counts).allMatch(count -> count == counts[0]))
        || Math.cbrt(ratio) < 1 - variance - 4 * Math.sqrt(variance);
  }
}
