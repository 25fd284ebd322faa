package dev.jointly.internal.compatibility;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.addTable;
import static dev.jointly.BruteForce.assertWeights;
import static dev.jointly.BruteForce.declare;
import static dev.jointly.BruteForce.index;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckTest {
  private static Model pair(String ofA, String ofB) {
    return Model.builder()
        .binary("a", "b")
        .covariate("t", Range.REAL)
        .covariate("site", "north", "south")
        .of("a")
        .logit(ofA)
        .of("b")
        .logit(ofB)
        .build();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.5*b                      | a/2 + 3                 | COMPATIBLE   | SYMBOLIC
          log(1 + b)                 | log(2)*a^2              | COMPATIBLE   | SYMBOLIC
          0.1*b + 0.2*b - 0.3*b      | 1                       | COMPATIBLE   | SYMBOLIC
          tanh(0.1*b + 0.2*b - 0.3*b)| 1                       | COMPATIBLE   | SYMBOLIC
          1e-12*b                    | 2e-12*a                 | INCOMPATIBLE | SYMBOLIC
          1e6*b                      | 1000000.00001*a         | COMPATIBLE   | SYMBOLIC
          1e6 + b                    | 1.0001*a                | INCOMPATIBLE | SYMBOLIC
          b + exp(t)                 | a - tanh(t*(site==south)) | COMPATIBLE | SYMBOLIC
          b*(site == south)          | 0                       | INCOMPATIBLE | SYMBOLIC
          b*(1 + t)^2                | a + 2*a*t + t*a*t       | COMPATIBLE   | SYMBOLIC
          b*tanh(t)                  | tanh(t)*a               | COMPATIBLE   | SYMBOLIC
          b*t                        | a*t^2                   | INCOMPATIBLE | SYMBOLIC
          b*abs(t)                   | a*sqrt(t^2)             | COMPATIBLE   | SYMBOLIC
          b*abs(t)                   | a*t                     | INCOMPATIBLE | SYMBOLIC
          tanh(b*t)                  | a*tanh(t)               | COMPATIBLE   | SYMBOLIC
          tanh(b + t)                | a*tanh(t)               | INCOMPATIBLE | SYMBOLIC
          """)
  void comparesFunctionsWhateverTheirForm(String ofA, String ofB, Verdict verdict, Proof proof) {
    Compatibility result = pair(ofA, ofB).check();
    assertThat(result.verdict()).isEqualTo(verdict);
    assertThat(result.proof()).isEqualTo(proof);
  }

  @Test
  void structuralConflictsComeFirstAndNameTheTerm() {
    List<Conflict> conflicts = pair("2*b + 0.25*b*t^2", "5*a").check().conflicts();
    assertThat(conflicts).extracting(Conflict::gap).containsExactly(0.25, 3.0);
    assertThat(conflicts.get(0).term()).contains("a*b*t^2");
    assertThat(conflicts.get(0).kind()).isEqualTo(Conflict.Kind.STRUCTURAL);
    assertThat(conflicts.get(0).description())
        .contains("a's conditional has a*b*t^2, and b's has no such term");
    assertThat(conflicts.get(1).kind()).isEqualTo(Conflict.Kind.NUMERICAL);
    assertThat(pair("b", "0*a").check().conflicts().getFirst().kind())
        .isEqualTo(Conflict.Kind.NUMERICAL);
  }

  @Test
  void aConflictBetweenDifferentFormsHasAWitness() {
    Conflict conflict = pair("b*abs(t)", "a*t").check().conflicts().getFirst();
    assertThat(Double.parseDouble(conflict.at().getOrDefault("t", ""))).isNegative();
  }

  @Test
  void theToleranceIsRelativeToCoefficientsBeforeCancellation() {
    assertThat(pair("b", "1.005*a").check(0.01).verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(pair("b", "1.05*a").check(0.01).verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(pair("101*b - 100*b", "1.05*a").check(0.01).verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThatThrownBy(() -> pair("b", "a").check(-1)).isInstanceOf(BadInputException.class);
  }

  @Test
  void covariatesMustBeSetAndThenChooseTheJoint() {
    Model model = pair("t*b + (site == 'south')", "t*a");
    assertThatThrownBy(() -> assemble(model))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("t and site");
    Assembly assembly = assemble(model, List.of(), Map.of("t", "-2.5", "site", "south"));
    assertThat(assembly.referenceLevels()).isEqualTo(Map.of("a", "0", "b", "0"));
    assertWeights(assembly, y -> y[0] - 2.5 * y[0] * y[1]);
  }

  @Test
  void aConflictIsRefusedWithItsRemedy() {
    assertThatThrownBy(
            () -> assemble(pair("b", "2*a"), List.of(), Map.of("t", "0", "site", "north")))
        .isInstanceOf(NoJointException.class)
        .hasMessageContainingAll("a*b", "JointOptions.order");
  }

  @Test
  void sixtyLinearTermsStaySeparate() {
    int[] levels = new int[61];
    Arrays.fill(levels, 2);
    IntFunction<String> sum =
        v ->
            IntStream.range(0, 61)
                .filter(k -> k != v)
                .mapToObj(k -> "v" + k)
                .collect(Collectors.joining(" + ", "(", ")/10"));
    ModelBuilder<Model> builder = declare(levels);
    for (int v = 0; v < 60; v++) {
      builder.of("v" + v).logit(sum.apply(v));
    }
    assertThatThrownBy(() -> builder.of("v60").probit(sum.apply(60)))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("61 variables");
    Model model = builder.of("v60").p("1/(1 + exp(-" + sum.apply(60) + "))").build();
    assertThat(assemble(model).graph().factors()).hasSize(61 * 60 / 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void largeTablesPassAndOnePlantedCellIsFound(int culprit) {
    int[] levels = {9, 8, 7, 10};
    double[] joint = new Random(3).doubles(9 * 8 * 7 * 10).toArray();
    for (double planted : new double[] {0, 1e-8}) {
      ModelBuilder<Model> builder = declare(levels);
      for (int step = 0; step < 4; step++) {
        int v = (step + 3 * culprit / 2) % 4;
        int[] given = IntStream.range(0, 4).filter(k -> k != v).toArray();
        addTable(
            builder,
            levels,
            new int[] {v},
            given,
            y ->
                joint[index(y, levels)]
                    + (v == culprit && Arrays.equals(y, new int[] {8, 2, 6, 9}) ? planted : 0));
      }
      Compatibility result = builder.build().check();
      assertThat(result.conflictCount()).isEqualTo(planted == 0 ? 0 : 1);
      for (Conflict conflict : result.conflicts()) {
        assertThat(conflict.at().values()).containsExactly("8", "2", "6", "9");
        assertThat(conflict.gap()).isCloseTo(planted, within(1e-13));
      }
    }
  }

  @Test
  void onlyTheWorstConflictsAreListed() {
    int[] levels = {51, 51};
    ModelBuilder<Model> builder = declare(levels);
    addTable(builder, levels, new int[] {0}, new int[] {1}, y -> y[0] * y[1] / 1000.0);
    addTable(builder, levels, new int[] {1}, new int[] {0}, _ -> 0);
    Compatibility result = builder.build().check();
    assertThat(result.conflictCount()).isEqualTo(2500);
    assertThat(result.conflicts()).hasSize(Compatibility.MAX_LISTED);
    assertThat(result.conflicts().getFirst().gap()).isCloseTo(2.5, within(1e-12));
  }

  private static Model withoutC(String ofA, String ofB) {
    return Model.builder().binary("a", "b", "c").of("a").logit(ofA).of("b").logit(ofB).build();
  }

  @Test
  void anIncompleteSetHasManyJointsUntilTheRestIsGiven() {
    Model model = withoutC("b + c", "a");
    assertThat(model.check().unique()).contains(false);
    assertThatThrownBy(() -> assemble(model)).isInstanceOf(NoAnswerException.class);
    assertThatThrownBy(() -> assemble(model, List.of("a"), Map.of()))
        .isInstanceOf(NoAnswerException.class);
    assertWeights(assemble(model, List.of(), Map.of("c", "1")), y -> y[0] * (1 + y[1]));
  }

  @Test
  void anIncompleteSetIsIncompatibleOnlyIfNoStratumWorks() {
    assertThat(withoutC("b", "2*a").check().verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(withoutC("b + 3*b*c", "2*a").check().verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(assemble(withoutC("b + b*c", "2*a")).referenceLevels()).containsEntry("c", "1");
  }

  @Test
  void anOrderForConflictingZerosStartsFromTheFirstPossibleState() {
    ModelBuilder<Model> builder = declare(2, 2);
    builder.of("v0").given("v1").table(0, 1, 0.5, 0.5);
    Model model = builder.of("v1").given("v0").table(0.5, 0.5, 0.5, 0.5).build();
    assertThat(model.check().verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThatThrownBy(() -> assemble(model, List.of("v0"), Map.of()))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("reference");
    assertThat(model.decompose().getFirst().logDensityAtReference())
        .containsExactly(Math.log(0.5), Math.log(0.5));

    Model moved = model.withReference(Map.of("v0", "1", "v1", "1"));
    assertThat(assemble(moved, List.of("v0"), Map.of("v0", "0")).graph().logWeight(new int[] {0}))
        .isEqualTo(Double.NEGATIVE_INFINITY);
    assertThatThrownBy(() -> assemble(moved, List.of("v0"), Map.of("v0", "0", "v1", "0")))
        .isInstanceOf(NoJointException.class)
        .hasMessageContainingAll("impossible", "v0=0 and v1=0");
    assertThatThrownBy(() -> model.withReference(Map.of("v0", "0", "v1", "0")).decompose())
        .isInstanceOf(BadInputException.class);
  }

  @Test
  void zerosThatLeaveNoStateAreIncompatible() {
    ModelBuilder<Model> builder = declare(2, 2);
    builder.of("v0").given("v1").table(1, 0, 0, 1);
    builder.of("v1").given("v0").table(0, 1, 1, 0);
    assertThat(builder.build().check().verdict()).isEqualTo(Verdict.INCOMPATIBLE);
  }
}
