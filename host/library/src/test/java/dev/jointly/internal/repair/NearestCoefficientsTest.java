package dev.jointly.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.ImpliedMeans;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import dev.jointly.variable.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NearestCoefficientsTest {
  @TempDir Path folder;

  private static ModelBuilder<ConditionalSet> builder() {
    return new ConditionalSetBuilder<>(ConditionalSet.class::cast);
  }

  private static Repair repair(ModelBuilder<ConditionalSet> builder) {
    return NearestCoefficients.repair(builder.build(), Optional.empty());
  }

  private Model read(Repair repair) throws IOException {
    Model model = Model.read(Files.writeString(folder.resolve("fixed.yaml"), repair.text()));
    assertThat(model.check().verdict()).isEqualTo(Compatibility.Verdict.COMPATIBLE);
    return model;
  }

  private double coefficient(Repair repair, String a, String b) throws IOException {
    return read(repair).decompose().getFirst().logOddsRatio(Map.of(a, "1", b, "1"));
  }

  @Test
  void tiedTermsArePooledByPrecisionAndTheMeansStay() throws IOException {
    ModelBuilder<ConditionalSet> builder = builder().real("x", "y");
    builder.of("x").standardErrors(Map.of("y", 0.4)).normal("100 + 0.8*(y - 50)", "2");
    Repair repair =
        repair(builder.of("y").standardErrors(Map.of("x", 0.2)).normal("50 + 0.45*(x - 100)", "1"));
    assertThat(coefficient(repair, "x", "y"))
        .isCloseTo((0.2 * 100 + 0.45 * 25) / 125, within(1e-12));
    assertThat(repair.cost().get("standard_errors_moved"))
        .hasEntrySatisfying("y", moved -> assertThat(moved).isCloseTo(1, within(1e-9)));
    Path data = Files.writeString(folder.resolve("data.csv"), "x,y\n99,50\n103,NA\n");
    try (Jointly jointly = Jointly.open(Settings.defaults())) {
      ImpliedMeans means = ImpliedMeans.of(jointly, read(repair), data);
      assertThat(means.implied().get("x")).isCloseTo(100, within(1e-6));
      assertThat(means.observed()).isEqualTo(Map.of("x", 101.0, "y", 50.0));
    }
  }

  @Test
  void aDroppedSquareLeavesItsSlopeAtTheCentre() throws IOException {
    Repair repair =
        repair(
            builder()
                .real("x", "y")
                .of("x")
                .normal("5", "exp(0.3*y)")
                .of("y")
                .normal("1 + 0.1*x", "1"));
    assertThat(coefficient(repair, "x", "y")).isCloseTo((0 + 0.1) / 2, within(1e-8));
  }

  @Test
  void withoutStandardErrorsTheWeightsAreEqual() throws IOException {
    Repair repair =
        repair(
            builder()
                .binary("a", "b", "c")
                .of("a")
                .logit("b")
                .of("b")
                .logit("0.5*a")
                .of("c")
                .logit("1"));
    assertThat(coefficient(repair, "a", "b")).isCloseTo(0.75, within(1e-12));
    assertThat(repair.kept()).containsExactly("c");
  }

  @Test
  void aCurveBecomesItsTangentAndTheFamiliesStay() throws IOException {
    Path data = Files.writeString(folder.resolve("data.csv"), "x,y\n0,1\n2,3\n");
    ConditionalSet set =
        builder()
            .real("x", "y")
            .of("x")
            .normal("0.1*y^2", "1")
            .of("y")
            .normal("1.8 + 0.2*x", "1")
            .build();
    Repair repair = NearestCoefficients.repair(set, Optional.of(data));
    assertThat(coefficient(repair, "x", "y")).isCloseTo(0.3, within(1e-9));
    assertThat(repair.text()).doesNotContain("log_density", "^2");
    try (Jointly jointly = Jointly.open(Settings.defaults())) {
      assertThat(jointly.joint(read(repair)).marginals().of("x").mean()).isCloseTo(1, within(1e-8));
    }
  }

  @Test
  void interactionsAreShrunkOrDroppedForAFiniteIntegral() throws IOException {
    Repair strong =
        repair(builder().real("x", "y").of("x").normal("1.5*y", "1").of("y").normal("2.5*x", "1"));
    assertThat(coefficient(strong, "x", "y")).isCloseTo(0.9, within(1e-3));
    ModelBuilder<ConditionalSet> counts =
        builder().variable("a", Range.COUNT).variable("b", Range.COUNT).variable("c", Range.COUNT);
    Repair repair =
        repair(
            counts
                .of("a")
                .poisson("0.1*b - 0.2*c")
                .of("b")
                .poisson("0.2*a")
                .of("c")
                .poisson("-0.4*a"));
    assertThat(coefficient(repair, "a", "b")).isCloseTo(0, within(1e-12));
    assertThat(coefficient(repair, "a", "c")).isCloseTo(-0.3, within(1e-12));
    assertThat(repair.cost().get("finite_integral")).isEqualTo(Map.of("terms_dropped", 1.0));
  }

  @Test
  void everyRandomSetOfRegressionsIsRepaired() throws IOException {
    List<String> terms =
        List.of("x", "y", "d", "k", "x^2", "x*y", "d*y", "(g == b)*x", "tanh(y)", "t*y");
    for (int seed = 0; seed < 15; seed++) {
      Random random = new Random(seed);
      Function<String, String> predictor =
          own ->
              terms.stream()
                  .filter(term -> !term.contains(own) && random.nextBoolean())
                  .map(term -> " + " + random.nextInt(-30, 30) / 100.0 + "*" + term)
                  .collect(Collectors.joining("", "0.5", ""));
      ModelBuilder<ConditionalSet> builder =
          builder()
              .real("x", "y")
              .binary("d")
              .variable("k", Range.COUNT)
              .covariate("g", "a", "b")
              .covariate("t", Range.REAL);
      builder.of("x").normal(predictor.apply("x"), "1").of("y").normal(predictor.apply("y"), "2");
      Repair repair =
          repair(builder.of("d").logit(predictor.apply("d")).of("k").poisson(predictor.apply("k")));
      read(repair);
      assertThat(repair.text()).as("seed " + seed).doesNotContain("log_density");
    }
  }
}
