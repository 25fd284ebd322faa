package dev.jointly.internal.repair;

import static dev.jointly.Assemblies.assemble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.Repairer;
import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.io.ModelFile;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderedRepairTest {
  private static final Path SQUARE = Path.of("../../examples/conflict-square.yaml");

  @TempDir Path folder;

  private Model read(String text) throws IOException {
    return Model.read(Files.writeString(folder.resolve("model.yaml"), text));
  }

  private Model model(String variables, String... conditionals) throws IOException {
    return read(
        variables
            + "\nconditionals:\n"
            + Arrays.stream(conditionals)
                .map(c -> "  - {" + c + "}\n")
                .collect(Collectors.joining()));
  }

  private Expanded expanded(String text) throws IOException {
    return Expanded.of(
        (ConditionalSet) ModelFile.read(Files.writeString(folder.resolve("read.yaml"), text)));
  }

  @Test
  void aSquareIsKeptAtThePriceOfAQuarticTail() {
    Repair repair = Repairer.ordered(Model.read(SQUARE), List.of("harvest"), Map.of());
    double threshold = 0.5 * 0.3 * 0.3 / (1 - 0.4 * 0.4);
    assertThat(repair.kept()).containsExactly("harvest", "rain");
    assertThat(repair.changes().getFirst().gained()).contains("-0.3*harvest*heat^2");
    assertThat(Objects.requireNonNull(repair.cost().get("tail_threshold")).get("heat"))
        .isBetween(threshold, 1.02 * threshold);
    assertThat(Objects.requireNonNull(repair.cost().get("tail")).get("heat"))
        .isBetween(1.5 * threshold, 5 * threshold);
  }

  @Test
  void theOtherOrderDropsTheSquare() {
    Repair repair = Repairer.ordered(Model.read(SQUARE), List.of("heat"), Map.of());
    assertThat(repair.changes()).hasSize(1);
    assertThat(repair.changes().getFirst().lost()).containsExactly("-0.3*harvest*heat^2");
    assertThat(repair.text()).contains("1 + 0.2*heat + 0.4*rain\"").doesNotContain("log_density");
  }

  @Test
  void aBaseReplacesTheDensityAtTheReferencePoint() {
    Model model = Model.read(SQUARE);
    Repair repair = Repairer.ordered(model, List.of(), Map.of("heat", "-heat^4/4"));
    assertThat(repair.text()).contains("-heat^4/4").doesNotContain("0.5*heat^2");
    assertThatThrownBy(() -> Repairer.ordered(model, List.of(), Map.of("heat", "-0.05*heat^4")))
        .isInstanceOf(NoJointException.class);
    for (String bad : List.of("-heat^4*rain", "heat^2", "heat +")) {
      assertThatThrownBy(() -> Repairer.ordered(model, List.of(), Map.of("heat", bad)))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("--base heat");
    }
  }

  @Test
  void largeMeansAreNotMultipliedOut() throws IOException {
    Model model =
        model(
            "variables: {x: real, y: real}\nreference: {x: 1000000, y: 1000000}",
            "of: x, family: normal, mean: '1e6 + 10*(y - 1e6)^2', sd: 0.001",
            "of: y, family: normal, mean: 1e6, sd: 0.001");
    assertThat(Repairer.ordered(model, List.of(), Map.of()).text())
        .contains("*(y - 1000000)^4", "500000*(y - 1000000)^2", "x: 1000000");
  }

  @Test
  void aFiniteRepairIsTheOrderedJoint() throws IOException {
    SplittableRandom random = new SplittableRandom(2);
    for (int trial = 0; trial < 6; trial++) {
      double[] c = random.doubles(6, 0.1, 0.9).toArray();
      Model stated =
          model(
              "variables: {a: [-1, 1], b: [low, mid, high], c: [0, 1, 2, 3]}",
              "of: a, given: [b], table: [[%s, %s], [0.5, 0.5], [%s, %s]]"
                  .formatted(c[0], 1 - c[0], c[1], 1 - c[1]),
              "of: b, family: categorical, logits: {mid: '%s*a*c', high: '%s*c^2'}"
                  .formatted(c[2], c[3]),
              "of: c, family: binomial, trials: 3, logit: \"%s*a - %s*(b == 'mid')\""
                  .formatted(c[4], c[5]));
      List<String> order = List.of(List.of("a", "b", "c").get(trial % 3));
      Repair repair = Repairer.ordered(stated, order, Map.of());
      assertThat(repair.kept()).contains(order.getFirst());
      FactorGraph expected = assemble(stated, order, Map.of()).graph();
      FactorGraph actual = assemble(read(repair.text())).graph();
      for (int cell = 0; cell < 24; cell++) {
        int[] state = {cell % 2, cell / 2 % 3, cell / 6};
        assertThat(actual.logWeight(state)).isCloseTo(expected.logWeight(state), within(1e-10));
      }
    }
  }

  @Test
  void aNetworkTakesEachSlopeFromItsMoreTrustedEnd() throws IOException {
    Model network =
        read("network: {family: bernoulli, intercepts: -1, coefficients: [[0, 0.5], [0.9, 0]]}");
    assertThat(Repairer.ordered(network, List.of("x2"), Map.of()).text())
        .contains("-1 + 0.9*x2", "-1 + 0.9*x1");
  }

  @Test
  void randomMixedModelsPassTheCheckAndKeepTheirFirstConditional() throws IOException {
    SplittableRandom random = new SplittableRandom(7);
    List<String> names = List.of("x", "y", "d", "n", "p");
    for (int trial = 0; trial < 5; trial++) {
      Object[] c = random.ints(9, -6, 7).mapToObj(i -> "(" + i / 10.0 + ")").toArray();
      Model stated =
          model(
              "variables: {x: real, y: real, d: binary, n: count, p: positive}\n"
                  + "covariates: {t: [old, new]}",
              "of: x, family: normal, mean: '1 + %s*y + %s*y^2 + %s*d', sd: 2"
                  .formatted(c[0], c[1], c[2]),
              "of: y, family: normal, mean: \"%s*x + (t == 'new')\", variance: 1/p".formatted(c[3]),
              "of: d, family: bernoulli, logit: '%s*x + %s*n'".formatted(c[4], c[5]),
              "of: n, family: poisson, log_rate: '%s*y + %s*d'".formatted(c[6], c[7]),
              "of: p, family: gamma, shape: '2 + %s*d', rate: 1 + y^2".formatted(c[8]));
      Expanded before = expanded(Files.readString(folder.resolve("model.yaml")));
      int first = trial % names.size();
      Repair repair = Repairer.ordered(stated, List.of(names.get(first)), Map.of());
      assertThat(read(repair.text()).check().verdict()).isEqualTo(Compatibility.Verdict.COMPATIBLE);
      assertThat(repair.kept()).contains(names.get(first));
      double[] point = {0.3, -1.2, 1, 2, 0.7, 1};
      assertThat(expanded(repair.text()).terms().get(first).at(point))
          .isCloseTo(before.terms().get(first).at(point), within(1e-12));
    }
  }

  @Test
  void whatNoFileCanHoldIsRefused() throws IOException {
    Model code =
        Model.builder().real("x").of("x").logDensity(s -> -s.number("x") * s.number("x")).build();
    assertThatThrownBy(() -> Repairer.ordered(code, List.of(), Map.of()))
        .hasMessageContaining("Java code");
    Model family =
        model("variables: {x: real}\nparameters: [m]", "of: x, family: normal, mean: m, sd: 1");
    assertThatThrownBy(() -> Repairer.ordered(family, List.of(), Map.of()))
        .hasMessageContaining("free parameters");
  }
}
