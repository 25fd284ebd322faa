package dev.jointly.internal.quadrature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Joint;
import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.LogGamma;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Log Z against closed forms: the true error must stay within the one that is reported. */
class ClosedFormsTest {
  private static final double LOG_2PI = Math.log(2 * Math.PI);
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults());

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  /** The closed form is written as a formula, with the density at y⁰ divided out. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x:real | -x^4 | log(2) + lgamma(1.25)
          x:real | -abs(x - 0.3) | log(2) + 0.3
          x:real | -log(1 + x^2) | 2*lgamma(0.5)
          x:real | log(exp(-x^2/2) + exp(-(x - 1000)^2/0.0002)) | lgamma(0.5) + log(1.01*sqrt(2))
          x:positive | -0.99*log(x) - 2*x | lgamma(0.01) - 0.01*log(2) + 2
          x:unit | -0.5*log(x) - 0.8*log(1 - x) | lgamma(0.5) + lgamma(0.2) - lgamma(0.7) + 1.3*log(0.5)
          x:positive | 399*log(x) - 1e-7*x | lgamma(400) + 400*log(1e7) + 1e-7
          x:unit | 3*x | log((exp(3) - 1)/3) - 1.5
          k:count | k*log(10000) - lgamma(k + 1) | 10000
          k:count | -0.001*k | -log(1 - exp(-0.001))
          k:count | k*log(3) - lgamma(k + 1) + 2*(k == 0) | log(exp(3) - 1 + exp(2)) - 2
          k:count x:positive | (k + 1.5)*log(x) - lgamma(k + 1) - 1.5*x | lgamma(2.5) + 2.5*log(2) + 1.5
          x:real t:positive | log(t) - t - t*(x - 3)^2/2 | lgamma(1.5) + lgamma(0.5) + log(2)/2 + 5.5
          x:real y:real | -y^2/18 - y/2 - x^2*exp(-y)/2 | log(6) + 2*lgamma(0.5)
          x:real y:real | log(exp(-x^2/2 - y^2/2) + exp(-(x - 50)^2/0.02 - (y + 50)^2/0.02)) | log(2.02) + 2*lgamma(0.5)
          x:real y:real | -(x + y)^4 - (x - y)^4 | log(2) + 2*lgamma(1.25)
          d:binary x:real | -(x - 12*d)^4 + d | log(2 + 2*exp(1)) + lgamma(1.25)
          d:binary x:real | -(x - 100*d)^4 + d | log(2 + 2*exp(1)) + lgamma(1.25)
          d:binary x:real | -(x - 12345.678*d)^4 + d | log(2 + 2*exp(1)) + lgamma(1.25)
          d:binary x:real y:real | -(x^2 + y^2)*(1 + d)/2 + 0.6*x*y | log(2/0.8 + 2/sqrt(3.64)) + 2*lgamma(0.5)
          """)
  void hardDensities(String variables, String logDensity, String closedForm) {
    double truth = ExpressionParser.parse(closedForm, Variables.of(List.of())).at(new double[0]);
    assertHonest(JOINTLY.joint(Joints.of(variables, logDensity)).logZ(), truth);
  }

  /**
   * A tiny fourth power keeps a normal model away from the closed form, and changes nothing else.
   */
  @ParameterizedTest
  @CsvSource({"0.3, 0, 1", "-0.9, 5, 0.2", "0.999, 0, 1", "0.999, 1e6, 1e-3", "0.5, -3e4, 250"})
  void normalPairsInClosedFormAndByQuadrature(double correlation, double mean, double sd) {
    String x = "((x - %s)/%s)".formatted(mean, sd);
    String y = x.replace('x', 'y');
    String normal =
        "-(%s^2 + %s^2 - 2*%s*%s*%s)/%s"
            .formatted(x, y, correlation, x, y, 2 * (1 - correlation * correlation));
    double truth = LOG_2PI + Math.log(sd * sd) + Math.log1p(-correlation * correlation) / 2;
    for (String tail : List.of("", " - 1e-30*(%s^4 + %s^4)".formatted(x, y))) {
      Model model =
          Joints.of("x:real y:real", normal + tail)
              .withReference(Map.of("x", "" + mean, "y", "" + mean));
      Marginals marginals = JOINTLY.joint(model).marginals();
      assertHonest(marginals.logZ(), truth);
      assertThat(marginals.logZ().method())
          .isEqualTo(tail.isEmpty() ? LogZ.Method.EXACT : LogZ.Method.QUADRATURE);
      assertThat(marginals.of("y").mean()).isCloseTo(mean, within(1e-6 * sd));
      assertThat(marginals.of("y").sd()).isCloseTo(sd, within(1e-8 * sd));
    }
  }

  /** Independent quartic variables, mixed by a random shear, which keeps the volume. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void shearedQuartics(int seed) {
    Random random = new Random(seed);
    double accuracy = Math.pow(10, -3 - 2 * (seed % 4));
    StringBuilder density = new StringBuilder("-x^4");
    double first = random.nextGaussian();
    density.append(" - (y + %s*x)^4 - (z + %s*y)^4".formatted(first, random.nextGaussian() / 2));
    JointOptions options = JointOptions.defaults().withAccuracy(accuracy).withAssumeProper(true);
    LogZ logZ =
        JOINTLY.joint(Joints.of("x:real y:real z:real", density.toString()), options).logZ();
    assertThat(logZ.error()).isLessThanOrEqualTo(accuracy);
    assertThat(logZ.value())
        .isCloseTo(3 * (Math.log(2) + LogGamma.value(1.25)), within(logZ.error()));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-5, 0.999e-4})
  void countsNearTenThousand(double repulsion) {
    double intercept = Math.log(1e4) + 1e4 * repulsion;
    // Summing the second count in closed form leaves one sum.
    double[] logs =
        IntStream.range(0, 30_000)
            .mapToDouble(
                k -> intercept * k - LogGamma.value(k + 1) + Math.exp(intercept - repulsion * k))
            .toArray();
    Model model =
        Model.network(intercept, intercept)
            .poisson()
            .slope(0, 1, -repulsion)
            .slope(1, 0, -repulsion)
            .build();
    LogZ logZ = JOINTLY.joint(model).logZ();
    assertThat(logZ.error()).isLessThan(2e-9);
    assertThat(logZ.value()).isCloseTo(LogSumExp.of(logs), within(logZ.error() + 1e-10));
  }

  @Test
  void aFarReferencePointCostsOnlyTheRoundingOfLogZ() {
    Model model = Joints.of("x:real", "-((x - 1e6)/1e-3)^4");
    Joint joint = JOINTLY.joint(model);
    assertThat(joint.logZ().value()).isCloseTo(1e36, within(joint.logZ().error()));
    assertThat(joint.logZ().error()).isLessThan(1e22);
    assertThat(joint.logDensity(Map.of("x", "1e6")))
        .isCloseTo(-Math.log(2e-3) - LogGamma.value(1.25), within(1e-9));
  }

  private static void assertHonest(LogZ logZ, double truth) {
    assertThat(logZ.error()).isLessThanOrEqualTo(1e-9);
    assertThat(logZ.value()).isCloseTo(truth, within(logZ.error() + 1e-14));
  }
}
