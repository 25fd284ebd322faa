package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.internal.files.OutputFile;
import dev.jointly.variable.Range;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the distributions of empty cells as CSV, in long form. */
public final class PredictionsFile {
  /** Lists the cells. */
  @FunctionalInterface
  public interface Content {
    /** Writes each cell, in order. */
    void writeTo(PredictionsFile out) throws IOException;
  }

  private final CsvOutput csv;
  private final Map<String, byte[]> encoded = new HashMap<>();

  private PredictionsFile(CsvOutput csv) {
    this.csv = csv;
  }

  /**
   * Writes the file whole or not at all.
   *
   * @param labels the names of the columns that say which cell a line is about
   */
  public static void write(Path file, List<String> labels, Content content) {
    DrawsFile.requireWritable(file);
    OutputFile.write(
        file,
        stream -> {
          PredictionsFile out = new PredictionsFile(new CsvOutput(stream));
          labels.forEach(out::text);
          List.of("level", "probability", "mean", "sd").forEach(out::text);
          out.csv.endRow();
          content.writeTo(out);
          out.csv.flush();
        });
  }

  /** A finite cell: a line for each level. */
  public void levels(List<String> labels, List<String> levels, double[] probabilities)
      throws IOException {
    for (int level = 0; level < probabilities.length; level++) {
      labels.forEach(this::text);
      text(levels.get(level));
      numbers(probabilities[level], Double.NaN, Double.NaN);
    }
  }

  /** A cell that ranges over numbers. */
  public void moments(List<String> labels, double mean, double sd) throws IOException {
    labels.forEach(this::text);
    csv.cell(CsvOutput.MISSING);
    numbers(Double.NaN, mean, sd);
  }

  private void text(String text) {
    csv.cell(encoded.computeIfAbsent(text, csv::text));
  }

  private void numbers(double... values) throws IOException {
    for (double value : values) {
      csv.cell(Double.isNaN(value) ? CsvOutput.MISSING : Range.REAL.text(value).getBytes(UTF_8));
    }
    csv.endRow();
  }
}
