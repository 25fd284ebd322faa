package dev.jointly.internal.bayes.antedependence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.jointly.Antedependence;
import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.Marginals;
import dev.jointly.MaximumLikelihood;
import dev.jointly.McmcOptions;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.antedependence.Subject;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.mcmc.Curve;
import dev.jointly.oddsratio.Compatibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Maximum likelihood, against multivariate normal densities that are formed in full. */
class MaximumTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private static double[] estimates(MaximumLikelihood fit) {
    return Cohort.NAMES.stream().mapToDouble(name -> fit.parameter(name).estimate()).toArray();
  }

  @ParameterizedTest
  @CsvSource({"40,false,false", "40,false,true", "140,true,false", "140,true,true"})
  void estimatesAndStandardErrorsMatchTheMultivariateNormalLikelihood(
      int count, boolean ownTimes, boolean log) {
    Cohort cohort = Cohort.of(count, ownTimes, log);
    MaximumLikelihood fit = JOINTLY.maximise(cohort.model());
    double[] theta = estimates(fit);
    int n = theta.length;
    double[] steps =
        Cohort.NAMES.stream().mapToDouble(name -> fit.parameter(name).se() / 500).toArray();
    DMatrixRMaj covariance = new DMatrixRMaj(n, n);
    for (int k = 0; k < n * n * 4; k++) {
      int i = k / 4 / n;
      int j = k / 4 % n;
      double first = k % 2 == 0 ? steps[i] : -steps[i];
      double second = k % 4 < 2 ? steps[j] : -steps[j];
      double[] point = theta.clone();
      point[i] += first;
      point[j] += second;
      covariance.add(i, j, -cohort.logLikelihood(point) / (4 * first * second));
    }
    CommonOps_DDRM.invert(covariance);

    assertThat(fit.logLikelihood()).isCloseTo(cohort.logLikelihood(theta), within(1e-8));
    for (int i = 0; i < n; i++) {
      double[] unit = Vectors.unit(n, i);
      assertThat(cohort.logLikelihood(Vectors.add(theta.clone(), steps[i], unit)))
          .isCloseTo(
              cohort.logLikelihood(Vectors.add(theta.clone(), -steps[i], unit)), within(1e-6));
      assertThat(fit.parameter(Cohort.NAMES.get(i)).se())
          .isCloseTo(Math.sqrt(covariance.get(i, i)), withinPercentage(0.02));
    }
    double dose = Stream.of(cohort.rows()).mapToDouble(row -> row[3]).average().orElseThrow();
    double first = cohort.mean(theta, 0, dose);
    double variance =
        covariance.get(0, 0) + dose * (2 * covariance.get(0, 3) + dose * covariance.get(3, 3));
    assertThat(fit.parameter("mean[1]").estimate()).isCloseTo(first, within(1e-9));
    assertThat(fit.parameter("mean[1]").se())
        .isCloseTo(Math.sqrt(variance) * (log ? first : 1), withinPercentage(0.02));
    assertThat(fit.parameters()).hasSize(n + (ownTimes ? 3 * 25 : 5 + 5 + 8));
    try (Jointly vectors = Jointly.open(Settings.defaults())) {
      assertThat(estimates(vectors.maximise(cohort.model()))).containsExactly(theta, within(1e-7));
    }
  }

  @Test
  void designMatricesGiveWhatThePolynomialsDo() {
    Cohort cohort = Cohort.of(30, true, false);
    List<Subject> subjects = new ArrayList<>();
    for (double[][] rows : cohort.subjects()) {
      List<double[]> w = new ArrayList<>();
      for (int j = 0; j < rows.length; j++) {
        for (int k = 0; k < j; k++) {
          w.add(new double[] {1, rows[j][1] - rows[k][1]});
        }
      }
      subjects.add(
          new Subject(
              Stream.of(rows).mapToDouble(r -> r[2]).toArray(),
              Stream.of(rows)
                  .map(r -> new double[] {1, r[1], r[1] * r[1], r[3]})
                  .toArray(double[][]::new),
              Stream.of(rows).map(r -> new double[] {1, r[1], r[3]}).toArray(double[][]::new),
              w.toArray(double[][]::new)));
    }
    MaximumLikelihood fit = JOINTLY.maximise(Antedependence.of(subjects));

    assertThat(fit.parameters().values().stream().mapToDouble(e -> e.estimate()).toArray())
        .containsExactly(estimates(JOINTLY.maximise(cohort.model())), within(1e-7));
    assertThat(JOINTLY.maximise(Antedependence.of(subjects.reversed())).parameters())
        .isEqualTo(fit.parameters());
  }

  @Test
  void theOrderOfTheRowsChangesNoBit() {
    Cohort cohort = Cohort.of(12, true, false);
    double[][] shuffled = cohort.rows();
    Collections.shuffle(Arrays.asList(shuffled), new Random(1));
    McmcOptions options = McmcOptions.defaults().withDraws(20);

    assertThat(JOINTLY.maximise(cohort.model(shuffled)).parameters())
        .isEqualTo(JOINTLY.maximise(cohort.model()).parameters());
    assertThat(JOINTLY.fit(cohort.model(shuffled), options).parameters())
        .isEqualTo(JOINTLY.fit(cohort.model(), options).parameters());
  }

  private static MaximumLikelihood ofDegreeEight(double origin, double step, double level) {
    Random random = new Random(1);
    double[][] rows = new double[220][];
    Arrays.setAll(
        rows,
        r ->
            new double[] {
              Math.floorDiv(r, 11), origin + step * (r % 11), level + r % 11 + random.nextGaussian()
            });
    return JOINTLY.maximise(
        Antedependence.of(Data.of(List.of("id", "t", "y"), rows), "id", "t", "y", 8, 3, 8));
  }

  @ParameterizedTest
  @CsvSource({"2001,1,0", "1.7e9,86400,0", "0.1,0.1,0", "1,1,1e8"})
  void curvesDoNotDependOnTheUnitsOrOrigins(double origin, double step, double level) {
    MaximumLikelihood plain = ofDegreeEight(1, 1, 0);
    MaximumLikelihood moved = ofDegreeEight(origin, step, level);

    assertThat(moved.logLikelihood()).isCloseTo(plain.logLikelihood(), within(1e-5));
    assertThat(moved.parameters()).hasSameSizeAs(plain.parameters());
    for (String name : List.of("mean[11]", "log_variance[4]", "phi[10]")) {
      assertThat(moved.parameter(name).estimate() - (name.startsWith("mean") ? level : 0))
          .isCloseTo(plain.parameter(name).estimate(), within(1e-6));
      assertThat(moved.parameter(name).se()).isCloseTo(plain.parameter(name).se(), within(1e-6));
    }
  }

  @Test
  void textServesAsIdsAndAsFactorLevels(@TempDir Path folder) throws IOException {
    Cohort cohort = Cohort.of(20, false, false);
    List<String> lines = new ArrayList<>(List.of("id,time,y,dose"));
    for (double[] row : cohort.rows()) {
      lines.add("cow %s,%s,%s,%s".formatted(row[0], row[1], row[2], row[3] == 0 ? "no" : "yes"));
    }
    MaximumLikelihood fit =
        JOINTLY.maximise(
            Antedependence.of(
                    Data.read(Files.write(folder.resolve("d.csv"), lines)),
                    "id",
                    "time",
                    "y",
                    2,
                    1,
                    1)
                .withCovariates(List.of("dose"))
                .withVarianceCovariates(List.of("dose")));

    assertThat(fit.ones()).isEqualTo(Map.of("dose", "yes"));
    assertThat(fit.parameter("beta[dose=yes]").estimate())
        .isCloseTo(
            JOINTLY.maximise(cohort.model()).parameter("beta[dose]").estimate(), within(1e-7));
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,true"})
  void theWrittenJointHasTheFittedMoments(boolean ownTimes, boolean log, @TempDir Path folder) {
    Cohort cohort = Cohort.of(40, ownTimes, log);
    MaximumLikelihood fit = JOINTLY.maximise(cohort.model());
    fit.write(folder.resolve("joint.yaml"));
    Model model = Model.read(folder.resolve("joint.yaml"));
    Marginals marginals = JOINTLY.joint(model, List.of(), Map.of("dose", "0.7")).marginals();
    double[][] rows =
        Stream.of(cohort.subjects().getFirst())
            .map(row -> new double[] {0, row[1], 0, 0.7})
            .toArray(double[][]::new);
    DMatrixRMaj covariance = Cohort.covariance(estimates(fit), rows);

    assertThat(JOINTLY.check(model).verdict()).isEqualTo(Compatibility.Verdict.COMPATIBLE);
    for (int j = 0; j < rows.length; j++) {
      Marginals.Marginal marginal = marginals.of("y_" + (j + 1));
      assertThat(marginal.mean())
          .isCloseTo(cohort.mean(estimates(fit), rows[j][1], 0.7), within(1e-8));
      assertThat(marginal.sd()).isCloseTo(Math.sqrt(covariance.get(j, j)), within(1e-8));
    }
  }

  /** With one common schedule, a saturated model is the sample's own regressogram. */
  @Test
  void theRegressogramIsTheSaturatedFit() {
    double[][] rows =
        Stream.of(Cohort.of(30, false, false).rows())
            .filter(row -> row[1] < 2 && row[0] % 3 < 2)
            .toArray(double[][]::new);
    MaximumLikelihood fit =
        JOINTLY.maximise(
            Antedependence.of(Data.of(Cohort.COLUMNS, rows), "id", "time", "y", 1, 1, 0));
    List<Curve> curves = fit.curves();

    assertThat(curves.get(0).sample()[1])
        .isCloseTo(fit.parameter("mean[2]").estimate(), within(1e-8));
    assertThat(curves.get(1).sample()[1] + Math.log(18 / 20.0))
        .isCloseTo(fit.parameter("log_variance[2]").estimate(), within(1e-8));
    assertThat(curves.get(2).sample())
        .containsExactly(new double[] {fit.parameter("phi[1]").estimate()}, within(1e-8));
  }

  @Test
  void irregularTimesStillGiveARegressogram() {
    Curve phi = JOINTLY.maximise(Cohort.of(600, true, false).model()).curves().getLast();

    // The simulation looks back one row, which is never further than 2.4.
    assertThat(phi.sample()[0]).isCloseTo(0.6, within(0.15));
    assertThat(phi.sampleAt()[8]).isGreaterThan(3);
    assertThat(phi.sample()[8]).isCloseTo(0, within(0.4));
  }
}
