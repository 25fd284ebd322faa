package dev.jointly.internal.quadrature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Grid;
import dev.jointly.Joint;
import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.error.NoAnswerException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.apache.commons.numbers.gamma.Erfcx;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Margins, densities, grids and plans of joints that range over numbers. */
class FunctionalsTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults());

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private static Model pair() {
    return Model.builder()
        .real("x", "y")
        .of("x")
        .normal("1 + 0.5*y", "1")
        .of("y")
        .normal("0.5*x", "1")
        .build();
  }

  @Test
  void aNormalPairHasItsMomentsAndDensity() {
    Joint joint = JOINTLY.joint(pair());
    assertThat(joint.marginals().of("x").mean()).isCloseTo(4.0 / 3, within(1e-13));
    assertThat(joint.marginals().of("y").sd()).isCloseTo(Math.sqrt(4.0 / 3), within(1e-13));
    assertThat(joint.logDensity(Map.of("x", "4/3", "y", "2/3")))
        .isCloseTo(Math.log(Math.sqrt(0.75) / (2 * Math.PI)), within(1e-13));
    assertThat(joint.logZ().logDenominator().orElseThrow())
        .isCloseTo(joint.logZ().value() - Math.log(2 * Math.PI) - 0.5, within(1e-13));
  }

  @Test
  void aGivenValueLeavesTheConditional() {
    Joint joint = JOINTLY.joint(pair(), List.of(), Map.of("y", "1e5"));
    assertThat(joint.marginals().of("x").mean()).isCloseTo(50_001, within(1e-9));
    assertThat(joint.logDensity(Map.of("x", "50001")))
        .isCloseTo(-Math.log(2 * Math.PI) / 2, within(1e-10));
  }

  @Test
  void aGridHoldsTheMarginalDensity() {
    Grid grid = JOINTLY.joint(pair()).grid(List.of("x"), 40);
    double variance = 4.0 / 3;
    for (int i = 0; i < 40; i++) {
      double z = grid.axes().getFirst().levels().number(i) - 4.0 / 3;
      assertThat(grid.probabilities()[i])
          .isCloseTo(
              Math.exp(-z * z / (2 * variance)) / Math.sqrt(2 * Math.PI * variance), within(1e-8));
    }
    assertThat(grid.probabilities()[0]).isLessThan(1e-3);
  }

  @Test
  void aGridOfACountListsWholeNumbers() {
    Model model = Joints.of("k:count d:binary", "k*(0.5 + d) - lgamma(k + 1) - 3*d");
    Grid grid = JOINTLY.joint(model).grid(List.of("d", "k"));
    double total = Math.exp(Math.exp(0.5)) + Math.exp(Math.exp(1.5) - 3);
    int width = grid.axes().get(1).levelNames().size();
    assertThat(grid.axes().get(1).levelNames()).startsWith("0", "1", "2");
    assertThat(grid.probabilities()[width + 2]).isCloseTo(0.5 / total, within(1e-9));
  }

  /** The fourth powers force quadrature, which has to agree with the closed form on everything. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void closedFormsAgreeWithQuadratureOnMixedModels(int seed) {
    Random random = new Random(seed);
    List<String> names = List.of("a", "b", "c", "x", "y", "z");
    StringBuilder density =
        new StringBuilder("-(x^2 + y^2 + z^2)/2 + 0.3*a*b*x" + (seed % 2 == 0 ? " - c*y^2" : ""));
    for (int i = 0; i < names.size(); i++) {
      for (int j = 0; j < i; j++) {
        density.append(
            " + %s*%s*%s".formatted(random.nextDouble(-0.3, 0.3), names.get(i), names.get(j)));
      }
    }
    String declared = "a:binary b:binary c:binary x:real y:real z:real";
    Marginals exact = JOINTLY.joint(Joints.of(declared, density.toString())).marginals();
    Marginals summed =
        JOINTLY.joint(Joints.of(declared, density + " - 1e-30*(x^4 + y^4 + z^4)")).marginals();
    assertThat(exact.logZ().method()).isEqualTo(LogZ.Method.EXACT);
    assertThat(summed.logZ().value())
        .isCloseTo(exact.logZ().value(), within(summed.logZ().error()));
    for (String name : names) {
      assertThat(summed.of(name).mean()).isCloseTo(exact.of(name).mean(), within(1e-8));
      assertThat(summed.of(name).sd()).isCloseTo(exact.of(name).sd(), within(1e-8));
    }
  }

  @Test
  void aNormalChainWithABinaryAtEachStepStaysAChain() {
    StringJoiner declared = new StringJoiner(" ");
    StringBuilder density = new StringBuilder("0");
    for (int t = 0; t < 45; t++) {
      declared.add("x" + t + ":real d" + t + ":binary");
      density
          .append(" - x%s^2/2 + x%s*d%s - d%s".formatted(t, t, t, t))
          .append(t == 0 ? "" : " + 0.3*x%s*x%s".formatted(t, t - 1));
    }
    Joint joint = JOINTLY.joint(Joints.of(declared.toString(), density.toString()));
    assertThat(joint.plan().operations()).isLessThan(1e6);
    assertThat(joint.logZ().method()).isEqualTo(LogZ.Method.QUADRATURE);
  }

  @Test
  void heavyTailsReachTheMomentsOfAnIntegratedVariable() {
    // x is Student's t with 2.4 degrees of freedom, and its variance is the mean of 1/t.
    Marginals marginals =
        JOINTLY.joint(Joints.of("x:real t:positive", "0.7*log(t) - t - t*x^2/2")).marginals();
    assertThat(marginals.of("x").sd()).isCloseTo(Math.sqrt(5), within(1e-7));
  }

  @Test
  void aMomentThatDoesNotExistIsRefused() {
    Joint cauchy = JOINTLY.joint(Joints.of("x:real", "-log(1 + x^2)"));
    assertThatThrownBy(cauchy::marginals)
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("may not exist");
  }

  @Test
  void anAccuracyOutOfReachIsRefusedWithWhatWasReached() {
    Model model = Joints.of("x:real y:real", "-abs(x - y) - x^2/2 - y^2/2");
    assertThatThrownBy(JOINTLY.joint(model)::logZ)
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("was reached");
    LogZ loose = JOINTLY.joint(model, JointOptions.defaults().withAccuracy(1e-4)).logZ();
    assertThat(loose.value())
        .isCloseTo(Math.log(2 * Math.PI * Erfcx.value(1)), within(loose.error()));
  }

  @Test
  void aLambdaNeedsTrustOnAnUnboundedRange() {
    Model model =
        Model.builder()
            .real("x")
            .of("x")
            .logDensity(s -> -Math.cosh(s.number("x")) + s.number("x") / 2)
            .build();
    assertThatThrownBy(() -> JOINTLY.joint(model))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("JointOptions.assumeProper");
    // The integral is twice the Bessel function K of order 1/2 at 1, which is √(2π)/e.
    LogZ logZ = JOINTLY.joint(model, JointOptions.defaults().withAssumeProper(true)).logZ();
    assertThat(logZ.value()).isCloseTo(Math.log(2 * Math.PI) / 2, within(logZ.error()));
  }

  @Test
  void aLambdaFarFromZeroKeepsItsMoments() {
    Model model =
        Model.builder()
            .real("x")
            .of("x")
            .logDensity(s -> -Math.pow((s.number("x") - 1e6) / 1e-3, 2) / 2)
            .build();
    Marginals marginals =
        JOINTLY.joint(model, JointOptions.defaults().withAssumeProper(true)).marginals();
    assertThat(marginals.of("x").mean()).isCloseTo(1e6, within(1e-8));
    assertThat(marginals.of("x").sd()).isCloseTo(1e-3, within(1e-8));
  }

  @Test
  void anOrderAssemblesAtTheFixedPointOfTheMeans() {
    Model model =
        Model.builder()
            .real("x", "y")
            .of("x")
            .normal("100 + 0.9*y", "1")
            .of("y")
            .normal("-40 + 0.5*x", "2")
            .build();
    Marginals marginals = JOINTLY.joint(model, List.of("y"), Map.of()).marginals();
    assertThat(Double.parseDouble(marginals.logZ().assembledAt().getOrDefault("x", "")))
        .isCloseTo(64 / 0.55, within(1e-3));
    assertThat(marginals.of("y").mean()).isCloseTo(10 / 0.55, within(1e-2));
  }

  @Test
  void threadsDoNotChangeTheBits() {
    Model model = Joints.of("x:real y:real z:real", "-x^4 - y^4 - z^4 + x*y + y*z - x*z");
    double[] values = new double[2];
    for (int threads = 1; threads <= 2; threads++) {
      try (Jointly jointly =
          Jointly.open(Settings.defaults().withBackend("simd").withThreads(threads))) {
        values[threads - 1] = jointly.joint(model).logZ().value();
      }
    }
    assertThat(values[0]).isEqualTo(values[1]);
  }
}
