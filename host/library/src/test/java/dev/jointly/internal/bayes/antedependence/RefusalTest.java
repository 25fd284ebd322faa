package dev.jointly.internal.bayes.antedependence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.Antedependence;
import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.McmcOptions;
import dev.jointly.Settings;
import dev.jointly.antedependence.Prior;
import dev.jointly.antedependence.Subject;
import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.error.NoJointException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bad input, and data that leave flat priors with no posterior. */
class RefusalTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));
  private static final Cohort COHORT = Cohort.of(20, false, false);

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private static double[][] changed(Consumer<double[]> change) {
    double[][] rows = COHORT.rows();
    Stream.of(rows).forEach(change);
    return rows;
  }

  private static Antedependence model(double[][] rows, int mean, int variance, int phi) {
    return Antedependence.of(Data.of(Cohort.COLUMNS, rows), "id", "time", "y", mean, variance, phi);
  }

  private static void assertRefused(
      Antedependence model, Class<? extends JointlyException> kind, String... words) {
    assertThatThrownBy(() -> JOINTLY.fit(model)).isInstanceOf(kind).hasMessageContainingAll(words);
  }

  private static void assertBad(Antedependence model, String... words) {
    assertRefused(model, BadInputException.class, words);
  }

  @Test
  void collinearCovariates() {
    double[][] rows =
        Stream.of(COHORT.rows())
            .map(r -> new double[] {r[0], r[1], r[2], r[3], 3 - 2 * r[3], r[1] * r[1], 0.1})
            .toArray(double[][]::new);
    Data data = Data.of(List.of("id", "time", "y", "dose", "rest", "square", "same"), rows);
    Antedependence model = Antedependence.of(data, "id", "time", "y", 2, 1, 1);

    assertBad(
        model.withCovariates(List.of("dose", "rest")), "the mean, rest is collinear with", "dose");
    assertBad(
        model.withVarianceCovariates(List.of("rest", "dose")), "log variance, dose is collinear");
    assertBad(model.withCovariates(List.of("square")), "square is collinear with a power of time");
    assertBad(model.withCovariates(List.of("same")), "same is constant");
    assertBad(model.withCovariates(List.of("y")), "the column y is named twice");
    assertBad(model.withCovariates(List.of("does")), "did you mean 'dose'");
  }

  @Test
  void aRepeatedPair() {
    double[][] rows = COHORT.rows();
    rows[8][1] = rows[6][1];

    assertBad(model(rows, 1, 1, 1), "row 9: id 1 at time 1 is repeated from row 7");
  }

  @Test
  void degreesTooHigh() {
    assertBad(
        model(COHORT.rows(), 5, 1, 1),
        "the mean is 5",
        "5 different occasions in the column time",
        "at most 4");
    assertBad(model(COHORT.rows(), 1, 5, 1), "the log variance is 5");
    assertBad(model(COHORT.rows(), 1, 1, 8), "phi is 8", "8 different lags");
    assertBad(model(COHORT.rows(), 1, 1, Integer.MAX_VALUE), "too high");
    assertBad(model(COHORT.rows(), -1, 1, 1), "from 0 to 20");
    assertBad(model(COHORT.subjects().getFirst(), 2, 0, 0), "5 values of y cannot determine 5");
    assertBad(
        model(changed(row -> row[0] += 100 * row[1]), 1, 1, 0),
        "no value of the column id has two rows");
  }

  @Test
  void emptyCells() {
    for (int c = 0; c < 4; c++) {
      double[][] rows = COHORT.rows();
      rows[6][c] = Double.NaN;

      assertBad(
          COHORT.model(rows),
          "row 7: the cell in the column " + Cohort.COLUMNS.get(c) + " is empty");
    }
  }

  @Test
  void aWordAmongNumbersIsNoLevel(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("d.csv"), "id,t,y,age\n1,1,5,30\n1,2,6,31\n2,1,4,lost\n2,2,7,40\n");
    Antedependence model = Antedependence.of(Data.read(file), "id", "t", "y", 0, 0, 0);

    assertBad(model.withCovariates(List.of("age")), "age must hold numbers", "lost");
  }

  @Test
  void idsThatADoubleCannotHold() {
    assertBad(model(changed(row -> row[0] += 1e17), 1, 1, 1), "the column id", "too long");
  }

  @Test
  void badPriorsAndMatrices() {
    Antedependence model = COHORT.model();
    Prior flat = Prior.flat();
    double[][] one = {{1}};
    double[][] ones = {{1}, {1}};

    assertThatThrownBy(() -> model.withPriors("mean=1")).hasMessageContaining("NAME=CENTRE:SD");
    assertThatThrownBy(() -> model.withPriors("maen=1:2")).hasMessageContaining("'mean'");
    assertThatThrownBy(() -> model.withPriors("phi=1:0")).isInstanceOf(BadInputException.class);
    assertBad(model.withPriors(flat, flat, Prior.normal(new double[1], one)), "intercept and lag");
    assertBad(
        model.withPriors(flat, flat, Prior.normal(new double[2], new double[][] {{1, 2}, {2, 1}})),
        "positive definite");
    assertThatThrownBy(() -> JOINTLY.calibrate(model, 20, McmcOptions.defaults()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("--priors mean=");
    assertThatThrownBy(
            () -> Antedependence.of(List.of(new Subject(new double[2], ones, ones, ones))))
        .hasMessage("subject 1: W must have 1 row, not 2");
    assertThatThrownBy(() ->
            Antedependence.of(
                List.of(new Subject(new double[2], new double[][] {{1, 2}, {1, 2}}, ones, one))))
        .hasMessageContaining("column 2 of X is collinear with column 1 of X");
  }

  @Test
  void aResponseThatTheMeanFitsExactly() {
    assertRefused(
        model(changed(row -> row[2] = 0.1 + row[1] / 3), 1, 1, 1),
        NoJointException.class,
        "fits y exactly");
  }

  @Test
  void aDegenerateVariance() {
    double[][] lone =
        Stream.of(COHORT.rows()).filter(r -> r[1] < 5 || r[0] == 0).toArray(double[][]::new);
    double[][] sameStart = changed(row -> row[2] = row[1] == 0 ? 10 : row[2]);
    double[][] ownLevel = changed(row -> row[3] = row[0] == 2 ? 1 : 0);

    assertRefused(model(lone, 1, 4, 1), NoJointException.class, "id 0 at time 5", "falls to 0");
    assertRefused(model(sameStart, 2, 4, 1), NoJointException.class, "at time 0", "falls to 0");
    assertRefused(
        model(ownLevel, 2, 1, 1).withVarianceCovariates(List.of("dose")),
        NoJointException.class,
        "id 2");
    assertThatThrownBy(() -> JOINTLY.maximise(model(lone, 1, 4, 1)))
        .isInstanceOf(NoJointException.class);
    assertThat(JOINTLY.fit(model(lone, 1, 4, 1).withPriors("log_variance=0:0.5")).converged())
        .isTrue();
  }

  @Test
  void aVarianceOfAFewRowsThatOnlyAPoorMeanFits() {
    // A parabola passes through these two responses, here far from those of the other subjects.
    double[][] rows =
        changed(row -> {
          row[3] = row[0] == row[1] && row[0] < 2 ? 1 : 0;
          row[2] += row[3] * (row[1] == 1 ? 40 : -40);
        });
    Antedependence model = model(rows, 2, 0, 0).withVarianceCovariates(List.of("dose"));

    assertRefused(model, NoJointException.class, "falls to 0");
    assertThatThrownBy(() -> JOINTLY.maximise(model)).hasMessageContaining("falls to 0");
  }

  @Test
  void aLagCoefficientThatRestsOnOneResidual() {
    double[][] lone =
        Stream.of(COHORT.rows()).filter(r -> r[1] < 5 || r[0] == 0).toArray(double[][]::new);

    double[][] sameStart = changed(row -> row[2] = row[1] == 0 ? 10 : row[2]);

    assertRefused(
        model(lone, 1, 1, 7), NoJointException.class, "not determine all 8 coefficients of phi");
    assertRefused(model(lone, 1, 1, 6), NoJointException.class, "improper", "id 0 at time 5");
    assertRefused(model(sameStart, 1, 0, 7), NoJointException.class, "improper", "single value");
    assertThat(JOINTLY.fit(model(lone, 1, 1, 7).withPriors("phi=0:0.5")).converged()).isTrue();
  }

  @Test
  void aLogMeanThatMayBeZero() {
    double[][] rows = changed(row -> row[2] = row[3] == 1 ? row[2] : Math.sin(1e3 * row[2]) + 0.3);

    assertRefused(
        model(rows, 1, 0, 0).withCovariates(List.of("dose")).withLogLink(true),
        NoJointException.class,
        "cannot tell the mean from 0");
    double[][] below = changed(row -> row[2] = row[3] == 1 ? row[2] : Math.sin(1e3 * row[2]) - 1);
    assertThatThrownBy(() ->
            JOINTLY.maximise(
                model(below, 0, 0, 0).withCovariates(List.of("dose")).withLogLink(true)))
        .isInstanceOf(NoJointException.class)
        .hasMessageContaining("the mean falls to 0");
    assertBad(model(changed(row -> row[2] = -row[2]), 1, 1, 1).withLogLink(true), "above 0");
  }
}
