package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.internal.files.InputFile;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.Tables;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/** Writes a dense grid of probabilities, as .npy or as a long .csv. */
public final class GridFile {
  private GridFile() {}

  /** Fails if a grid could not be written there, so that the caller can find out before working. */
  public static void requireWritable(Path file) {
    if (!NpyFile.hasExtension(file) && !InputFile.extension(file).equals("csv")) {
      throw Places.bad(file, "a grid's file name must end in .csv or .npy");
    }
    OutputFile.requireWritable(file);
  }

  /**
   * Writes the grid in the format that the file's name asks for. The file appears whole or not at
   * all.
   *
   * @param probabilities in row-major order over {@code axes}: the last runs fastest
   */
  public static void write(Path file, List<Variable> axes, double[] probabilities) {
    requireWritable(file);
    int[] shape = axes.stream().mapToInt(axis -> axis.levelNames().size()).toArray();
    int[] scope = IntStream.range(0, shape.length).toArray();
    if (Tables.cells(scope, shape) != probabilities.length) {
      throw new IllegalArgumentException("the probabilities do not fill the axes");
    }
    OutputFile.write(
        file,
        out -> {
          if (NpyFile.hasExtension(file)) {
            NpyFile.write(out, shape, probabilities);
          } else {
            writeCsv(out, axes, probabilities);
          }
        });
  }

  /** The name of the column of probabilities: p, with underscores added while a variable has it. */
  static String probabilityColumn(List<Variable> axes) {
    List<String> taken = axes.stream().map(Variable::name).toList();
    String name = "p";
    while (taken.contains(name)) {
      name += "_";
    }
    return name;
  }

  private static void writeCsv(OutputStream out, List<Variable> axes, double[] probabilities)
      throws IOException {
    CsvOutput csv = new CsvOutput(out);
    axes.forEach(axis -> csv.cell(csv.text(axis.name())));
    csv.cell(csv.text(probabilityColumn(axes)));
    csv.endRow();
    List<DoubleFunction<byte[]>> encoders = axes.stream().map(csv::encoder).toList();
    int[] shape = axes.stream().mapToInt(axis -> axis.levelNames().size()).toArray();
    int[] scope = IntStream.range(0, shape.length).toArray();
    int[] state = new int[shape.length];
    for (int row = 0; row < probabilities.length; row++) {
      Tables.locate(row, scope, shape, state);
      for (int axis : scope) {
        csv.cell(encoders.get(axis).apply(state[axis]));
      }
      csv.cell(Double.toString(probabilities[row]).getBytes(UTF_8));
      csv.endRow();
    }
    csv.flush();
  }
}
