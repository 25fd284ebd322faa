package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads points from a CSV file whose header names variables and whose cells are their values. */
public final class PointsFile {
  private PointsFile() {}

  /**
   * One point for each row, with a coordinate for every variable. Other columns are ignored, except
   * that one for a given variable must hold its given value.
   */
  public static double[][] read(Path file, Variables variables, Given given) {
    List<String> free = variables.names(given.free());
    return CsvFile.read(file, free, csv -> states(csv, variables, given));
  }

  private static double[][] states(CsvFile csv, Variables variables, Given given) {
    List<Variable> all = List.copyOf(variables.list());
    Header header = csv.header(all.stream().map(Variable::name).toList());
    int[] columns = new int[all.size()];
    for (int v = 0; v < columns.length; v++) {
      String name = all.get(v).name();
      columns[v] = given.fixes(v) ? header.find(name) : header.column(name);
    }
    List<double[]> states = new ArrayList<>();
    csv.forEach(
        header,
        row -> {
          double[] state = given.point().clone();
          for (int v = 0; v < columns.length; v++) {
            if (columns[v] < 0) {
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
                          all.get(v).name(),
                          cell,
                          variables.describe(new int[] {v}, given.point())));
            }
          }
          states.add(state);
        });
    csv.requireNoEmptyRow("remove it, since the answers follow the rows one for one");
    if (states.isEmpty()) {
      throw new BadInputException("no points follow the header");
    }
    return states.toArray(new double[0][]);
  }
}
