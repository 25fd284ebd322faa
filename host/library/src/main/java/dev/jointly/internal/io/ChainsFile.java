package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.internal.files.OutputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Writes what Markov chains give as CSV. Each file appears whole or not at all. */
public final class ChainsFile {
  /** One draw of one quantity. */
  @FunctionalInterface
  public interface Values {
    /** All three count from 0. */
    double get(int chain, int quantity, int iteration);
  }

  private ChainsFile() {}

  /** Writes a row for each draw, after the three index columns of R's package posterior. */
  public static void writeDraws(
      Path file, List<String> names, int chains, int length, Values values) {
    DrawsFile.requireWritable(file);
    OutputFile.write(
        file,
        out -> {
          CsvOutput csv = new CsvOutput(out);
          header(csv, List.of(".chain", ".iteration", ".draw"), names);
          for (int chain = 0; chain < chains; chain++) {
            for (int i = 0; i < length; i++) {
              csv.cell(number(chain + 1));
              csv.cell(number(i + 1));
              csv.cell(number(chain * length + i + 1));
              for (int quantity = 0; quantity < names.size(); quantity++) {
                csv.cell(number(values.get(chain, quantity, i)));
              }
              csv.endRow();
            }
          }
          csv.flush();
        });
  }

  /** Writes a row for each row of the data, which {@code row} counts from 1. */
  public static void writeLatent(Path file, List<String> outcomes, double[][] means) {
    DrawsFile.requireWritable(file);
    OutputFile.write(
        file,
        out -> {
          CsvOutput csv = new CsvOutput(out);
          header(csv, List.of("row"), outcomes.stream().map(name -> "xi[" + name + "]").toList());
          for (int row = 0; row < means.length; row++) {
            csv.cell(number(row + 1));
            for (double mean : means[row]) {
              csv.cell(Double.isNaN(mean) ? new byte[0] : number(mean));
            }
            csv.endRow();
          }
          csv.flush();
        });
  }

  private static void header(CsvOutput csv, List<String> indices, List<String> names)
      throws IOException {
    indices.forEach(name -> csv.cell(csv.text(name)));
    names.forEach(name -> csv.cell(csv.text(name)));
    csv.endRow();
  }

  private static byte[] number(Number value) {
    return value.toString().getBytes(UTF_8);
  }
}
