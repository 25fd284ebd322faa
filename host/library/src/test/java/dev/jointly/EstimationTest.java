package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.NoAnswerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EstimationTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private Joint joint(String text) throws IOException {
    return JOINTLY.joint(
        Model.read(
            Files.writeString(
                folder.resolve(text.startsWith("MARKOV") ? "model.uai" : "model.yaml"), text)));
  }

  private static Estimation estimation(long seed, int threads) {
    return new Estimation(seed, threads, threads > 1, OptionalDouble.of(0.03));
  }

  @Test
  void twoStandardErrorsCoverTheExactValue() throws IOException {
    Joint joint = joint(DrawsTest.dense(14, 1));
    double exact = joint.logZ().value();
    long covered =
        IntStream.range(0, 100)
            .mapToObj(seed -> joint.estimated(estimation(seed, 1)).logZ())
            .filter(logZ -> Math.abs(logZ.value() - exact) < 2 * logZ.error())
            .count();
    assertThat(covered).isGreaterThanOrEqualTo(90);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lattice: {family: bernoulli, rows: 5, cols: 6, alpha: -1, beta1: 0.7, beta2: 0.4}",
        "MARKOV 3 3 2 2 2 3 0 1 2 1 0 12 1 2 3 4 5 6 9 1 2 7 1 1 3 5 1 2",
        "{variables: {x: real}, conditionals: [{of: x, log_density: '-3*log(1 + x^2)'}]}",
        """
        variables: {k: count, x: real, b: binary, z: real}
        conditionals:
          - {of: k, family: poisson, log_rate: "1 + 0.5*b"}
          - {of: x, log_density: "-x^4 + x*b + 0.5*x*z"}
          - {of: b, family: bernoulli, logit: "-2 + 0.5*k + x"}
          - {of: z, family: normal, mean: "0.5*x", sd: 1}
        """
      })
  void estimatesAndGibbsDrawsAgreeWithTheExactAnswers(String text) throws IOException {
    Joint joint = joint(text);
    Marginals exact = joint.marginals();
    Marginals estimate = joint.estimated(estimation(1, 2)).marginals();
    Draws draws = joint.estimated(estimation(1, 2)).sample(2000, 1);
    assertThat(estimate.logZ().method()).isEqualTo(LogZ.Method.ESTIMATE);
    assertThat(estimate.logZ().value())
        .isCloseTo(exact.logZ().value(), within(4 * estimate.logZ().error()));
    assertThat(draws.method()).isEqualTo(Draws.Method.GIBBS);
    exact
        .byName()
        .forEach((name, marginal) -> {
          assertThat(estimate.of(name).mean())
              .isCloseTo(marginal.mean(), within(0.12 * marginal.sd()));
          assertThat(estimate.of(name).sd()).isCloseTo(marginal.sd(), within(0.15 * marginal.sd()));
          assertThat(Arrays.stream(draws.column(name)).average().orElseThrow())
              .isCloseTo(marginal.mean(), within(0.1 * marginal.sd()));
        });
  }

  @Test
  void threadsAndVectorsChangeNoBit() throws IOException {
    Joint joint = joint(DrawsTest.dense(14, 1));
    assertThat(joint.estimated(estimation(3, 1)).logZ().value())
        .isEqualTo(joint.estimated(estimation(3, 3)).logZ().value());
  }

  @Test
  void weightsThatCollapseWithinTheTimeLimitGiveNoAnswer() throws IOException {
    Model model =
        Model.read(
            Files.writeString(
                folder.resolve("wide.yaml"),
                "lattice: {family: bernoulli, rows: 60, cols: 60, alpha: -2, beta1: 1, beta2: 1}"));
    try (Jointly hurried = Jointly.open(Settings.defaults().withMaxTime(Duration.ofMillis(50)))) {
      assertThatThrownBy(() -> hurried.joint(model).estimated(estimation(1, 1)).logZ())
          .isInstanceOf(NoAnswerException.class)
          .hasMessageContaining("the weights collapse");
    }
  }

  @Test
  void chainsThatStayInTheirModesStillGiveEachItsWeight() throws IOException {
    Joint stuck = joint("MARKOV 2 2 2 1 2 0 1 4 1e9 1 1 3e9");
    String first = stuck.marginals().byName().keySet().iterator().next();
    assertThat(
            Arrays.stream(stuck.estimated(estimation(1, 1)).sample(4000, 1).column(first))
                .average()
                .orElseThrow())
        .isCloseTo(0.75, within(0.03));
  }

  /** A complete graph of two-valued variables, in which one pair of levels has a given weight. */
  private Model complete(int nodes, int weight) throws IOException {
    StringBuilder text =
        new StringBuilder("MARKOV " + nodes + " 2".repeat(nodes) + " " + nodes * (nodes - 1) / 2);
    for (int i = 0; i < nodes; i++) {
      for (int j = 0; j < i; j++) {
        text.append(" 2 ").append(j).append(' ').append(i);
      }
    }
    text.append(" 4 1 1 1 ")
        .append(weight)
        .append(" 4 9 8 8 9".repeat(nodes * (nodes - 1) / 2 - 1));
    return Model.read(Files.writeString(folder.resolve("complete.uai"), text));
  }

  @Test
  void refusalsAdviseOnlyARouteThatIsOpen() throws IOException {
    Joint positive = JOINTLY.joint(complete(70, 2));
    assertThatThrownBy(positive::logZ).hasMessageEndingWith("can also be asked of Joint.estimated");
    Joint large = JOINTLY.joint(complete(70, 0));
    assertThatThrownBy(large::logZ).hasMessageNotContaining("Joint.estimated");
    assertThatThrownBy(large.estimated(estimation(1, 1))::logZ)
        .hasMessageContainingAll("impossible states", "JointOptions.given")
        .hasMessageNotContaining("leave the flag out");
    Joint small = JOINTLY.joint(complete(4, 0));
    assertThatThrownBy(small.estimated(estimation(1, 1))::logZ)
        .hasMessageContainingAll("impossible states", "leave the flag out");
    List<String> axis = List.of(small.marginals().byName().keySet().iterator().next());
    assertThatThrownBy(() -> small.estimated(estimation(1, 1)).grid(axis))
        .hasMessage("a grid cannot be estimated");
    assertThatThrownBy(() -> positive.grid(axis)).hasMessageNotContaining("Joint.estimated");
  }
}
