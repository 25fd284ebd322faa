package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Tables;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A UAI file's tables as they are written. The format has a scope's last variable run fastest, but
 * pgmpy and pyAgrum write other orders under the same header.
 *
 * @param notes each table's comment, with the spaces before it: that of its scope in a {@code
 *     BAYES} file, and of its size in a {@code MARKOV} one
 * @param comments how many comments the file has
 */
record UaiTables(
    boolean bayes, int[] levels, List<Factor> factors, List<String> notes, int comments) {
  /** How far from 1 a distribution may sum, once its entries are rounded to two places. */
  private static final double ROUNDING = 0.05;

  private static final Pattern CHILD_NAME = Pattern.compile(" {3}# \\S.*");
  private static final Pattern AXES = Pattern.compile(" *# *\\{([0-9, ]*)\\} *");
  private static final String LIKE_PYAGRUM =
      "the comments are like pyAgrum's, whose tables are in another order, but are not just as it"
          + " writes them; use its file unedited, or ";
  private static final Pattern INDENTED_ROW = Pattern.compile(" {2}\\S.*");
  private static final String AS_WRITTEN =
      "if the last variable of each scope runs fastest, as the format has it, write MARKOV for"
          + " BAYES";

  /** The same tables, each with its variables from the slowest to the fastest. */
  List<Factor> inStandardOrder(String text) {
    if (!bayes) {
      if (notes.stream().noneMatch(AXES.asMatchPredicate())) {
        requireNoLostComments(text, UaiTables::firstFastest);
        return factors;
      }
      if (!text.contains("# nbr Nodes")) {
        throw new BadInputException(
            LIKE_PYAGRUM + "remove the comments if the last variable of each scope runs fastest");
      }
      return IntStream.range(0, factors.size()).mapToObj(this::byListedAxes).toList();
    }
    // pyAgrum names the child after each scope, and has no other comments.
    if (comments == factors.size() && notes.stream().allMatch(CHILD_NAME.asMatchPredicate())) {
      return factors.stream().map(UaiTables::firstParentFastest).toList();
    }
    if (isNetwork() && isChildSlowest(text)) {
      return factors.stream().map(UaiTables::firstFastest).toList();
    }
    if (notes.stream().anyMatch(note -> !note.isEmpty())
        && matters(UaiTables::firstParentFastest)) {
      throw new BadInputException(LIKE_PYAGRUM + AS_WRITTEN);
    }
    requireNoLostComments(text, UaiTables::firstParentFastest);
    return factors;
  }

  /** Without its comments, pyAgrum's file shows only in how its lines are laid out. */
  private void requireNoLostComments(String text, UnaryOperator<Factor> order) {
    if (hasPyAgrumLines(text) && matters(order)) {
      throw new BadInputException(
          "the file is laid out like pyAgrum's, whose tables are in another order, but lacks the"
              + " comments that say so; use its file unedited, or remove the spaces that begin its"
              + " lines if the last variable of each scope runs fastest");
    }
  }

  /**
   * pyAgrum writes two blank lines after the scopes of a network, and one after those of a field.
   * It indents each row by two spaces. So do many who write a field by hand, but they put no space
   * after each row, and no two blank lines at the end.
   */
  private boolean hasPyAgrumLines(String text) {
    List<String> next = text.lines().skip(4L + factors.size()).limit(4).toList();
    int blanks = bayes ? 2 : 1;
    return next.size() > blanks + 1
        && next.stream().limit(blanks).allMatch(String::isEmpty)
        && !next.get(blanks).isEmpty()
        && INDENTED_ROW.matcher(next.get(blanks + 1)).matches()
        && (bayes || next.get(blanks + 1).endsWith(" ") || text.endsWith("\n\n\n"));
  }

  /** pyAgrum lists a MARKOV table's variables after its size, from the fastest to the slowest. */
  private Factor byListedAxes(int t) {
    Factor table = factors.get(t);
    Matcher listed = AXES.matcher(notes.get(t));
    List<String> axes =
        listed.matches() ? List.of(listed.group(1).strip().split(" *, *", -1)) : List.of();
    List<String> scope = IntStream.of(table.variables()).mapToObj(Integer::toString).toList();
    if (axes.size() != scope.size() || !axes.containsAll(scope)) {
      throw new BadInputException(
          "pyAgrum gives the order of each table's variables in a comment such as # {0, 1}, but table %s has none that fits its scope"
              .formatted(t + 1));
    }
    return firstFastest(
        new Factor(axes.stream().mapToInt(Integer::parseInt).toArray(), table.logValues()));
  }

  /** Whether each variable is the child, which comes last, in just one table. */
  private boolean isNetwork() {
    return factors.size() == levels.length
        && factors.stream().allMatch(table -> table.variables().length > 0)
        && factors.stream().mapToInt(UaiTables::child).distinct().count() == levels.length;
  }

  /**
   * Whether the tables are in pgmpy's order, which shows in the entries that sum to 1. Tables that
   * are normalised in neither order, as when evidence has been absorbed, stay as they are.
   */
  private boolean isChildSlowest(String text) {
    int standard = 0;
    int reversed = 0;
    int misfit = 0;
    for (int t = 0; t < factors.size(); t++) {
      Factor table = factors.get(t);
      int others = table.logValues().length / levels[child(table)];
      double fastest = normalisationError(table, levels[child(table)], 1);
      double slowest = normalisationError(table, 1, others);
      standard += isBetter(fastest, slowest) ? 1 : 0;
      reversed += isBetter(slowest, fastest) ? 1 : 0;
      misfit = misfit == 0 && slowest > ROUNDING ? t + 1 : misfit;
    }
    if (reversed > standard && misfit > 0) {
      throw new BadInputException(
          "some tables sum to 1 only in pgmpy's order, with the child slowest, but table %s does not sum to 1 in that order; correct it, or %s"
              .formatted(misfit, AS_WRITTEN));
    }
    if (reversed == standard
        && misfit == 0
        && hasPgmpyLines(text)
        && matters(UaiTables::firstFastest)) {
      throw new BadInputException(
          "the file is laid out like pgmpy's, and its tables sum to 1 both in pgmpy's order and in"
              + " the standard one; "
              + AS_WRITTEN);
    }
    return reversed > standard;
  }

  /** pgmpy writes each table on one line, one blank line in all, and no final line feed. */
  private boolean hasPgmpyLines(String text) {
    return !text.endsWith("\n") && text.lines().count() == 5 + 3L * factors.size();
  }

  private static boolean isBetter(double error, double other) {
    return error <= ROUNDING && other > 2 * error + 1e-9;
  }

  /** The largest |Σ p − 1| over the child's levels, given the strides of parents and child. */
  private double normalisationError(Factor table, int parentStride, int childStride) {
    int count = levels[child(table)];
    double[] logs = table.logValues();
    double largest = 0;
    for (int parents = 0; parents < logs.length / count; parents++) {
      double sum = 0;
      for (int level = 0; level < count; level++) {
        sum += Math.exp(logs[parents * parentStride + level * childStride]);
      }
      largest = Math.max(largest, Math.abs(sum - 1));
    }
    return largest;
  }

  /** Whether another order of the entries gives another model. */
  private boolean matters(UnaryOperator<Factor> order) {
    int[] state = new int[levels.length];
    return factors.stream()
        .anyMatch(table ->
            !Arrays.equals(
                table.logValues(),
                Tables.restrict(order.apply(table), table.variables(), state, levels).logValues()));
  }

  private static int child(Factor table) {
    return table.variables()[table.variables().length - 1];
  }

  private static Factor firstFastest(Factor table) {
    return withReversed(table, table.variables().length);
  }

  private static Factor firstParentFastest(Factor table) {
    return withReversed(table, table.variables().length - 1);
  }

  /** The same entries, with the first {@code count} variables of the scope in reverse. */
  private static Factor withReversed(Factor table, int count) {
    int[] scope = table.variables().clone();
    for (int axis = 0; axis < count; axis++) {
      scope[axis] = table.variables()[count - 1 - axis];
    }
    return new Factor(scope, table.logValues());
  }
}
