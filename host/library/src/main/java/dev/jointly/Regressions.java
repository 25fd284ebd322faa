package dev.jointly;

import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.io.regression.Importer;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A table of fitted regressions, as a model file that keeps their standard errors.
 *
 * <pre>{@code
 * Regressions.read(Path.of("coefficients.csv"), Path.of("data.csv")).write(Path.of("model.yaml"));
 * }</pre>
 */
public final class Regressions {
  private final ModelWriter file;
  private final List<String> notes;

  private Regressions(Importer importer) {
    file = importer.file();
    notes = importer.notes();
  }

  /** Reads a table whose terms can be understood without the data. */
  public static Regressions read(Path table) {
    return new Regressions(new Importer(table, Optional.empty()));
  }

  /** Reads a table, with the levels of factors and the reference point taken from the data. */
  public static Regressions read(Path table, Path data) {
    return new Regressions(new Importer(table, Optional.of(data)));
  }

  /** The responses, and then the covariates. */
  public List<Variable> variables() {
    return file.variables();
  }

  /** What was assumed, such as which value of a response counts as 1. */
  public List<String> notes() {
    return notes;
  }

  /** The text of the model file. */
  public String text() {
    return file.text();
  }

  /** Writes the model file, whole or not at all. */
  public void write(Path model) {
    file.write(model);
  }
}
