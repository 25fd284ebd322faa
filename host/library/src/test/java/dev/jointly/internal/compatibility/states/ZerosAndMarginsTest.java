package dev.jointly.internal.compatibility.states;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.declare;
import static dev.jointly.BruteForce.names;
import static dev.jointly.RandomTables.probabilities;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.RandomTables;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZerosAndMarginsTest {
  private static Model read(Path folder, String yaml) throws IOException {
    return Model.read(Files.writeString(folder.resolve("model.yaml"), yaml));
  }

  private static Model ring(Path folder, String firstRow) throws IOException {
    return read(
        folder,
        """
        variables: {a: [p, q, r], b: [p, q, r]}
        conditionals:
          - {of: a, given: [b], table: [%s, [0, 0.50, 0.50], [0.50, 0, 0.50]]}
          - {of: b, given: [a], table: [[1/2, 0, 1/2], [1/2, 1/2, 0], [0, 1/2, 1/2]]}
        """
            .formatted(firstRow));
  }

  @Test
  void aLongCycleIsShownWithItsGapAndWhetherRoundingExplainsIt(@TempDir Path folder)
      throws IOException {
    assertThat(ring(folder, "[0.50, 0.50, 0]").check().unique()).contains(true);
    Conflict far = ring(folder, "[0.80, 0.20, 0]").check().conflicts().getFirst();
    assertThat(far.gap()).isCloseTo(Math.log(4), within(1e-12));
    assertThat(far.description().split(" -> ", -1)).hasSize(7);
    assertThat(far.withinRounding()).isFalse();
    // Six entries of 0.50 ± 0.005 can move the log of the loop by about 0.06.
    Model near = ring(folder, "[0.51, 0.49, 0]");
    assertThat(near.check().conflicts().getFirst().withinRounding()).isTrue();
    assertThat(near.check(0.05).unique()).contains(true);
    assertThat(ring(folder, "[0.52, 0.48, 0]").check().conflicts().getFirst().withinRounding())
        .isFalse();
  }

  @Test
  void aZeroThatOnlyOneTableHasMayBeRounding(@TempDir Path folder) throws IOException {
    String yaml =
        """
        variables: {a: binary, b: binary}
        conditionals:
          - {of: a, given: [b], table: [[0.50, 0.50], [1.00, 0.00]]}
          - {of: b, given: [a], table: [[0.500, 0.500], %s]}
        """;
    Conflict small = read(folder, yaml.formatted("[0.997, 0.003]")).check().conflicts().getFirst();
    assertThat(small.at()).isEqualTo(Map.of("a", "1", "b", "1"));
    assertThat(small.gap()).isInfinite();
    assertThat(small.withinRounding()).isTrue();
    Conflict large = read(folder, yaml.formatted("[0.900, 0.100]")).check().conflicts().getFirst();
    assertThat(large.withinRounding()).isFalse();
  }

  @Test
  void aClassThatFailsIsExcludedAndTheReferenceAvoidsIt() {
    int[] levels = {3, 3};
    Model model =
        RandomTables.fullConditionals(
            levels,
            new double[] {1, 1, 0, 1, 1, 0, 0, 0, 1},
            new double[] {2, 1, 0, 1, 1, 0, 0, 0, 1});
    assertThat(model.check().unique()).contains(true);
    assertThat(model.check().reason()).contains("4 states", "excluded", "loop");
    assertThat(assemble(model).referenceLevels()).isEqualTo(Map.of("v0", "2", "v1", "2"));
    assertThatThrownBy(() -> assemble(model, List.of(), Map.of("v0", "0")))
        .isInstanceOf(NoJointException.class);
    assertThatThrownBy(() -> assemble(model.withReference(Map.of("v0", "0"))))
        .isInstanceOf(BadInputException.class);
  }

  private static Model marginOfMixture(double margin) {
    ModelBuilder<Model> builder = declare(2, 2);
    builder.of("v0").given("v1").table(0.8, 0.2, 0.4, 0.6);
    return builder.of("v0").marginalOver("v1").table(1 - margin, margin).build();
  }

  @Test
  void aMarginFixesTheWeightsOfAMixtureOrLiesOutsideIt() {
    assertThat(probabilities(assemble(marginOfMixture(0.3))))
        .containsExactly(new double[] {0.6, 0.1, 0.15, 0.15}, within(1e-14));
    assertThat(probabilities(assemble(marginOfMixture(0.3), List.of(), Map.of("v1", "1"))))
        .containsExactly(new double[] {0.4, 0.6}, within(1e-14));
    assertThat(assemble(marginOfMixture(0.6)).referenceLevels()).containsEntry("v1", "1");
    assertThat(marginOfMixture(0.61).check().conflicts().getFirst().gap())
        .isCloseTo(Math.log(0.61 / 0.39 / 1.5), within(1e-9));
    assertThat(marginOfMixture(0.61).check(0.1).verdict()).isEqualTo(Verdict.COMPATIBLE);
  }

  @Test
  void aMixtureIsFoundHoweverSmallItsWeights() {
    for (double slope : new double[] {1e-6, 20, 35, 50, 100, 600}) {
      Model model = slopeAndMargin(slope);
      assertThat(model.check().unique()).as("slope %s", slope).contains(true);
      // p(v0 = 0) = corner + (1 − 2·corner)·low, where corner is p(0, 0).
      double low = 1 / (1 + Math.exp(slope));
      double corner = (1 / (1 + Math.exp(slope / 2)) - low) / (1 - 2 * low);
      try (Jointly jointly = Jointly.open(Settings.defaults())) {
        assertThat(jointly.joint(model).logZ().value()).isCloseTo(-Math.log(corner), within(1e-8));
      }
    }
    assertThat(slopeAndMargin(1e-8).check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(slopeAndMargin(2000).check().reason()).contains("probabilities below 1e-300");
  }

  private static Model slopeAndMargin(double slope) {
    ModelBuilder<Model> builder = declare(2, 2).of("v0").logit(slope + "*v1");
    return builder.of("v0").marginalOver("v1").logit(slope + "/2").build();
  }

  @Test
  void aMixtureFitsExactlyWhenItsGapIsWithinTheTolerance() {
    for (double gap : new double[] {5e-10, 2e-9, 1e-7, 0.1}) {
      // The margin asks for a log odds beyond those of both mixed groups.
      Model model =
          declare(2, 2)
              .of("v0")
              .logit("1 + 3*v1")
              .of("v0")
              .marginalOver("v1")
              .logit(String.valueOf(4 + gap))
              .build();
      assertThat(model.check(1.01 * gap + 2e-12).verdict())
          .as("gap %s", gap)
          .isEqualTo(Verdict.COMPATIBLE);
      assertThat(model.check(0.99 * gap - 2e-12).verdict())
          .as("gap %s", gap)
          .isEqualTo(Verdict.INCOMPATIBLE);
    }
  }

  @Test
  void marginsThatDifferByLessThanTheToleranceHaveAJoint() {
    for (double gap : new double[] {1.9e-9, 2.1e-9}) {
      // Two margins of one mixture: the best joint misses each by half of their gap.
      ModelBuilder<Model> builder = declare(2, 2).of("v0").logit("1 + 3*v1");
      builder.of("v0").marginalOver("v1").logit("2");
      builder.of("v0").marginalOver("v1").logit(String.valueOf(2 + gap));
      assertThat(builder.build().check().verdict())
          .isEqualTo(gap < 2e-9 ? Verdict.COMPATIBLE : Verdict.INCOMPATIBLE);
    }
  }

  @Test
  void marginsThatAgreeInPairsMayHaveNoJoint() {
    for (double same : new double[] {0.1, 0.2}) {
      ModelBuilder<Model> builder = declare(2, 2, 2);
      for (int v = 0; v < 3; v++) {
        builder
            .of(names(v, (v + 1) % 3))
            .marginalOver(names((v + 2) % 3))
            .table(same, 0.5 - same, 0.5 - same, same);
      }
      // Some two of three binary values are always equal, so each pair's chance is at least 1/3.
      assertThat(builder.build().check().verdict())
          .isEqualTo(same < 1 / 6.0 ? Verdict.INCOMPATIBLE : Verdict.COMPATIBLE);
    }
  }

  @Test
  void everyValueOfACovariateNeedsAJoint() {
    ModelBuilder<Model> builder = Model.builder().binary("a", "b").covariate("site", "x", "y", "z");
    builder.of("a").given("site", "b").table(1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.5, 0.5);
    Model model =
        builder.of("b").given("site", "a").table(1, 0, 0, 1, 0, 0, 0, 0, 0.5, 0.5, 0, 1).build();
    assertThat(model.check().unique()).contains(false);
    assertThat(model.check().reason()).contains("site=x", "1 that the tables say never occur");
    assertThat(probabilities(assemble(model, List.of(), Map.of("site", "z"))))
        .containsExactly(new double[] {1 / 3.0, 1 / 3.0, 0, 1 / 3.0}, within(1e-14));
  }

  private static Model path(int sites, IntFunction<String> logit) {
    int[] levels = new int[sites];
    Arrays.fill(levels, 2);
    ModelBuilder<Model> builder = declare(levels);
    IntStream.range(0, sites).forEach(v -> builder.of("v" + v).logit(logit.apply(v)));
    return builder.build();
  }

  private static String hardCore(int v, int sites) {
    return (v > 0 ? "log(1 - v" + (v - 1) + ")" : "0")
        + (v + 1 < sites ? " + log(1 - v" + (v + 1) + ")" : "");
  }

  @Test
  void aHardCorePathIsDecidedWithoutListingItsStates() {
    try (Jointly jointly = Jointly.open(Settings.defaults().withBackend("scalar"))) {
      // A path of n sites has Fibonacci(n + 2) independent sets.
      assertThat(jointly.joint(path(1000, v -> hardCore(v, 1000))).logZ().value())
          .isCloseTo(1002 * Math.log((1 + Math.sqrt(5)) / 2) - Math.log(5) / 2, within(1e-9));
    }
    Compatibility leak = path(100, v -> v == 7 ? "log(1 - v6)" : hardCore(v, 100)).check();
    assertThat(leak.conflicts().getFirst().variables()).containsExactly("v7", "v8");
    Compatibility term = path(100, v -> hardCore(v, 100) + (v == 7 ? " + v9 + 5*v8" : "")).check();
    assertThat(term.conflicts())
        .extracting(Conflict::variables)
        .containsExactly(List.of("v7", "v9"));
  }

  @Test
  void aLargeModelWithNoSafeLevelIsRefusedWithItsSize() {
    int[] levels = new int[40];
    Arrays.fill(levels, 3);
    ModelBuilder<Model> builder = declare(levels);
    for (int v = 0; v < levels.length; v++) {
      builder.of("v" + v).logDensity("log(1 - (v%s == v%s))".formatted(v, v ^ 1));
    }
    Compatibility result = builder.build().check();
    assertThat(result.verdict()).isEqualTo(Verdict.UNDECIDED);
    assertThat(result.reason()).contains("16777216 states");
  }

  @Test
  void aLargeIncompleteSetHasOneJointIfOneStratumWorks() {
    int[] levels = new int[40];
    Arrays.fill(levels, 2);
    ModelBuilder<Model> builder = declare(levels);
    builder.of("v0").logit("v1*v39");
    IntStream.range(1, 39).forEach(v -> builder.of("v" + v).logit(v == 1 ? "v0" : "0"));
    Model model = builder.build();
    assertThat(model.check().reason()).contains("excluded", "v39=0");
    assertThat(assemble(model).referenceLevels()).containsEntry("v39", "1");
  }

  @Test
  void aLongChainRuleIsItsOwnJoint() {
    int[] levels = new int[50];
    Arrays.fill(levels, 2);
    ModelBuilder<Model> builder = declare(levels);
    for (int v = 0; v < levels.length; v++) {
      builder
          .of("v" + v)
          .marginalOver(names(IntStream.range(v + 1, levels.length).toArray()))
          .p(v == 0 ? "0.5" : "0.25 + 0.75*v" + (v - 1));
    }
    try (Jointly jointly = Jointly.open(Settings.defaults().withBackend("scalar"))) {
      assertThat(jointly.joint(builder.build()).logZ().value())
          .isCloseTo(-Math.log(0.5) - 49 * Math.log(0.75), within(1e-10));
    }
  }
}
