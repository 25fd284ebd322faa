package dev.jointly.internal.quadrature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Estimation;
import dev.jointly.Joint;
import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.LogGamma;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded families whose mass lies where two rules can agree and both miss it: on ridges, in a mode
 * for each value of a count, in far modes and in narrow bumps. Each has a closed form or a plain
 * sum for oracle.
 */
class MultimodalityTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults());
  private static final JointOptions TRUSTING = JointOptions.defaults().withAssumeProper(true);
  private static final double LOG_2PI = Math.log(2 * Math.PI);

  /** Noise with the log density −|e/scale|ᵖ. */
  private record Noise(int power, double scale) {
    String of(String error) {
      return power == 1
          ? " - abs(%s)/%s".formatted(error, scale)
          : " - ((%s)/%s)^%s".formatted(error, scale, power);
    }

    double logMass() {
      return Math.log(2 * scale) + LogGamma.value(1 + 1.0 / power);
    }

    double variance() {
      return scale * scale * Math.exp(LogGamma.value(3.0 / power) - LogGamma.value(1.0 / power));
    }
  }

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, 4 * Integer.getInteger("fuzz.times", 1));
  }

  private static double logUniform(SplittableRandom random, double least, double most) {
    return least * Math.pow(most / least, random.nextDouble());
  }

  private static Joint joint(String variables, Object logDensity) {
    return JOINTLY.joint(Joints.of(variables, logDensity.toString()), TRUSTING);
  }

  private static void assertLogZ(LogZ logZ, double truth) {
    assertThat(logZ.error()).isLessThan(1e-9 + 1e-12 * Math.abs(truth));
    assertThat(logZ.value()).isCloseTo(truth, within(logZ.error() + 1e-12));
  }

  private static void assertMoments(Marginals all, String name, double mean, double variance) {
    double sd = Math.sqrt(variance);
    assertThat(all.of(name).mean()).isCloseTo(mean, within(1e-8 * sd));
    assertThat(all.of(name).sd()).isCloseTo(sd, within(1e-8 * sd));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aPreciselyMeasuredCountHasAModeAtEachValue(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double rate = logUniform(random, 0.3, 60);
    double slope = logUniform(random, 0.1, 30) * (random.nextBoolean() ? 1 : -1);
    Noise roundingError =
        new Noise(seed % 2 == 0 ? 1 : 4, Math.abs(slope) * logUniform(random, 0.003, 1));
    Joint joint =
        joint(
            "x:real n:count",
            "n*log(%s) - lgamma(n + 1)".formatted(rate)
                + roundingError.of("x - %s*n".formatted(slope)));
    assertLogZ(joint.logZ(), rate + roundingError.logMass());
    Marginals marginals = joint.marginals();
    assertMoments(marginals, "n", rate, rate);
    assertMoments(marginals, "x", slope * rate, slope * slope * rate + roundingError.variance());
    double mode = Math.ceil(2 * rate);
    assertThat(joint.logDensity(Map.of("n", "" + mode, "x", "" + slope * mode)))
        .isCloseTo(
            mode * Math.log(rate) - rate - LogGamma.value(mode + 1) - roundingError.logMass(),
            within(1e-8));
  }

  @Test
  void drawsReachTheModeAtEachValueOfACount() {
    Joint joint = joint("x:real n:count", "n*log(15) - lgamma(n + 1) - ((x - n)/0.04)^4");
    double[] counts = joint.sample(2000, 3).column("n");
    assertThat(Arrays.stream(counts).average().orElseThrow()).isCloseTo(15, within(0.4));
    assertThat(Arrays.stream(counts).distinct().count()).isGreaterThan(20);
  }

  /** Each variable is a function of the last, plus noise, so the integral is a product. */
  @ParameterizedTest
  @MethodSource("seeds")
  void stronglyDependentVariablesMakeARidge(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Noise first = new Noise(4, logUniform(random, 0.5, 2));
    Noise second = new Noise(4, logUniform(random, 0.1, 0.5));
    String conditional = List.of("x", "x^2", "tanh(3*x)", "exp(x/2) - 1").get(seed % 4);
    Joint joint =
        joint(
            "x:real y:real",
            first.of("x")
                + second.of("y - %s*(%s)".formatted(random.nextDouble(-1, 1), conditional)));
    assertLogZ(joint.logZ(), first.logMass() + second.logMass());
    assertMoments(joint.marginals(), "x", 0, first.variance());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aMixtureHasNarrowFarModes(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    StringJoiner mixture = new StringJoiner(" + ", "log(", ")");
    double total = 0;
    double atZero = 0;
    double[] moments = new double[2];
    for (int k = 0; k < 3; k++) {
      double sd = k == 0 ? 1 : logUniform(random, 0.003, 3);
      double mass = k == 0 ? 1 : logUniform(random, 1e-7, 100);
      double x = k == 0 ? 0 : random.nextGaussian() * logUniform(random, 1, 300);
      double y = k == 0 ? 0 : random.nextGaussian() * logUniform(random, 1, 300);
      mixture.add(
          "%s*exp(-((x - %s)^2 + (y - %s)^2)/%s)".formatted(mass / (sd * sd), x, y, 2 * sd * sd));
      total += mass;
      atZero += mass / (sd * sd) * Math.exp(-(x * x + y * y) / (2 * sd * sd));
      moments[0] += mass * x;
      moments[1] += mass * (x * x + sd * sd);
    }
    Marginals marginals = joint("x:real y:real", mixture).marginals();
    assertLogZ(marginals.logZ(), LOG_2PI + Math.log(total / atZero));
    double mean = moments[0] / total;
    assertMoments(marginals, "x", mean, moments[1] / total - mean * mean);
  }

  /** The oracle is the trapezoid rule, on a grid that is fine where the test put the feature. */
  @ParameterizedTest
  @MethodSource("seeds")
  void aNarrowFeatureIsNotSteppedOver(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double centre = random.nextDouble(-3, 3);
    double width = logUniform(random, 1e-5, 1e-2);
    double logDensity = logUniform(random, 1e-3, 10) * (random.nextBoolean() ? 1 : -1);
    DoubleUnaryOperator function =
        seed % 2 == 0 ? u -> Math.exp(-u * u) : u -> Math.tanh(u + 2) - Math.tanh(u - 2);
    String feature =
        (seed % 2 == 0 ? "exp(-U^2)" : "(tanh(U + 2) - tanh(U - 2))")
            .replace("U", "((x0 - %s)/%s)".formatted(centre, width));
    double extra = 0;
    for (double u = -25; u <= 25; u += 1.0 / 64) {
      double x = centre + width * u;
      extra +=
          Math.exp(-x * x / 2) * Math.expm1(logDensity * function.applyAsDouble(u)) * width / 64;
    }
    double truth =
        Math.log(Math.sqrt(2 * Math.PI) + extra)
            - logDensity * function.applyAsDouble(-centre / width);
    String own = "-x0^2/2 + %s*%s".formatted(logDensity, feature);
    assertLogZ(joint("x0:real", own).logZ(), truth);

    // The same at the head of a chain, which has too many variables for branch and bound.
    Noise roundingError = new Noise(4, 1.5);
    StringBuilder chain = new StringBuilder(own);
    for (int i = 1; i < 6; i++) {
      chain.append(roundingError.of("x%s - 0.2*x%s".formatted(i, i - 1)));
    }
    assertLogZ(joint(declare("x", "real", 6), chain).logZ(), truth + 5 * roundingError.logMass());
  }

  private static String declare(String name, String type, int count) {
    StringJoiner declared = new StringJoiner(" ");
    IntStream.range(0, count).forEach(i -> declared.add(name + i + ":" + type));
    return declared.toString();
  }

  /** Summing each measurement out leaves a chain of counts, which a recursion sums. */
  @ParameterizedTest
  @MethodSource("seeds")
  void aChainOfPreciselyMeasuredCounts(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double logRate = random.nextDouble(0, 2);
    double repulsion = logUniform(random, 0.001, 0.2);
    Noise roundingError = new Noise(4, logUniform(random, 0.1, 0.5));
    StringBuilder density = new StringBuilder("0");
    double[] message = new double[100];
    message[0] = 1;
    for (int i = 0; i < 3; i++) {
      density
          .append(" + %s*n%s - lgamma(n%s + 1)".formatted(logRate, i, i))
          .append(roundingError.of("x%s - n%s".formatted(i, i)))
          .append(i == 0 ? "" : " - %s*n%s*n%s".formatted(repulsion, i, i - 1));
      double[] before = message.clone();
      Arrays.setAll(
          message,
          n ->
              IntStream.range(0, before.length)
                  .mapToDouble(m ->
                      before[m] * Math.exp(n * (logRate - repulsion * m) - LogGamma.value(n + 1)))
                  .sum());
    }
    Joint joint = joint(declare("n", "count", 3) + " " + declare("x", "real", 3), density);
    assertLogZ(joint.logZ(), Math.log(Arrays.stream(message).sum()) + 3 * roundingError.logMass());
  }

  /** A narrow state is higher by far, and yet the two have one mass. */
  @ParameterizedTest
  @CsvSource({"30, 10, 1", "8, 1000, 1", "12, 30, 7"})
  void aWideStateIsNotLostBesideANarrowOne(int count, double ratio, int indicators) {
    StringBuilder density = new StringBuilder("%s*d0".formatted(count * Math.log(ratio)));
    for (int i = 0; i < count; i++) {
      density.append(" - x%s^4*(1 + %s*d0)".formatted(i, Math.pow(ratio, 4) - 1));
    }
    for (int k = 1; k < indicators; k++) {
      density.append(" + 1e-30*d%s*x0".formatted(k));
    }
    Marginals marginals =
        joint(declare("d", "binary", indicators) + " " + declare("x", "real", count), density)
            .marginals();
    assertLogZ(marginals.logZ(), indicators * Math.log(2) + count * new Noise(4, 1).logMass());
    assertThat(marginals.of("d0").probability("0")).isCloseTo(0.5, within(1e-8));
  }

  /** The joint has no mode where the hub is 0, but its margin has, since the leaves are wide. */
  @ParameterizedTest
  @ValueSource(strings = {"count", "positive"})
  void aFunnelWithMassFarFromTheMode(String type) {
    int leaves = 24;
    StringBuilder density = new StringBuilder("h*log(140) - lgamma(h + 1)");
    IntStream.range(0, leaves).forEach(i -> density.append(" - x%s*(0.003 + 0.05*h)".formatted(i)));
    boolean count = type.equals("count");
    double[] logs = new double[400];
    Arrays.setAll(
        logs,
        h -> {
          double rate = 0.003 + 0.05 * h;
          double leaf = count ? -Math.log1p(-Math.exp(-rate)) : rate - Math.log(rate);
          return h * Math.log(140)
              - LogGamma.value(h + 1)
              + leaves * (leaf - (count ? 0 : 0.05 * h));
        });
    double truth = LogSumExp.of(logs);
    assertThat(Math.exp(logs[0] - truth)).isGreaterThan(1e-3);
    assertLogZ(joint("h:count " + declare("x", type, leaves), density).logZ(), truth);
  }

  @ParameterizedTest
  @CsvSource({"0, 8", "230, 6"})
  void aPhaseAtOneValueOfACount(int value, int leaves) {
    StringBuilder density = new StringBuilder("h*log(90) - lgamma(h + 1)");
    for (int i = 0; i < leaves; i++) {
      density.append(" - x%s*(1 + 9*(h - %s)^2)".formatted(i, value));
    }
    double[] logs = new double[400];
    Arrays.setAll(
        logs,
        h ->
            h * Math.log(90)
                - LogGamma.value(h + 1)
                - leaves * Math.log1p(9.0 * (h - value) * (h - value)));
    double share = Math.exp(logs[value] - LogSumExp.of(logs));
    assertThat(share).isGreaterThan(1e-7);
    Joint joint = joint("h:count " + declare("x", "positive", leaves), density);
    assertLogZ(joint.logZ(), LogSumExp.of(logs) + leaves * (1 + 9.0 * value * value));
  }

  /** Where the sd is tiny, the terms that integrating out a leaves are huge, and must cancel. */
  @Test
  void aHierarchicalNormalWithAPriorOnTheSd() {
    double sum = 0;
    for (double s = 1.0 / 128; s < 40; s += 1.0 / 64) {
      double variance = 36 + 9 + s * s;
      sum += Math.exp(-s * s / 32 - 4 / (2 * variance)) / Math.sqrt(variance) / 64;
    }
    Joint joint =
        joint(
            "m:real s:positive a:real",
            "-m^2/72 - s^2/32 - log(s) - (a - m)^2/(2*s^2) - (a - 2)^2/18");
    assertLogZ(joint.logZ(), Math.log(sum * 18) + LOG_2PI + 1.0 / 32 + 4.0 / 18);
    Marginals centred =
        joint("s:positive a:real", "-s^2/32 - log(s) - (a - 70)^2/(2*s^2) - (a - 70)^2/18")
            .marginals();
    assertThat(centred.of("a").mean()).isCloseTo(70, within(1e-8));
  }

  /** Each of these has terms that cancel far from its mass. The oracle is the midpoint rule. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -8*log(1 - (2*x - 1)^2) - (30 - 21*(2*x - 1))/(2*(1 - (2*x - 1)^2)) | x:unit | 0 | 1
          lgamma(x + 3) + lgamma(x + 9) - 2*lgamma(x) - 12*log(1 + x) + 6*log(x) - x/2 | x:positive | 0 | 150
          """)
  void posteriorsWhoseTermsCancel(String density, String declared, double from, double to) {
    Model model = Joints.of(declared, density);
    Expression formula = ExpressionParser.parse(density, Variables.of(model.variables()));
    double[] sums = new double[2];
    for (int i = 0; i < 20_000; i++) {
      double x = from + (to - from) * (i + 0.5) / 20_000;
      sums[0] += Math.exp(formula.at(new double[] {x}));
      sums[1] += Math.exp(formula.at(new double[] {x})) * x;
    }
    assertThat(JOINTLY.joint(model, TRUSTING).marginals().of("x").mean())
        .isCloseTo(sums[1] / sums[0], within(1e-8));
  }

  @Test
  void aDensityKeepsItsDigitsNearAnEndThatIsFarFromTheMass() {
    Joint joint = joint("k:count x:positive", "(k + 3)*log(x) - lgamma(k + 1) - 1.01*x");
    assertThat(joint.logDensity(Map.of("k", "0", "x", "1e-15")))
        .isCloseTo(3 * Math.log(1e-15) + 4 * Math.log(0.01) - Math.log(6), within(1e-8));
  }

  /** One count or the other is 0, and summing the second out leaves a plain sum. */
  @Test
  void largeCountsThatRepelEachOtherHaveTwoPhases() {
    double[] logs = new double[3000];
    Arrays.setAll(logs, n -> 6.5 * n - LogGamma.value(n + 1) + Math.exp(6.503 - 4 * n));
    double truth = LogSumExp.of(logs);
    Model model = Model.network(6.5, 6.503).poisson().slope(0, 1, -4).slope(1, 0, -4).build();
    Marginals marginals = JOINTLY.joint(model).marginals();
    assertLogZ(marginals.logZ(), truth);
    double mean =
        IntStream.range(0, logs.length).mapToDouble(n -> n * Math.exp(logs[n] - truth)).sum();
    assertThat(marginals.of("x1").mean()).isCloseTo(mean, within(1e-6));
  }

  /** Each variable's mean is the last one's value, so the second moments multiply. */
  @Test
  void aChainOfGammasHasItsMoments() {
    StringBuilder density = new StringBuilder("7*log(x0) - 8*x0");
    for (int i = 1; i < 5; i++) {
      density.append(
          " + 7*log(B) - 8*log(A) - 8*B/A".replace("A", "x" + (i - 1)).replace("B", "x" + i));
    }
    assertMoments(
        joint(declare("x", "positive", 5), density).marginals(), "x4", 1, Math.pow(1.125, 5) - 1);
  }

  @Test
  void aModeThatCoordinateAscentMisses() {
    double width = 0.02;
    String density =
        "-(x^2 + y^2)/2 + 130*exp(-((x + 9)^2 + (y - 12)^2)/%s)".formatted(2 * width * width);
    double extra = 0;
    double step = width / 40;
    for (double u = -200 * step; u <= 200 * step; u += step) {
      for (double v = -200 * step; v <= 200 * step; v += step) {
        double well = 130 * Math.exp(-(u * u + v * v) / (2 * width * width));
        double base = -((u - 9) * (u - 9) + (v + 12) * (v + 12)) / 2;
        extra += Math.exp(base) * Math.expm1(well) * step * step;
      }
    }
    assertThat(extra).isGreaterThan(1);
    assertLogZ(joint("x:real y:real", density).logZ(), Math.log(2 * Math.PI + extra));
  }

  @Test
  void aPoissonLogNormalHasItsMoments() {
    Marginals marginals =
        joint("k:count x:real", "k*x - exp(x) - lgamma(k + 1) - 2*x^2").marginals();
    double mean = Math.exp(0.125);
    assertLogZ(marginals.logZ(), Math.log(Math.PI / 2) / 2 + 1);
    assertMoments(marginals, "k", mean, mean + mean * mean * Math.expm1(0.25));
  }

  @ParameterizedTest
  @CsvSource({"9", "17", "26"})
  void aLargePoissonKeepsItsDigits(double logRate) {
    double rate = Math.exp(logRate);
    Joint joint = joint("k:count", "%s*k - lgamma(k + 1)".formatted(logRate));
    Marginals marginals = joint.marginals();
    assertThat(marginals.logZ().value()).isCloseTo(rate, within(marginals.logZ().error()));
    assertMoments(marginals, "k", rate, rate);
    double k = Math.rint(rate);
    // Stirling's series, in which k·log(rate/k) and k − rate cancel to second order.
    double truth =
        -(LOG_2PI + Math.log(k)) / 2 - 1 / (12 * k) - (k - rate) * (k - rate) / (2 * rate);
    assertThat(joint.logDensity(Map.of("k", "" + k))).isCloseTo(truth, within(1e-8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x:real | -1.5*log(1 + x^2/2)
          x:real | log(exp(-x^2/2) + 1e-40/(1 + x^2))
          x:positive | -3*log(1 + x)
          k:count | -2.5*log(k + 1)
          x:real t:positive | 0.5*log(t) - t - t*x^2/2
          x:real y:real | -2*log(1 + x^2 + y^2)
          """)
  void aVarianceThatDoesNotExistIsRefusedAtAnyAccuracy(String variables, String density) {
    Joint joint = JOINTLY.joint(Joints.of(variables, density), TRUSTING.withAccuracy(0.01));
    assertThatThrownBy(joint::marginals)
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("may not exist");
    assertThatThrownBy(joint.estimated(Estimation.of(1, JOINTLY.settings()))::marginals)
        .hasMessageContaining("may not exist");
  }

  @ParameterizedTest
  @CsvSource({"2.2, 1e-2", "2.5, 1e-6", "3, 1e-9"})
  void aVarianceThatBarelyExistsIsWithinTheAccuracy(double freedom, double accuracy) {
    String density = "%s*log(1 + x^2/%s)".formatted(-(freedom + 1) / 2, freedom);
    Joint joint = JOINTLY.joint(Joints.of("x:real", density), TRUSTING.withAccuracy(accuracy));
    double sd = Math.sqrt(freedom / (freedom - 2));
    assertThat(joint.marginals().of("x").sd()).isCloseTo(sd, within(10 * accuracy * sd));
  }

  @Test
  void aPoleInsideTheRangeIsIntegratedAsFarAsDoublesAllow() {
    String density = "-0.5*log(abs(x - 0.7))";
    double truth = Math.log(2 * (Math.sqrt(0.7) + Math.sqrt(0.3))) + Math.log(0.2) / 2;
    LogZ logZ = JOINTLY.joint(Joints.of("x:unit", density), TRUSTING.withAccuracy(1e-6)).logZ();
    assertThat(logZ.value()).isCloseTo(truth, within(logZ.error()));
    assertThatThrownBy(joint("x:unit", density)::logZ).hasMessageContaining("pole");
  }

  @Test
  void theTimeLimitCoversBuildingTheTables() {
    try (Jointly hurried = Jointly.open(Settings.defaults().withMaxTime(Duration.ofMillis(500)))) {
      Joint joint = hurried.joint(Joints.of("x:real y:real", "-1.3*log(2 + x^2 + y^2)"), TRUSTING);
      assertThatThrownBy(joint::logZ).hasMessageContaining("raise Settings.maxTime");
    }
  }
}
