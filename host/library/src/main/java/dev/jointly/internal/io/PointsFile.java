package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * The points of a CSV file whose header names variables and whose cells are their values.
 *
 * @param points a coordinate for every variable, which is NaN for an empty cell
 * @param lines where each point is in the file
 */
public record PointsFile(Path file, double[][] points, long[] lines) {
  /**
   * Reads one point for each row. Other columns are ignored, except that one for a given variable
   * must hold its given value. Lines of separators alone at the end, which spreadsheets leave, are
   * no points.
   */
  public static PointsFile read(Path file, Variables variables, Given given) {
    List<String> free = variables.names(given.free());
    return CsvFile.read(file, free, csv -> read(file, csv, variables, given));
  }

  /** Where a point is, as a message names it. */
  public String place(int point) {
    return file + ":" + lines[point];
  }

  private static PointsFile read(Path file, CsvFile csv, Variables variables, Given given) {
    List<Variable> all = List.copyOf(variables.list());
    Header header = csv.header(all.stream().map(Variable::name).toList());
    int[] columns = new int[all.size()];
    for (int v = 0; v < columns.length; v++) {
      String name = all.get(v).name();
      columns[v] = given.fixes(v) ? header.find(name) : header.column(name);
    }
    List<double[]> states = new ArrayList<>();
    int filled = 0;
    LongStream.Builder lines = LongStream.builder();
    for (Optional<String[]> next = csv.nextWithEmpty();
        next.isPresent();
        next = csv.nextWithEmpty()) {
      double[] state = given.point().clone();
      boolean empty = Cells.filledLength(next.get()) == 0;
      String[] row = empty ? next.get() : header.fitted(next.get());
      for (int v = 0; v < columns.length && !empty; v++) {
        if (columns[v] < 0 || CsvFile.isMissing(row[columns[v]], all.get(v))) {
          continue;
        }
        String cell = row[columns[v]];
        double value = csv.coordinate(cell, all.get(v));
        if (!given.fixes(v)) {
          state[v] = value;
        } else if (value != given.point()[v]) {
          throw new BadInputException(
              "%s is %s here, but the joint is given %s"
                  .formatted(
                      all.get(v).name(), cell, variables.describe(new int[] {v}, given.point())));
        }
      }
      states.add(state);
      lines.add(csv.line());
      filled = empty ? filled : states.size();
    }
    if (filled == 0) {
      throw new BadInputException("no points follow the header");
    }
    return new PointsFile(
        file, states.subList(0, filled).toArray(new double[0][]), lines.build().toArray());
  }
}
