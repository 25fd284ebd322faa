package dev.jointly.internal.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.oddsratio.Decomposition;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SymbolicCheckTest {
  private static ModelBuilder<ConditionalSet> builder() {
    return new ConditionalSetBuilder<>(ConditionalSet.class::cast);
  }

  private static Compatibility ratios(ConditionalSet set) {
    return SymbolicCheck.oddsRatios(Expanded.of(set), Given.none(set.variables()), 1e-9, false);
  }

  private static ConditionalSet pair(String ofX, String ofY) {
    return builder()
        .real("x", "y")
        .of("x")
        .logDensity("-x^6 + " + ofX)
        .of("y")
        .logDensity("-y^6 + " + ofY)
        .build();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -(x - 0.3*y)^2             | 0.6*x*y + log(1 + x^2)          | COMPATIBLE   | SYMBOLIC
          tanh(x*y)                  | tanh(y*x) + y                   | COMPATIBLE   | SYMBOLIC
          x*abs(y)                   | x*sqrt(y^2)                     | COMPATIBLE   | SYMBOLIC
          x*tanh(y)                  | -2*x/(1 + exp(2*y))             | COMPATIBLE   | SYMBOLIC
          log((1 + x^2)*(1 + y^2))   | 0                               | COMPATIBLE   | SYMBOLIC
          x*log(1 + exp(y))          | x*y + x*log(1 + exp(-y))        | COMPATIBLE   | SYMBOLIC
          abs(x*y)                   | abs(x)*abs(y)                   | COMPATIBLE   | SYMBOLIC
          1e-12*x*y                  | 2e-12*x*y                       | INCOMPATIBLE | SYMBOLIC
          x*abs(y - 5000)            | -x*y                            | INCOMPATIBLE | SYMBOLIC
          x*tanh(y)                  | 1.0000001*x*tanh(y)             | INCOMPATIBLE | SYMBOLIC
          x*tanh(y/1000)             | x*y/1000                        | INCOMPATIBLE | SYMBOLIC
          tanh(x*y)                  | tanh(1.001*x*y)                 | INCOMPATIBLE | SAMPLED
          """)
  void comparesFunctionsWhateverTheirForm(String ofX, String ofY, Verdict verdict, Proof proof) {
    Compatibility result = ratios(pair(ofX, ofY));
    assertThat(result.verdict()).isEqualTo(verdict);
    assertThat(result.proof()).isEqualTo(proof);
  }

  @Test
  void anEquivalentFormIsNotBlamedForAnotherTermsConflict() {
    assertThat(ratios(pair("x*tanh(y) + x*y", "-2*x/(1 + exp(2*y)) + 2*x*y")).conflicts())
        .extracting(conflict -> conflict.term().orElseThrow())
        .containsExactly("x*y");
  }

  @Test
  void termsAreMeasuredFromTheReferencePoint() {
    ConditionalSet set =
        builder()
            .real("x", "y", "z")
            .of("x")
            .normal("0.5*y*z", "1")
            .of("y")
            .normal("0", "1")
            .of("z")
            .normal("0", "1")
            .build();
    assertThat(ratios(set).conflicts())
        .singleElement()
        .extracting(Conflict::description)
        .isEqualTo("x's conditional has x*y*z, and y's has no such term. Its coefficient is 0.5.");
    List<Conflict> moved =
        ratios(set.withReference(Given.of(set.variables(), Map.of("z", "4")))).conflicts();
    assertThat(moved).extracting(Conflict::gap).containsExactly(2.0, 0.5);
    assertThat(moved.getFirst().variables()).containsExactly("x", "y");
  }

  @Test
  void aSlopeOfZeroInANetworkIsStillATerm() {
    assertThat(Model.network(0, 0).normal(1, 2).slope(1, 0, 0.5).build().check().conflicts())
        .extracting(Conflict::kind, Conflict::gap)
        .containsExactly(tuple(Conflict.Kind.NUMERICAL, 0.25));
  }

  @Test
  void overlappingBlocksShareMainEffects() {
    Function<String, Compatibility> withVariance =
        variance ->
            ratios(
                builder()
                    .real("x", "y")
                    .of("x", "y")
                    .multinormal(
                        List.of("0", "0"), List.of(List.of("1", "0.6"), List.of("0.6", "1")))
                    .of("x")
                    .normalWithVariance("0.6*y*" + variance + "/0.64", variance)
                    .build());
    assertThat(withVariance.apply("0.64").verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(withVariance.apply("1").conflicts())
        .extracting(c -> c.term().orElseThrow())
        .containsExactly("x^2");
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-6})
  void aLambdaIsTestedAgainstAFormulaAndATable(double error) {
    Compatibility result =
        ratios(
            builder()
                .real("x")
                .binary("a", "b")
                .of("x")
                .normal("0.7*a", "1")
                .of("a")
                .given("x", "b")
                .logit(s -> 0.7 * s.number("x") + (Math.log(3) + error) * s.number("b"))
                .of("b")
                .given("a")
                .table(0.5, 0.5, 0.25, 0.75)
                .build());
    assertThat(result.proof()).isEqualTo(error == 0 ? Proof.SAMPLED : Proof.EXHAUSTIVE);
    assertThat(result.verdict()).isEqualTo(error == 0 ? Verdict.UNDECIDED : Verdict.INCOMPATIBLE);
  }

  @Test
  void lambdasAreTestedAtSeveralScales() {
    ModelBuilder<ConditionalSet> builder = builder().real("x", "y");
    builder
        .of("x")
        .given("y")
        .logDensity(s -> s.number("x") * (Math.min(s.number("y"), 300) - s.number("x")));
    Conflict conflict = ratios(builder.of("y").normal("x", "1").build()).conflicts().getFirst();
    double x = Double.parseDouble(conflict.at().getOrDefault("x", ""));
    double y = Double.parseDouble(conflict.at().getOrDefault("y", ""));
    assertThat(conflict.term()).isEmpty();
    assertThat(conflict.gap()).isCloseTo(Math.abs(x) * (y - 300), within(1e-9 * conflict.gap()));
  }

  @Test
  void aTableInAMixedModelKeepsItsSemantics() {
    Function<String, Compatibility> withSlope =
        slope ->
            ratios(
                builder()
                    .real("x")
                    .binary("a", "b")
                    .of("x")
                    .normal("0.7*a", "1")
                    .of("a")
                    .logit("0.7*x + b*" + slope)
                    .of("b")
                    .given("a")
                    .table(0.5, 0.5, 0.25, 0.75)
                    .build());
    assertThat(withSlope.apply("log(3)").verdict()).isEqualTo(Verdict.COMPATIBLE);
    Conflict conflict = withSlope.apply("1").conflicts().getFirst();
    assertThat(conflict.term()).isEmpty();
    assertThat(conflict.at()).isEqualTo(Map.of("a", "1", "b", "1"));
    assertThat(conflict.gap()).isCloseTo(Math.log(3) - 1, within(1e-12));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.2*y + u + c          | COMPATIBLE   | false
          0.2*y + y*c            | COMPATIBLE   | false
          0.3*y + y*c            | INCOMPATIBLE |
          0.2*y + y*u            | INCOMPATIBLE |
          0.2*y + y*(u + abs(u)) | UNDECIDED    |
          """)
  void variablesInNoBlockLeaveManyJoints(String mean, Verdict verdict, @Nullable Boolean unique) {
    Compatibility result =
        ratios(
            builder()
                .real("x", "y", "u")
                .binary("c")
                .of("x")
                .normal(mean, "1")
                .of("y")
                .normal("0.2*x", "1")
                .build());
    assertThat(result.verdict()).isEqualTo(verdict);
    assertThat(result.unique()).isEqualTo(Optional.ofNullable(unique));
  }

  @Test
  void marginsAreUndecidedUnlessTheFullConditionalsConflict() {
    for (String slope : List.of("0.2", "0.3")) {
      ModelBuilder<ConditionalSet> builder = builder().real("x", "y").of("x").normal("0.2*y", "1");
      builder.of("y").normal(slope + "*x", "1").of("x").marginalOver("y").normal("0", "5");
      assertThat(ratios(builder.build()).verdict())
          .isEqualTo(slope.equals("0.2") ? Verdict.UNDECIDED : Verdict.INCOMPATIBLE);
    }
  }

  @Test
  void aConflictAmongImpossibleStatesIsNoVerdict() {
    ModelBuilder<ConditionalSet> table = builder().real("x").binary("a").of("x").normal("a", "1");
    assertThat(ratios(table.of("a").table(1, 0).build()).verdict()).isEqualTo(Verdict.UNDECIDED);
    ModelBuilder<ConditionalSet> lambda = builder().real("x", "y").of("y").normal("abs(x)/2", "1");
    lambda
        .of("x")
        .given("y")
        .logDensity(s ->
            s.number("x") < 0
                ? Double.NEGATIVE_INFINITY
                : s.number("x") * (s.number("y") / 2 - s.number("x")));
    assertThat(ratios(lambda.build()).verdict()).isEqualTo(Verdict.UNDECIDED);
  }

  @Test
  void zIsTheGapOverItsStandardError() {
    ModelBuilder<ConditionalSet> builder = builder().real("x").binary("a", "b");
    builder.of("x").standardErrors(Map.of("a", 1.2)).normal("2*a", "2");
    builder.of("a").standardErrors(Map.of("x", 0.4, "b", 0.06)).logit("1.5*x + b");
    builder.of("b").standardErrors(Map.of("a", 0.08)).logit("1.3*a");
    List<Conflict> conflicts = ratios(builder.build()).conflicts();
    assertThat(conflicts.get(0).z().orElseThrow())
        .isCloseTo(1 / Math.hypot(0.3, 0.4), within(1e-12));
    assertThat(conflicts.get(1).z().orElseThrow()).isCloseTo(3, within(1e-12));
  }

  @Test
  void aMixedConditionalSplitsIntoItsOddsRatioAndItsDensity() {
    List<Decomposition> parts =
        Model.builder()
            .real("x")
            .binary("d")
            .covariate("t", Range.REAL)
            .of("x")
            .normal("t + 3*d", "2")
            .of("d")
            .logit("log(3) - 1 + x^2")
            .build()
            .withReference(Map.of("x", "1"))
            .decompose(Map.of("t", "5"));
    assertThat(parts.get(0).logOddsRatio(Map.of("x", "3", "d", "1"))).isCloseTo(1.5, within(1e-14));
    assertThat(parts.get(0).logKernelAtReference(Map.of("x", "5"))).isCloseTo(2, within(1e-14));
    assertThat(parts.get(1).logDensityAtReference()[1]).isCloseTo(Math.log(0.75), within(1e-14));
  }

  @Test
  void aMemberOfAFamilyIsAnOrdinaryModel() {
    ConditionalSet family =
        builder()
            .real("x", "y")
            .parameters("a", "b")
            .of("x")
            .normal("a*y", "1")
            .of("y")
            .normal("b*x", "1")
            .build();
    assertThat(Checker.check(family, Map.of("a", "0.5", "b", "0.5"), 1e-9, false).verdict())
        .isEqualTo(Verdict.COMPATIBLE);
    assertThat(Checker.check(family, Map.of("a", "0.5", "b", "0.4"), 1e-9, false).verdict())
        .isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(Checker.check(family, Map.of("a", "2", "b", "2"), 1e-9, false).verdict())
        .isEqualTo(Verdict.IMPROPER);
    assertThat(Checker.check(family, Map.of("a", "0.5"), 1e-9, false).constraints())
        .containsExactly("b = 0.5");
  }

  @Test
  void theIntegralIsDecidedFromWhicheverFormAllowsIt() {
    Model model =
        Model.builder()
            .binary("d")
            .real("x")
            .of("d")
            .p("0.5 + 0.5*tanh(0.35*x)")
            .of("x")
            .normal("0.7*d", "1")
            .build();
    assertThat(model.check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(model.check().proof()).isEqualTo(Proof.SYMBOLIC);
  }

  /** Conditionals that are read off one random kernel, with blocks that may overlap. */
  private static ConditionalSet randomModel(Random random, String planted) {
    List<List<String>> functions =
        List.of(
            List.of("v0", "v0^2", "tanh(v0)"),
            List.of("v1", "log(v1)", "sqrt(v1)"),
            List.of("v2", "exp(-v2)"),
            List.of("v3", "log(1 + v3)", "v3^3"),
            List.of("v4", "v4^2"),
            List.of("(v5 == b)", "(v5 == a)"),
            List.of("t", "abs(t)"));
    ModelBuilder<ConditionalSet> builder =
        builder()
            .real("v0")
            .variable("v1", Range.POSITIVE)
            .variable("v2", Range.COUNT)
            .variable("v3", Range.interval(0, 1))
            .variable("v4", "-1", "1", "2")
            .variable("v5", "a", "b", "c")
            .covariate("t", Range.REAL);
    List<String> terms = new ArrayList<>();
    for (int t = 0; t < 12; t++) {
      StringBuilder term =
          new StringBuilder("%.3f".formatted(random.nextGaussian()).replace(',', '.'));
      functions.stream()
          .filter(_ -> random.nextInt(3) == 0)
          .forEach(own -> term.append('*').append(own.get(random.nextInt(own.size()))));
      terms.add(term.toString());
    }
    String tails = "-v0^8 - v1^6 - 1/v1 - v2^6";
    for (int v = 0; v < 6; v++) {
      String name = "v" + v;
      String[] block =
          random.nextInt(3) == 0 ? new String[] {name, "v" + (v + 1) % 6} : new String[] {name};
      Collections.shuffle(terms, random);
      List<String> own =
          terms.stream()
              .filter(t -> Arrays.stream(block).anyMatch(t::contains) || random.nextBoolean())
              .toList();
      builder
          .of(block)
          .logDensity(
              "3*("
                  + tails
                  + " + "
                  + String.join(" + ", own)
                  + " + 0)/3"
                  + (v == 0 ? planted : ""));
    }
    ConditionalSet set = builder.build();
    return set.withReference(
        Given.of(
            set.variables(),
            random.nextBoolean() ? Map.of() : Map.of("v0", "-2", "v2", "3", "v5", "b")));
  }

  @Test
  void randomCompatibleModelsPassAndAPlantedTermIsFound() {
    List<String> partners =
        List.of("v1^2", "v2^2", "v3^2", "(v5 == c)", "tanh(v1)", "v2*abs(v3 - 0.3)");
    for (int seed = 0; seed < 60; seed++) {
      Compatibility clean = ratios(randomModel(new Random(seed), ""));
      assertThat(clean.verdict()).as("seed " + seed).isEqualTo(Verdict.COMPATIBLE);
      assertThat(clean.proof()).isEqualTo(Proof.SYMBOLIC);
      String term = "v0^3*" + partners.get(seed % partners.size());
      Compatibility planted = ratios(randomModel(new Random(seed), " + 1e-7*" + term));
      assertThat(planted.verdict()).as("seed " + seed).isEqualTo(Verdict.INCOMPATIBLE);
      // Measured from y⁰, the term also moves its partner's main effect, which blocks may share.
      assertThat(planted.conflicts())
          .anyMatch(c ->
              c.term().orElseThrow().startsWith("v0^3*") && c.kind() == Conflict.Kind.STRUCTURAL)
          .allMatch(c -> c.gap() < 1e-6);
    }
  }
}
