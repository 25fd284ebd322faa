package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/**
 * A data file in which a model's variables have empty cells.
 *
 * @param sources for each column, the index of its variable in the model, or -1
 * @param written the model's variables, with the levels that the file writes
 * @param codings for each 0/1 variable that the file writes otherwise, the value that counts as 1
 */
public record IncompleteFile(
    Path file,
    List<String> header,
    int[] sources,
    List<Variable> written,
    Map<String, String> codings,
    List<Row> rows) {
  /**
   * One row.
   *
   * @param point a coordinate for each of the model's variables, NaN where it is unknown
   */
  public record Row(long line, String[] cells, double[] point) {}

  /** The values of the empty cells. */
  @FunctionalInterface
  public interface Filling {
    /** A variable's coordinate in a row of a copy; all three count from 0. */
    double at(int copy, int row, int variable);
  }

  /** Reads a file that has a column for each variable that is not given. */
  public static IncompleteFile read(Path file, Variables variables, Given given) {
    List<String> free = variables.names(given.free());
    DataFile data = DataFile.read(file, free);
    List<Variable> written = new ArrayList<>(variables.list());
    Map<String, String> codings = new LinkedHashMap<>();
    for (int v = 0; v < written.size(); v++) {
      Variable variable = written.get(v);
      List<String> values =
          data.find(variable.name()).map(DataFile.Column::values).orElse(List.of());
      written.set(v, Places.within(file, () -> BinaryCoding.writtenWith(variable, values)));
      if (!written.get(v).equals(variable)) {
        codings.put(variable.name(), values.getLast());
      }
    }
    return CsvFile.read(
        file,
        free,
        csv -> {
          Header header = csv.header(written.stream().map(Variable::name).toList());
          int[] sources = new int[header.names().size()];
          Arrays.fill(sources, -1);
          for (int v = 0; v < written.size(); v++) {
            if (header.find(written.get(v).name()) >= 0) {
              sources[header.column(written.get(v).name())] = v;
            }
          }
          IncompleteFile read =
              new IncompleteFile(
                  file, header.names(), sources, written, codings, new ArrayList<>());
          read.readRows(csv, given);
          return read;
        });
  }

  /** A row of empty cells is a row to fill in whole. */
  private void readRows(CsvFile csv, Given given) {
    String[] empty = new String[header.size()];
    Arrays.fill(empty, "");
    for (Optional<String[]> row = csv.nextWithEmpty(); row.isPresent(); row = csv.nextWithEmpty()) {
      rows.add(
          Cells.filledLength(row.get()) == 0
              ? new Row(csv.line(), empty, given.point())
              : row(csv, CsvFile.fitted(row.get(), header.size()), given));
    }
    if (rows.isEmpty()) {
      throw new BadInputException("no rows follow the header");
    }
  }

  private Row row(CsvFile csv, String[] cells, Given given) {
    double[] point = given.point().clone();
    for (int column = 0; column < cells.length; column++) {
      int v = sources[column];
      if (v < 0) {
        cells[column] = csv.withPoint(cells[column]);
      } else if (!CsvFile.isMissing(cells[column], written.get(v))) {
        Variable variable = written.get(v);
        point[v] = csv.coordinate(cells[column], variable);
        if (given.fixes(v) && point[v] != given.point()[v]) {
          throw new BadInputException(
              "%s is %s here, but it is given as %s"
                  .formatted(
                      variable.name(), cells[column], variable.domain().text(given.point()[v])));
        }
      }
    }
    return new Row(csv.line(), cells, point);
  }

  /** Fails if a covariate has an empty cell. */
  public void requireCovariates() {
    for (Row row : rows) {
      for (int v = 0; v < written.size(); v++) {
        if (Double.isNaN(row.point[v]) && written.get(v).covariate()) {
          throw Places.bad(
              place(row),
              "the covariate %s is missing, and the model gives it no distribution to draw from"
                  .formatted(written.get(v).name()));
        }
      }
    }
  }

  /** Fails if the data have a column that {@link #write} adds. */
  public void requireNoCopyColumns() {
    if (header.contains(".imp") || header.contains(".id")) {
      throw Places.bad(
          file, "the columns .imp and .id are added to the answer, so the data must not have them");
    }
  }

  /** Where a row is, as a message names it. */
  public String place(Row row) {
    return file + ":" + row.line();
  }

  /** The same failure, said to be at a row. */
  public JointlyException at(Row row, JointlyException failure) {
    return Places.at(place(row), failure);
  }

  /**
   * Writes the long layout of mice: the data as they were with {@code .imp} 0, and then each
   * completed copy. The file appears whole or not at all.
   */
  public void write(Path target, int copies, Filling filling) {
    DrawsFile.requireWritable(target);
    OutputFile.write(
        target,
        out -> {
          CsvOutput csv = new CsvOutput(out);
          Stream.concat(Stream.of(".imp", ".id"), header.stream())
              .forEach(name -> csv.cell(csv.text(name)));
          csv.endRow();
          List<DoubleFunction<byte[]>> encoders = written.stream().map(csv::encoder).toList();
          byte[] missing = CsvOutput.MISSING;
          for (int copy = 0; copy <= copies; copy++) {
            for (int r = 0; r < rows.size(); r++) {
              Row row = rows.get(r);
              csv.cell(Integer.toString(copy).getBytes(UTF_8));
              csv.cell(Integer.toString(r + 1).getBytes(UTF_8));
              for (int column = 0; column < sources.length; column++) {
                int v = sources[column];
                if (v < 0) {
                  String cell = row.cells[column];
                  csv.cell(Cells.isMissing(cell) ? missing : csv.text(Cells.unguarded(cell)));
                } else if (!Double.isNaN(row.point[v])) {
                  csv.cell(encoders.get(v).apply(row.point[v]));
                } else {
                  csv.cell(copy == 0 ? missing : encoders.get(v).apply(filling.at(copy - 1, r, v)));
                }
              }
              csv.endRow();
            }
          }
          csv.flush();
        });
  }
}
