package dev.jointly.internal.io;

import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.files.Places;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.IntToDoubleFunction;

/** Writes draws as CSV: a header of names, and a row for each draw. */
public final class DrawsFile {
  private DrawsFile() {}

  /** Fails if draws could not be written there, so that the caller can find out before working. */
  public static void requireWritable(Path file) {
    if (NpyFile.hasExtension(file)) {
      throw Places.bad(file, "draws are written as CSV, so the name must not end in .npy");
    }
    OutputFile.requireWritable(file);
  }

  /** Takes each variable's coordinate by draw. The file appears whole or not at all. */
  public static void write(
      Path file, List<Variable> variables, List<IntToDoubleFunction> columns, int count) {
    requireWritable(file);
    OutputFile.write(
        file,
        out -> {
          CsvOutput csv = new CsvOutput(out);
          variables.forEach(variable -> csv.cell(csv.text(variable.name())));
          csv.endRow();
          List<DoubleFunction<byte[]>> encoders = variables.stream().map(csv::encoder).toList();
          for (int draw = 0; draw < count; draw++) {
            for (int v = 0; v < columns.size(); v++) {
              csv.cell(encoders.get(v).apply(columns.get(v).applyAsDouble(draw)));
            }
            csv.endRow();
          }
          csv.flush();
        });
  }
}
