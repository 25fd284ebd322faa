package dev.jointly.bench;

import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.LatentProbit;
import dev.jointly.McmcOptions;
import dev.jointly.Settings;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.numerics.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of the latent probit: beside Stan, and on ten times the rows. */
final class ProbitPosteriors {
  private static final List<String> OUTCOMES = List.of("y1", "y2", "y3");
  private static final int K = OUTCOMES.size();
  private static final int ROWS = 5000;
  private static final int COVARIATES = 50;
  private static final int CHAINS = 4;
  private static final int DRAWS = 1000;

  /**
   * The program whitens itself, so nothing is left to adapt. Six fixed steps, which turn a normal
   * most of the way round, gave the most bulk ESS: several times that of NUTS.
   */
  private static final String TUNING =
      "num_warmup=10 adapt engaged=0 algorithm=hmc engine=static int_time=2.65 metric=unit_e"
          + " stepsize=0.44";

  private ProbitPosteriors() {}

  /**
   * Prints the tables.
   *
   * @param dataFolder has {@code probit-large.csv}; without it, data of the same shape are
   *     simulated
   */
  static void table(Settings settings, Path cmdstan, @Nullable Path dataFolder) {
    Stan stan = Stan.compile(cmdstan, "probit");
    double[][] rows =
        dataFolder == null ? simulate(ROWS) : read(dataFolder.resolve("probit-large.csv"));
    try (Jointly jointly = Jointly.open(settings)) {
      Race.besideStan("Latent probit");
      Race.row(
          "%s, N = %s, P = %s"
              .formatted(
                  dataFolder == null ? "simulated" : "probit-large",
                  rows.length,
                  rows[0].length - K),
          jointly,
          model(rows),
          McmcOptions.defaults().withChains(CHAINS).withDraws(DRAWS),
          sample(stan, rows));
      Race.scaling("Latent probit");
      Race.row(
          "from 5,000 rows",
          jointly,
          model(simulate(ROWS)),
          model(simulate(10 * ROWS)),
          McmcOptions.defaults());
    }
  }

  private static LatentProbit model(double[][] rows) {
    List<String> names = new ArrayList<>(OUTCOMES);
    IntStream.rangeClosed(1, rows[0].length - K).forEach(j -> names.add("x" + j));
    return LatentProbit.of(Data.of(names, rows), OUTCOMES.subList(0, 1), OUTCOMES.subList(1, K))
        .withUnitPriors(true);
  }

  private static Sample sample(Stan stan, double[][] rows) {
    int width = rows[0].length - K + 1;
    Map<String, ?> data =
        Map.of(
            "N",
            rows.length,
            "P",
            width - 1,
            "C",
            K - 1,
            "y",
            Stream.of(rows).mapToDouble(row -> row[0]).toArray(),
            "Y",
            Stream.of(rows).map(row -> Arrays.copyOfRange(row, 1, K)).toList(),
            "X",
            Stream.of(rows).map(row -> Arrays.copyOfRange(row, K, row.length)).toList());
    // Paths from the mode itself are mostly rejected, so the chains start at a typical point.
    Random random = new Random(1);
    Map<String, ?> start =
        Map.of(
            "z_probit", normals(width + K - 1, random),
            "z_regression", Stream.generate(() -> normals(K - 1, random)).limit(width).toList(),
            "z_covariance", normals(K * (K - 1) / 2, random));
    Sample sample = stan.sample(new Stan.Job(data, start, TUNING), CHAINS, DRAWS);
    Map<String, ToDoubleFunction<double[]>> quantities = quantities(sample.names(), width);
    return sample.map(
        List.copyOf(quantities.keySet()),
        draw -> quantities.values().stream().mapToDouble(f -> f.applyAsDouble(draw)).toArray());
  }

  /** Jointly's parameters, from Stan's B and Sigma. */
  private static Map<String, ToDoubleFunction<double[]>> quantities(List<String> names, int width) {
    Map<String, ToDoubleFunction<double[]>> quantities = new LinkedHashMap<>();
    for (int k = 1; k <= K; k++) {
      for (int j = 0; j < width; j++) {
        int at = names.indexOf("B.%s.%s".formatted(j + 1, k));
        quantities.put(j == 0 ? "alpha[" + k + "]" : "beta[" + k + "," + j + "]", draw -> draw[at]);
      }
      int own = names.indexOf("Sigma.%s.%s".formatted(k, k));
      if (k > 1) {
        quantities.put("tau[" + k + "]", draw -> Math.sqrt(draw[own]));
      }
      for (int l = k + 1; l <= K; l++) {
        int shared = names.indexOf("Sigma.%s.%s".formatted(k, l));
        int other = names.indexOf("Sigma.%s.%s".formatted(l, l));
        quantities.put(
            "rho[" + k + "," + l + "]", draw -> draw[shared] / Math.sqrt(draw[own] * draw[other]));
      }
    }
    return quantities;
  }

  private static double[][] read(Path file) {
    DataTable table = DataTable.read(file, OUTCOMES);
    List<double[]> columns =
        Stream.concat(OUTCOMES.stream(), table.without(OUTCOMES).names().stream())
            .map(table::numbers)
            .toList();
    return IntStream.range(0, table.rows())
        .mapToObj(r -> columns.stream().mapToDouble(column -> column[r]).toArray())
        .toArray(double[][]::new);
  }

  /** Standard normal covariates and coefficients; the same coefficients for any number of rows. */
  private static double[][] simulate(int count) {
    Random random = new Random(1);
    double[][] root = {{1, 0, 0}, {1, 1.7, 0}, {-0.4, 0.5, 1}};
    double[][] slopes = new double[K][];
    Arrays.setAll(slopes, _ -> normals(COVARIATES, random));
    double[] intercepts = normals(K, random);
    double[][] rows = new double[count][];
    for (int r = 0; r < count; r++) {
      double[] x = normals(COVARIATES, random);
      double[] y = Vectors.add(Vectors.times(root, normals(K, random)), 1, intercepts);
      rows[r] = Arrays.copyOf(Vectors.add(y, 1, Vectors.times(slopes, x)), K + COVARIATES);
      rows[r][0] = rows[r][0] > 0 ? 1 : 0;
      System.arraycopy(x, 0, rows[r], K, COVARIATES);
    }
    return rows;
  }

  private static double[] normals(int count, Random random) {
    return IntStream.range(0, count).mapToDouble(_ -> random.nextGaussian()).toArray();
  }
}
