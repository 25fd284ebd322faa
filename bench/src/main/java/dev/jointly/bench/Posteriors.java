package dev.jointly.bench;

import dev.jointly.Antedependence;
import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.MaximumLikelihood;
import dev.jointly.McmcOptions;
import dev.jointly.Settings;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.numerics.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.QRDecomposition;
import org.jspecify.annotations.Nullable;

/** The tables of the antedependence model: beside Stan, and on ten times the rows. */
final class Posteriors {
  private static final List<String> COLUMNS = List.of("id", "time", "weight");
  private static final List<String> CURVES = List.of("mean", "log_variance", "phi");
  private static final List<String> COEFFICIENTS = List.of("beta", "gamma", "lambda");
  private static final int[] DEGREES = {3, 2, 2};
  private static final int OCCASIONS = 11;
  private static final int CHAINS = 4;

  /** Stan does best on long chains, over which its warm-up is spread. */
  private static final int DRAWS = 10_000;

  private static final String TUNING = "num_warmup=1000 algorithm=hmc metric=dense_e";

  private Posteriors() {}

  /**
   * Prints the tables.
   *
   * @param dataFolder has {@code cattle.csv}; without it, data of the same shape are simulated
   */
  static void table(Settings settings, Path cmdstan, @Nullable Path dataFolder) {
    Stan stan = Stan.compile(cmdstan, "antedependence");
    double[][] rows = dataFolder == null ? simulate(30, 0) : read(dataFolder.resolve("cattle.csv"));
    try (Jointly jointly = Jointly.open(settings)) {
      Race.besideStan("Antedependence");
      Race.row(
          (dataFolder == null ? "30 simulated subjects" : "cattle") + ", degrees 3,2,2",
          jointly,
          model(rows),
          McmcOptions.defaults().withChains(CHAINS).withDraws(DRAWS),
          sample(stan, rows, jointly.maximise(model(rows))));
      Race.scaling("Antedependence");
      McmcOptions options = McmcOptions.defaults().withDraws(500);
      Race.row(
          "common times, from 33,000 rows",
          jointly,
          model(simulate(3000, 0)),
          model(simulate(30_000, 0)),
          options);
      Race.row(
          "own times, from 3,300 rows",
          jointly,
          model(simulate(300, 0.4)),
          model(simulate(3000, 0.4)),
          options);
    }
  }

  private static Antedependence model(double[][] rows) {
    return Antedependence.of(
        Data.of(COLUMNS, rows), "id", "time", "weight", DEGREES[0], DEGREES[1], DEGREES[2]);
  }

  /** Stan starts at the maximum, on orthonormal bases, and writes only their coefficients. */
  private static Sample sample(Stan stan, double[][] rows, MaximumLikelihood maximum) {
    double[][] y = new double[rows.length / OCCASIONS][OCCASIONS];
    for (int r = 0; r < rows.length; r++) {
      y[r / OCCASIONS][r % OCCASIONS] = rows[r][2];
    }
    Map<String, Object> data = new HashMap<>(Map.of("M", y.length, "N", OCCASIONS, "y", y));
    Map<String, double[]> start = new HashMap<>();
    List<String> names = new ArrayList<>();
    List<double[]> curves = new ArrayList<>();
    int size = IntStream.of(DEGREES).sum() + DEGREES.length;
    for (int part = 0, at = 0; part < DEGREES.length; at += DEGREES[part++] + 1) {
      double[][] basis = basis(part == 2 ? OCCASIONS - 1 : OCCASIONS, DEGREES[part]);
      double[] coefficients = new double[DEGREES[part] + 1];
      for (int k = 0; k < basis.length; k++) {
        names.add(CURVES.get(part) + "[" + (k + 1) + "]");
        Vectors.add(coefficients, maximum.parameter(names.getLast()).estimate(), basis[k]);
        curves.add(new double[size]);
        System.arraycopy(basis[k], 0, curves.getLast(), at, coefficients.length);
      }
      data.put(List.of("P", "Q", "R").get(part), coefficients.length);
      data.put(List.of("X", "Z", "W").get(part), basis);
      start.put(COEFFICIENTS.get(part), coefficients);
    }
    double[][] toCurves = curves.toArray(double[][]::new);
    return stan.sample(new Stan.Job(data, start, TUNING), CHAINS, DRAWS)
        .map(names, draw -> Vectors.times(toCurves, draw));
  }

  /** Orthonormal polynomials on equally spaced points, with a row for each point. */
  private static double[][] basis(int points, int degree) {
    DMatrixRMaj powers = new DMatrixRMaj(points, degree + 1);
    for (int k = 0; k < powers.data.length; k++) {
      powers.data[k] = Math.pow(Math.floorDiv(k, degree + 1), k % (degree + 1));
    }
    QRDecomposition<DMatrixRMaj> factors = DecompositionFactory_DDRM.qr();
    factors.decompose(powers);
    return factors.getQ(null, true).get2DData();
  }

  private static double[][] read(Path file) {
    DataTable table = DataTable.read(file, COLUMNS);
    return IntStream.range(0, table.rows())
        .mapToObj(r -> COLUMNS.stream().mapToDouble(name -> table.numbers(name)[r]).toArray())
        .sorted(Arrays::compare)
        .toArray(double[][]::new);
  }

  /** Growth curves, each of whose times is moved by up to {@code jitter}. */
  private static double[][] simulate(int subjects, double jitter) {
    Random random = new Random(subjects);
    double[][] rows = new double[subjects * OCCASIONS][];
    double[] times = new double[OCCASIONS];
    double[] residuals = new double[OCCASIONS];
    for (int s = 0; s < subjects; s++) {
      for (int j = 0; j < OCCASIONS; j++) {
        double t = j + jitter * (2 * random.nextDouble() - 1);
        times[j] = t;
        residuals[j] = Math.exp((4.4 - 0.4 * t + 0.03 * t * t) / 2) * random.nextGaussian();
        for (int k = 0; k < j; k++) {
          double lag = t - times[k];
          residuals[j] += (0.85 - 0.3 * lag + 0.023 * lag * lag) * residuals[k];
        }
        rows[s * OCCASIONS + j] = new double[] {s, t, 220 + t * (14 - 0.4 * t) + residuals[j]};
      }
    }
    return rows;
  }
}
