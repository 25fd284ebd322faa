package dev.jointly.bench;

import dev.jointly.Model;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A model to time, made from a seed.
 *
 * @param model builds the model anew where it comes from arrays, so that a timed call includes its
 *     check; a file is read once
 * @param request what asks a peer to prepare the same work, or work of the same size
 * @param arguments what names the model on the command line
 */
record Workload(
    String name, Supplier<Model> model, Map<String, Object> request, List<String> arguments) {
  /** How far weak couplings go from zero. */
  static final double WEAK = 0.3;

  static final double STRONG = 30;

  private static final double ALPHA = -0.3;
  private static final double BETA1 = 0.4;
  private static final double BETA2 = 0.6;

  /** A command on this model. */
  Object[] command(String word, Object... flags) {
    return Stream.of(Stream.of(word), arguments.stream(), Stream.of(flags))
        .flatMap(part -> part)
        .toArray();
  }

  static String strength(double spread) {
    return spread > 1 ? ", couplings ±" + (int) spread : "";
  }

  /** A binary network with every coupling drawn uniformly within ±{@code strength}. */
  static Workload dense(int nodes, double strength, long seed) {
    Random random = new Random(seed + nodes);
    double[] intercepts = random.doubles(nodes, -strength, strength).toArray();
    double[][] slopes = new double[nodes][nodes];
    for (int i = 0; i < nodes; i++) {
      for (int j = 0; j < i; j++) {
        slopes[i][j] = random.nextDouble(-strength, strength);
        slopes[j][i] = slopes[i][j];
      }
    }
    return new Workload(
        "dense, " + nodes + " nodes" + strength(strength),
        () -> Model.network(intercepts).coefficients(slopes).build(),
        Map.of("op", "dense", "intercepts", intercepts, "coefficients", slopes),
        yaml(
            "network: {family: bernoulli, intercepts: %s, coefficients: {file: %s}}"
                .formatted(Arrays.toString(intercepts), csv("", slopes))));
  }

  static Workload dense(int nodes) {
    return dense(nodes, WEAK, 0);
  }

  static Workload lattice(int rows, int cols) {
    return new Workload(
        "lattice " + rows + "×" + cols,
        () -> Model.lattice(rows, cols).alpha(ALPHA).beta1(BETA1).beta2(BETA2).build(),
        Map.of(
            "op", "lattice", "rows", rows, "cols", cols, "alpha", ALPHA, "beta1", BETA1, "beta2",
            BETA2),
        latticeFile(rows, cols, ALPHA, BETA1, BETA2));
  }

  /** A lattice whose values differ from site to site by up to ±{@code spread}. */
  static Workload perSite(int rows, int cols, double spread, long seed) {
    Random random = new Random(seed + rows);
    double[][][] values = new double[3][rows][];
    double[] centres = {ALPHA, BETA1, BETA2};
    String[] files = new String[3];
    for (int k = 0; k < centres.length; k++) {
      double centre = centres[k];
      Arrays.setAll(
          values[k], _ -> random.doubles(cols, centre - spread, centre + spread).toArray());
      files[k] = "{file: " + csv("", values[k]) + "}";
    }
    Workload plain = lattice(rows, cols);
    return new Workload(
        plain.name + ", per-site values" + strength(spread),
        () -> Model.lattice(rows, cols).alpha(values[0]).beta1(values[1]).beta2(values[2]).build(),
        plain.request,
        latticeFile(rows, cols, files[0], files[1], files[2]));
  }

  private static List<String> latticeFile(
      int rows, int cols, Object alpha, Object one, Object two) {
    return yaml(
        "lattice: {family: bernoulli, rows: %s, cols: %s, alpha: %s, beta1: %s, beta2: %s}"
            .formatted(rows, cols, alpha, one, two));
  }

  private static List<String> yaml(String text) {
    return List.of(temporary(".yaml", text).toString());
  }

  /** A file of numbers, after a header if that is not empty. */
  static Path csv(String header, double[][] rows) {
    StringBuilder text = new StringBuilder(header.isEmpty() ? "" : header + "\n");
    for (double[] row : rows) {
      StringJoiner line = new StringJoiner(",", "", "\n");
      Arrays.stream(row)
          .forEach(x -> line.add(x == (int) x ? String.valueOf((int) x) : String.valueOf(x)));
      text.append(line);
    }
    return temporary(".csv", text.toString());
  }

  /** Each UAI file in a folder, with the evidence file beside it if there is one. */
  static List<Workload> files(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().endsWith(".uai"))
          .sorted()
          .map(file -> file(String.valueOf(file.getFileName()), file))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Workload file(String name, Path file) {
    Path evidence = Path.of(file + ".evid");
    boolean observed = Files.exists(evidence);
    Model model = observed ? Model.readUai(file, evidence) : Model.read(file);
    return new Workload(
        name,
        () -> model,
        Map.of("op", "uai", "path", file.toAbsolutePath().toString()),
        observed
            ? List.of(file.toString(), "--evidence", evidence.toString())
            : List.of(file.toString()));
  }

  /** A file that lasts as long as the process. */
  static Path temporary(String suffix, String text) {
    try {
      Path file = Files.writeString(Files.createTempFile("jointly-bench", suffix), text);
      file.toFile().deleteOnExit();
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
