package dev.jointly.internal.model;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.assertWeights;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.model.ConditionalBuilder;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FamiliesTest {
  private static ConditionalBuilder<Model> coin() {
    return Model.builder().binary("y").of("y");
  }

  private static double[] logDensity(ModelBuilder<Model> builder) {
    return builder.build().decompose().getFirst().logDensityAtReference();
  }

  /** The expected values are SciPy's log_ndtr. */
  @ParameterizedTest
  @CsvSource({"1, -1.8410216450092634", "10, -53.23128515051248", "40, -804.6084420137539"})
  void aProbitIsRightInBothTails(String x, double logTail) {
    assertThat(logDensity(coin().probit(x))[0]).isCloseTo(logTail, withinPercentage(1e-11));
    assertThat(logDensity(coin().probit("-" + x))[1]).isCloseTo(logTail, withinPercentage(1e-11));
  }

  @Test
  void logitsAndChancesAreRightInTheTails() {
    assertThat(logDensity(coin().logit("2000"))).containsExactly(-2000, 0);
    assertThat(logDensity(coin().p("1/(1 + exp(-800))"))).containsExactly(-800, 0);
    assertThat(logDensity(coin().p("exp(-800)/(1 + exp(-800))"))).containsExactly(0, -800);
    assertThat(logDensity(coin().p("1 - exp(-50)")))
        .containsExactly(new double[] {-50, 0}, within(1e-12));
    assertThatThrownBy(() -> logDensity(coin().p("(1 + tanh(25))/2")))
        .hasMessageContaining("rounding");
    assertThat(logDensity(coin().p("1e-300"))[1]).isCloseTo(-300 * Math.log(10), within(1e-10));
  }

  @Test
  void familiesOfOneJointAgree() {
    Model model =
        Model.builder()
            .variable("k", "0", "1", "2", "3")
            .variable("spin", "-1", "1")
            .variable("hue", "red", "green", "blue")
            .of("k")
            .binomial("3", "0.2*spin - (hue == 'blue')")
            .of("spin")
            .logit("0.4*k")
            .of("hue")
            .categorical(Map.of("green", "0.5", "blue", "-k"))
            .build();
    int[] choose = {1, 3, 3, 1};
    assertWeights(
        assemble(model),
        y ->
            Math.log(choose[y[0]])
                + y[0] * (0.2 * (2 * y[1] - 1) - (y[2] == 2 ? 1 : 0))
                + (y[2] == 1 ? 0.5 : 0));
  }

  @Test
  void lambdasAgreeWithTablesAndChances() {
    Model model =
        Model.builder()
            .binary("a")
            .variable("b", "no", "yes")
            .of("a")
            .given("b")
            .logit(s -> s.is("b", "yes") ? Math.log(3) : 0)
            .of("b")
            .p("0.5 + a/4")
            .of("b")
            .given("a")
            .table(0.5, 0.5, 0.25, 0.75)
            .of("a", "b")
            .logDensity(s -> Math.log(3) * s.number("a") * s.index("b"))
            .build();
    assertThat(model.check().proof()).isEqualTo(Compatibility.Proof.EXHAUSTIVE);
    assertWeights(assemble(model), y -> Math.log(3) * y[0] * y[1]);
  }

  @Test
  void aLambdaMayReadOnlyWhatItLists() {
    assertThatThrownBy(() -> Model.builder().binary("a", "b").of("a").logit(s -> s.number("b")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("reads b");
  }

  @Test
  void aBlockNearOneIsRenormalised() {
    double[] logs =
        logDensity(Model.builder().variable("y", "a", "b", "c").of("y").table(.33, .33, .33));
    assertThat(logs[2]).isCloseTo(-Math.log(3), within(1e-15));
  }
}
