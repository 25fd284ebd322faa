package dev.jointly;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Textbook distributions and regressions, written as families. */
class UnivariateFamilyTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private Model read(String text) throws IOException {
    return Model.read(Files.writeString(folder.resolve("family.yaml"), text));
  }

  private Model family(String type, String conditional) throws IOException {
    return read(
        "variables: {y: %s}\nparameters: [a, b]\n%sconditionals: [{of: y, %s}]"
            .formatted(
                type, conditional.contains("*z") ? "covariates: {z: real}\n" : "", conditional));
  }

  private static Data column(double... values) {
    return Data.of(List.of("y"), Arrays.stream(values).mapToObj(y -> new double[] {y}).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "positive | family: gamma, shape: a, rate: b | (a - 1)*log(y) - b*y",
        "positive | family: exponential, rate: a*b | -a*b*y",
        "{interval: [0, 1]} | family: beta, a: a, b: b | (a - 1)*log(y) + (b - 1)*log(1 - y)",
        "{interval: [0, 1]} | family: beta, a: 1, b: a*b | (a*b - 1)*log(1 - y)"
      })
  void closedFormsAgreeWithQuadrature(String type, String named, String density)
      throws IOException {
    CompiledModel closed = JOINTLY.compile(family(type, named));
    CompiledModel summed = JOINTLY.compile(family(type, "log_density: '%s'".formatted(density)));
    double[] theta = {0.7, 2.5};
    assertEquals(summed.logZ(theta), closed.logZ(theta), 1e-8);
    assertArrayEquals(
        summed.logZAndGradient(theta).gradient(), closed.logZAndGradient(theta).gradient(), 1e-8);
    double[][] expected = summed.hessian(theta);
    for (int k = 0; k < theta.length; k++) {
      assertArrayEquals(expected[k], closed.hessian(theta)[k], 1e-7);
    }
  }

  @Test
  void aLaplaceHasTheMedianWithTheExpectedInformation() throws IOException {
    Fit fit =
        JOINTLY.fitJoint(family("real", "log_density: '-abs(y - a)/b'"), column(1, 2, 4, 7, 15));
    assertEquals(4, fit.parameter("a").estimate(), 1e-5);
    assertEquals(3.8, fit.parameter("b").estimate(), 1e-2);
    assertEquals(3.8 / Math.sqrt(5), fit.parameter("a").se(), 1e-2);
    assertEquals(-5 * (1 + Math.log(7.6)), fit.likelihood().orElseThrow().logLikelihood(), 1e-6);
  }

  @Test
  void aBrokenStickMayBreakAtARow() throws IOException {
    double[][] rows = {{2, 1}, {1, 2}, {-1, 3}, {1.2, 4}, {2, 5}};
    Fit fit =
        JOINTLY.fitJoint(
            family("real", "family: normal, mean: b*abs(1*z - a), sd: 1"),
            Data.of(List.of("y", "z"), rows));
    assertEquals(3, fit.parameter("a").estimate(), 1e-5);
    assertEquals(1.02, fit.parameter("b").estimate(), 1e-3);
  }

  @Test
  void aLocationFarFromZeroNeedsNoStart() throws IOException {
    double[] values =
        new Random(1).doubles(20).map(u -> 170 - 6 * Math.log(-Math.log(u))).toArray();
    Fit fit =
        JOINTLY.fitJoint(
            family("real", "log_density: '-(y - a)/b - exp(-(y - a)/b)'"), column(values));
    double a = fit.parameter("a").estimate();
    double b = fit.parameter("b").estimate();
    // The score equations of the Gumbel distribution.
    assertEquals(20, Arrays.stream(values).map(y -> Math.exp((a - y) / b)).sum(), 1e-4);
    assertEquals(
        20, Arrays.stream(values).map(y -> (y - a) / b * (1 - Math.exp((a - y) / b))).sum(), 1e-4);
  }

  @Test
  void anIdentityLinkNeedsToBeValidOnlyAtTheData() throws IOException {
    double[][] rows = {{1, 40}, {0, 40}, {0, 40}, {0, 40}, {1, 60}, {1, 60}, {0, 60}, {0, 60}};
    Fit fit =
        JOINTLY.fitJoint(
            family("binary", "family: bernoulli, p: a + b*z"), Data.of(List.of("y", "z"), rows));
    assertEquals(-0.25, fit.parameter("a").estimate(), 1e-6);
    assertEquals(0.0125, fit.parameter("b").estimate(), 1e-8);
  }

  @Test
  void aSumThatDivergesNamesTheParameterOutsideTheFunction() throws IOException {
    CompiledModel model =
        JOINTLY.compile(family("count", "log_density: 'lgamma(y + a) - lgamma(y + 1) + y*log(b)'"));
    assertThatThrownBy(() -> model.logZ(new double[] {2, 1})).hasMessageContaining("b=1");
  }

  @Test
  void anEdgeWithTwoSlopesIsNotNamedFromItsLaterEnd() {
    CompiledModel model =
        JOINTLY.compile(Model.network(1, 2).normal(1, 4).slope(0, 1, 0.1).slope(1, 0, 0.4).build());
    assertThatThrownBy(() -> model.parameters(Map.of("x2:x1", 0.4)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("set x1:x2");
    assertThatThrownBy(() -> model.logZ(model.parameters(Map.of("x1:x2", 0.5))))
        .isInstanceOf(NoJointException.class);
  }
}
