package dev.jointly.internal.bayes.probit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.LatentProbit;
import dev.jointly.Marginals;
import dev.jointly.MaximumLikelihood;
import dev.jointly.McmcOptions;
import dev.jointly.Model;
import dev.jointly.Posterior;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.mcmc.Summary;
import dev.jointly.oddsratio.Compatibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import org.apache.commons.numbers.gamma.Erfc;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The latent probit through the public API. */
class LatentProbitTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults());
  private static final McmcOptions SHORT = McmcOptions.defaults().withChains(2).withDraws(50);

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private static void assertBad(LatentProbit model, String... phrases) {
    assertThatThrownBy(() -> JOINTLY.fit(model, SHORT))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(phrases);
  }

  /** The columns are y1, y2, y3, x1, x2 and x3. */
  private static LatentProbit changed(Consumer<double[]> change) {
    return Tables.simulate(40, 3, 1, 2).with(change).model();
  }

  private static LatentProbit read(Path folder, String text) throws IOException {
    Data data = Data.read(Files.writeString(folder.resolve("d.csv"), text.replace(' ', '\n')));
    return LatentProbit.of(data, List.of("ill"), List.of());
  }

  @Test
  void rowOrderChangesNoBitAndLatentMeansFollowTheirRows() {
    for (int binary = 1; binary <= 2; binary++) {
      Tables tables = Tables.simulate(600, 2, binary, 1);
      Tables reversed =
          new Tables(binary, 1, List.of(tables.rows()).reversed().toArray(double[][]::new));
      Posterior forth = JOINTLY.fit(tables.model().withLatentMeans(true), SHORT);
      Posterior back = JOINTLY.fit(reversed.model().withLatentMeans(true), SHORT);
      assertThat(back.parameters()).isEqualTo(forth.parameters());
      assertThat(JOINTLY.fit(tables.model(), SHORT).parameters()).isEqualTo(forth.parameters());
      double[][] means = forth.latentMeans();
      assertThat(List.of(back.latentMeans()).reversed().toArray(double[][]::new))
          .isDeepEqualTo(means);
      for (int r = 0; r < means.length; r++) {
        for (int k = 0; k < binary; k++) {
          assertThat(means[r][k] > 0).isEqualTo(tables.rows()[r][k] == 1);
        }
      }
    }
  }

  /** With no other column, the posterior of α is a sum over a line. */
  @Test
  void aBinaryColumnAloneHasThePosteriorAndLatentMeansOfAQuadrature() {
    double[] sums = new double[4];
    for (int i = -500; i <= 500; i++) {
      double alpha = i / 100.0;
      double p = Erfc.value(-alpha / Math.sqrt(2)) / 2;
      double density = Math.exp(-alpha * alpha / 2) / Math.sqrt(2 * Math.PI);
      double weight = Math.exp(-alpha * alpha / 8) * p * p * p * (1 - p);
      sums[0] += weight;
      sums[1] += weight * alpha;
      sums[2] += weight * (alpha + density / p);
      sums[3] += weight * (alpha - density / (1 - p));
    }
    Tables tables = new Tables(1, 0, new double[][] {{1}, {0}, {1}, {1}});
    Posterior posterior = JOINTLY.fit(tables.model().withLatentMeans(true), SHORT.withDraws(5000));
    assertThat(posterior.parameter("alpha[1]").mean()).isCloseTo(sums[1] / sums[0], within(0.025));
    assertThat(posterior.latentMeans()[0][0]).isCloseTo(sums[2] / sums[0], within(0.015));
    assertThat(posterior.latentMeans()[1][0]).isCloseTo(sums[3] / sums[0], within(0.006));
  }

  @Test
  void byDefaultTheUnitsOfTheDataDoNotMatter() {
    McmcOptions options = SHORT.withDraws(1000);
    Posterior plain = JOINTLY.fit(changed(_ -> {}), options);
    Posterior scaled =
        JOINTLY.fit(
            changed(row -> {
              row[1] = 1e6 + 100 * row[1];
              row[3] /= 1000;
            }),
            options);
    Map.of("beta[1,1]", 1e3, "beta[2,1]", 1e5, "tau[2]", 100.0, "rho[1,2]", 1.0)
        .forEach((name, factor) -> {
          Summary summary = plain.parameter(name);
          assertThat(scaled.parameter(name).mean() / factor)
              .isCloseTo(summary.mean(), within(0.15 * summary.sd()));
        });
    assertThat(scaled.parameter("alpha[2]").mean())
        .isCloseTo(1e6 + 100 * plain.parameter("alpha[2]").mean(), within(5.0));
  }

  @Test
  void nonGaussianPosteriorsMix() {
    McmcOptions options = McmcOptions.defaults().withDraws(500);
    List<LatentProbit> models =
        List.of(
            Tables.simulate(7, 2, 1, 2).model(),
            changed(row -> row[0] = row[1] > 3 ? 1 : 0),
            changed(row -> row[3] = row[0] * (row[3] > 0 ? 1 : 0)),
            changed(row -> row[3] = 1000 * (row[0] - 0.5 + row[3] / 10)).withUnitPriors(true),
            changed(row -> row[1] = 120 + 30 * row[1]).withUnitPriors(true));
    for (LatentProbit model : models) {
      assertThat(JOINTLY.fit(model, options).parameters().values())
          .allMatch(summary -> summary.ess() > 200);
    }
  }

  /** Keeping an intercept of m costs m²/8 in the prior; giving it up costs about N·log m. */
  @Test
  void aPriorDataConflictGivesTheHigherModeOrARefusal() {
    double kept = 0;
    double givenUp = 0;
    int refusals = 0;
    for (int level = 58; level <= 68; level++) {
      double shift = level - 3.2;
      LatentProbit model = Tables.simulate(120, 0, 1, 1).with(row -> row[1] += shift).model();
      try {
        double alpha = JOINTLY.fit(model.withUnitPriors(true), SHORT).parameter("alpha[2]").mean();
        kept = refusals == 0 ? alpha : kept;
        givenUp = alpha;
      } catch (NoAnswerException e) {
        assertThat(e).hasMessageContaining("two distant modes");
        refusals++;
      }
    }
    assertThat(kept).isGreaterThan(50);
    assertThat(givenUp).isLessThan(15);
    assertThat(refusals).isBetween(1, 2);
  }

  @Test
  void theModelFileHasTheFittedJoint(@TempDir Path folder) throws IOException {
    StringBuilder text = new StringBuilder("ill,blood sugar,ill_latent,sex,site\n");
    double[][] rows = Tables.simulate(120, 1, 1, 1).rows();
    for (int r = 0; r < rows.length; r++) {
      String ill = rows[r][0] == 1 ? "yes" : "no";
      text.append(
          "%s,%s,%s,%s,%s\n"
              .formatted(ill, rows[r][1], rows[r][2], 1 + r % 2, "cab".charAt(r % 3)));
    }
    Data data = Data.read(Files.writeString(folder.resolve("d.csv"), text));
    MaximumLikelihood fit =
        JOINTLY.maximise(LatentProbit.of(data, List.of("ill"), List.of("blood sugar")));
    assertThat(fit.ones()).isEqualTo(Map.of("ill", "yes"));
    assertThat(fit.notes())
        .contains(
            "Outcomes k: 1 ill, 2 blood sugar.",
            "Covariates j: 1 ill_latent, 2 sex, 3 site=b, 4 site=c.");
    fit.write(folder.resolve("m.yaml"));
    Model model = Model.read(folder.resolve("m.yaml"));
    assertThat(JOINTLY.check(model).verdict()).isEqualTo(Compatibility.Verdict.COMPATIBLE);
    Map<String, String> given = new HashMap<>(Map.of("ill_latent", "0.5", "sex", "2", "site", "c"));
    Marginals marginals = JOINTLY.joint(model, List.of(), given).marginals();
    ToDoubleFunction<String> value = name -> fit.parameter(name).estimate();
    double[] means = new double[2];
    for (int k = 1; k <= 2; k++) {
      means[k - 1] =
          value.applyAsDouble("alpha[" + k + "]")
              + value.applyAsDouble("beta[" + k + ",1]") / 2
              + value.applyAsDouble("beta[" + k + ",2]") * 2
              + value.applyAsDouble("beta[" + k + ",4]");
    }
    double tau = value.applyAsDouble("tau[2]");
    assertThat(marginals.of("ill_latent_").mean()).isCloseTo(means[0], within(1e-9));
    assertThat(marginals.of("ill_latent_").sd()).isCloseTo(1, within(1e-9));
    assertThat(marginals.of("blood sugar").mean()).isCloseTo(means[1], within(1e-9));
    assertThat(marginals.of("blood sugar").sd()).isCloseTo(tau, within(1e-9));
    given.put("blood sugar", String.valueOf(means[1] + tau));
    assertThat(JOINTLY.joint(model, List.of(), given).marginals().of("ill_latent_").mean())
        .isCloseTo(means[0] + value.applyAsDouble("rho[1,2]"), within(1e-9));
  }

  @Test
  void badColumnsAreNamed() {
    assertBad(changed(row -> row[5] = 2 * row[3] - 7), "covariate x3 is collinear with x1;");
    assertBad(changed(row -> row[5] = row[3] + row[4]), "x3 is collinear with x1 and x2");
    assertBad(changed(row -> row[2] = row[1] - row[4]), "outcome y3 is collinear with x2 and y2");
    assertBad(changed(row -> row[4] = 7), "column x2 is constant", "--exclude x2");
    assertBad(changed(row -> row[1] = 7), "column y2 is constant");
    assertBad(changed(row -> row[0] = 1), "column y1 is constant", "two values");
    assertBad(changed(row -> row[3] *= 1e200), "column x1", "rescale");
    assertBad(LatentProbit.design(5, 3, 1, 1, 1), "at least 6 rows, and the data have 5");
    Tables tables = Tables.simulate(40, 1, 1, 1);
    Data data = Data.of(tables.names(), tables.rows());
    assertBad(LatentProbit.of(data, List.of(), List.of("y2")), "needs a binary outcome");
    assertBad(LatentProbit.of(data, List.of("y1"), List.of("y1")), "y1 is named twice");
    assertBad(LatentProbit.of(data, List.of("Y1"), List.of()), "did you mean 'y1'");
    assertBad(LatentProbit.design(30, -1, 1, 1, 1), "negative");
  }

  @Test
  void badCellsAreNamed(@TempDir Path folder) throws IOException {
    assertBad(
        read(folder, "ill,x 0,1 1,2 9,3 0,4 1,5"),
        "ill must have two values",
        "'9', is at",
        "d.csv:4");
    assertBad(
        read(folder, "ill,x 0,1 1, 1,3 0,NA 1,5"),
        "d.csv:3",
        "x has an empty cell, the first of 2");
    assertBad(read(folder, "ill,x 0,1 1,2 1,3 ,4 1,5"), "d.csv:5", "ill has an empty cell");
    assertBad(read(folder, "ill,x 0,1 1,2 1,? 0,4 1,5"), "x must hold numbers", "?");
    assertBad(read(folder, "ill,x 0,a 1,b 1,c 0,d 1,e"), "x looks like an identifier");
  }

  @Test
  void aSimulatedDesignCanBeCalibrated() {
    assertThat(JOINTLY.calibrate(LatentProbit.design(50, 1, 1, 1, 1), 20, SHORT).parameters())
        .containsOnlyKeys("alpha[1]", "alpha[2]", "beta[1,1]", "beta[2,1]", "tau[2]", "rho[1,2]");
  }
}
