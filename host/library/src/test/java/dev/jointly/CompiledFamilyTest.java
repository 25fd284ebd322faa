package dev.jointly;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.jointly.error.JointlyException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.variable.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.LogGamma;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each oracle writes out a joint's log kernel by hand, and sums it over a grid. */
class CompiledFamilyTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));
  private static final double[] BINARY = {0, 1};
  private static final double STEP = 0.25;
  private static final double[] LINE =
      IntStream.rangeClosed(-44, 44).mapToDouble(k -> k * STEP).toArray();
  private static final double[] COUNTS = IntStream.range(0, 30).asDoubleStream().toArray();

  private static final String MIXED =
      """
      variables: {x: real, y: real, d: binary}
      covariates: {w: real}
      conditionals:
        - {formula: "x ~ y + d + w", family: normal}
        - {formula: "y ~ x + d", family: normal}
        - {formula: "d ~ x + y", family: bernoulli}
      """;

  private static final String COUNTS_PAIR =
      """
      variables: {m: count, n: count}
      parameters: [a, b, c]
      conditionals:
        - {of: m, family: poisson, log_rate: "a + c*n"}
        - {of: n, family: poisson, log_rate: "a*b + c*m"}
      """;

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  /** A log kernel, from the free parameters by name and a point. */
  private interface Kernel {
    double at(Map<String, Double> theta, double[] y);
  }

  private Model model(String text) throws IOException {
    return Model.read(Files.writeString(folder.resolve("family.yaml"), text));
  }

  private CompiledModel compile(String text, String given) throws IOException {
    return JOINTLY.compile(
        model(text), JointOptions.defaults().withGiven(Given.parse(given)).withAccuracy(1e-9));
  }

  /** The trapezoid rule, which is exact to rounding for these smooth densities. Here y⁰ is 0. */
  private static double logZ(Kernel kernel, Map<String, Double> theta, double[][] axes) {
    double[] y = new double[axes.length];
    double reference = kernel.at(theta, y);
    int cells = Stream.of(axes).mapToInt(axis -> axis.length).reduce(1, (a, b) -> a * b);
    double sum = 0;
    for (int cell = 0; cell < cells; cell++) {
      for (int v = 0, rest = cell; v < y.length; rest /= axes[v++].length) {
        y[v] = axes[v][rest % axes[v].length];
      }
      sum += Math.exp(kernel.at(theta, y) - reference);
    }
    return Math.log(sum) + Math.log(STEP) * Stream.of(axes).filter(axis -> axis[0] < 0).count();
  }

  /**
   * Holds log Z to the oracle, and its derivatives along seeded directions to the oracle's
   * five-point differences.
   */
  private static void assertMatches(CompiledModel compiled, Kernel kernel, double[]... axes) {
    List<String> names = compiled.parameterNames();
    Random random = new Random(names.size());
    for (int trial = 0; trial < 2; trial++) {
      double[] theta =
          Vectors.add(
              random.doubles(names.size(), -0.05, 0.05).toArray(), 1, compiled.parameters());
      ValueAndGradient found = compiled.logZAndGradient(theta);
      double[][] hessian = compiled.hessian(theta);
      for (int line = 0; line < 2; line++) {
        double[] direction = random.doubles(theta.length, -1, 1).toArray();
        double h = 1e-3;
        double[] f = new double[5];
        for (int i = 0; i < f.length; i++) {
          Map<String, Double> moved = new HashMap<>();
          for (int k = 0; k < theta.length; k++) {
            moved.put(names.get(k), theta[k] + (i - 2) * h * direction[k]);
          }
          f[i] = logZ(kernel, moved, axes);
        }
        assertEquals(f[2], found.value(), 1e-9);
        assertEquals(
            (f[0] - 8 * f[1] + 8 * f[3] - f[4]) / (12 * h),
            Vectors.dot(found.gradient(), direction),
            1e-7);
        assertEquals(
            (16 * (f[1] + f[3]) - f[0] - f[4] - 30 * f[2]) / (12 * h * h),
            Vectors.dot(direction, Vectors.times(hessian, direction)),
            2e-6);
      }
      ValuesAndGradients batch =
          compiled.logZAndGradient(new double[][] {compiled.parameters(), theta});
      assertEquals(compiled.logZ(compiled.parameters()), batch.values()[0], 1e-9);
      assertEquals(found.value(), batch.values()[1], 1e-12);
      assertArrayEquals(found.gradient(), batch.gradients()[1], 1e-12);
    }
  }

  private static double get(Map<String, Double> theta, String name) {
    return Objects.requireNonNull(theta.get(name), name);
  }

  @Test
  void aFiniteFamilyMatchesBruteForce() throws IOException {
    String text =
        """
        variables: {u: binary, v: [0, 1, 2], k: binary}
        covariates: {w: real}
        parameters: [a, b, c, e]
        conditionals:
          - {of: u, family: bernoulli, logit: "a*w + b*v + 0.3*k"}
          - {of: v, log_density: "c*u*v - exp(a*e)*v^2 + tanh(e)*v*k"}
          - {of: k, family: bernoulli, logit: "0.3*u + tanh(e)*v + lgamma(2 + a*w)"}
        """;
    CompiledModel compiled = compile(text, "w=1.5,a=0.4,b=-0.7,c=-0.7,e=0.6");
    assertEquals(List.of("a", "c", "e"), compiled.parameterNames());
    assertMatches(
        compiled,
        (t, y) ->
            1.5 * get(t, "a") * y[0]
                + get(t, "c") * y[0] * y[1]
                + 0.3 * y[0] * y[2]
                - Math.exp(get(t, "a") * get(t, "e")) * y[1] * y[1]
                + Math.tanh(get(t, "e")) * y[1] * y[2]
                + LogGamma.value(2 + 1.5 * get(t, "a")) * y[2],
        BINARY,
        new double[] {0, 1, 2},
        BINARY);
  }

  @Test
  void aProbitAndAPowerOfAZeroDoseMatchBruteForce() throws IOException {
    String text =
        """
        variables: {u: binary}
        covariates: {dose: real}
        parameters: [a, p]
        conditionals: [{of: u, family: bernoulli, probit: "a + abs(dose)^p"}]
        """;
    for (double dose : new double[] {0, 1.7}) {
      assertMatches(
          compile(text, "a=-0.4,p=0.6,dose=" + dose),
          (t, y) -> {
            double z = (get(t, "a") + Math.pow(dose, get(t, "p"))) / Math.sqrt(2);
            return y[0] * Math.log(Erfc.value(-z) / Erfc.value(z));
          },
          BINARY);
    }
  }

  private static final String MIXED_VALUES =
      "w=2,x~1=0.2,x~w=-0.3,sigma.x=0.9,y~1=0.1,y~x=0.3,sigma.y=0.8,d~1=-0.5,d~x=0.4,d~y=-0.6";

  private static double mixed(Map<String, Double> t, double x, double y, double d) {
    double px = Math.pow(get(t, "sigma.x"), -2);
    double py = Math.pow(get(t, "sigma.y"), -2);
    return px * x * (get(t, "x~1") + 2 * get(t, "x~w") - x / 2)
        + py * y * (get(t, "y~1") + get(t, "y~x") * x - y / 2)
        + d * (get(t, "d~1") + get(t, "d~x") * x + get(t, "d~y") * y);
  }

  @Test
  void aMixedFamilyMatchesBruteForce() throws IOException {
    assertMatches(
        compile(MIXED, MIXED_VALUES), (t, y) -> mixed(t, y[0], y[1], y[2]), LINE, LINE, BINARY);
    assertMatches(
        compile(MIXED, MIXED_VALUES + ",y=0.7"), (t, y) -> mixed(t, y[0], 0.7, y[1]), LINE, BINARY);
  }

  @Test
  void aPrecisionThatVariesWithALevelMatchesBruteForce() throws IOException {
    String text =
        """
        variables: {x: real, d: binary}
        parameters: [a, b, s]
        conditionals:
          - {of: x, log_density: "a*x - (1 + s*d)*x^2"}
          - {of: d, family: bernoulli, logit: "b - s*x^2"}
        """;
    assertMatches(
        compile(text, "a=0.5,b=0.3,s=-0.4"),
        (t, y) -> get(t, "a") * y[0] - (1 + get(t, "s") * y[1]) * y[0] * y[0] + get(t, "b") * y[1],
        LINE,
        BINARY);
  }

  @Test
  void familiesThatNeedQuadratureMatchBruteForce() throws IOException {
    assertMatches(
        compile(COUNTS_PAIR, "a=0.8,b=0.5,c=-0.3"),
        (t, y) ->
            get(t, "a") * (y[0] + get(t, "b") * y[1])
                + get(t, "c") * y[0] * y[1]
                - LogGamma.value(y[0] + 1)
                - LogGamma.value(y[1] + 1),
        COUNTS,
        COUNTS);
    String negativeBinomial =
        """
        variables: {n: count}
        parameters: [r, q]
        conditionals: [{of: n, log_density: "lgamma(n + r) - lgamma(n + 1) + q*n"}]
        """;
    assertMatches(
        compile(negativeBinomial, "r=1.6,q=-1.5"),
        (t, y) ->
            LogGamma.value(y[0] + get(t, "r")) - LogGamma.value(y[0] + 1) + get(t, "q") * y[0],
        COUNTS);
    String mixture =
        """
        variables: {x: real}
        parameters: [a, b, w]
        conditionals: [{of: x, log_density: "log(exp(-(x-a)^2/2) + exp(w - (x-b)^2))"}]
        """;
    assertMatches(
        compile(mixture, "a=-1,b=1.5,w=0.2"),
        (t, y) ->
            Math.log(
                Math.exp(-Math.pow(y[0] - get(t, "a"), 2) / 2)
                    + Math.exp(get(t, "w") - Math.pow(y[0] - get(t, "b"), 2))),
        LINE);
  }

  @Test
  void logZIsThatOfTheJointWithTheSameValues() throws IOException {
    String text = MIXED + "reference: {x: 3, d: 1}\n";
    String all = MIXED_VALUES + ",x~y=0.3796875,x~d=0.324,y~d=-0.384";
    for (String given : List.of(all, all + ",d=0", all + ",x=-1")) {
      CompiledModel compiled = compile(text, given);
      assertEquals(
          JOINTLY.joint(model(text), List.of(), Given.parse(given)).logZ().value(),
          compiled.logZ(compiled.parameters()),
          1e-10);
    }
  }

  @Test
  void aModelWithNoParametersHasNone() throws IOException {
    Map<String, Double> expected =
        Map.of(
            "variables: {x: real}\nconditionals: [{of: x, family: normal, mean: 0, sd: 2}]",
            Math.log(8 * Math.PI) / 2,
            "variables: {x: binary}\nconditionals: [{of: x, family: bernoulli, p: 0.75}]",
            Math.log(4));
    for (Map.Entry<String, Double> each : expected.entrySet()) {
      CompiledModel compiled = compile(each.getKey(), "");
      assertEquals(List.of(), compiled.parameterNames());
      assertEquals(each.getValue(), compiled.logZ(new double[0]), 1e-12);
    }
  }

  private static String refusal(CompiledModel compiled, String name, double value) {
    double[] theta = compiled.parameters();
    theta[compiled.parameterNames().indexOf(name)] = value;
    assertThrows(JointlyException.class, () -> compiled.hessian(theta));
    assertThrows(JointlyException.class, () -> compiled.logZ(new double[][] {theta}));
    String message = assertThrows(JointlyException.class, () -> compiled.logZ(theta)).toString();
    String number = Range.REAL.text(value);
    assertTrue(
        message.contains(name + "=" + number) || message.contains(name + " is " + number), message);
    return message;
  }

  @Test
  void aThetaWithNoJointNamesItsParameters() throws IOException {
    CompiledModel mixed = compile(MIXED, MIXED_VALUES);
    refusal(mixed, "sigma.x", -1);
    String indefinite = refusal(mixed, "y~x", 2);
    assertTrue(indefinite.contains("not positive definite"), indefinite);
    assertFalse(indefinite.contains("d~x"), indefinite);
    refusal(compile(MIXED, MIXED_VALUES + ",x=1"), "y~x", 2);

    String diverging = refusal(compile(COUNTS_PAIR, "a=0.8,b=0.5,c=-0.3"), "c", 0.1);
    assertFalse(diverging.contains("a="), diverging);

    String rates =
        """
        variables: {x: positive, y: positive}
        parameters: [r, b]
        conditionals:
          - {of: x, family: exponential, rate: "r + b*y"}
          - {of: y, family: exponential, rate: "1 + b*x"}
        """;
    CompiledModel exponential = compile(rates, "r=1,b=0.5");
    refusal(exponential, "b", -0.5);
    refusal(exponential, "r", -1);
    refusal(exponential, "r", 0);

    String ratio =
        """
        variables: {u: binary, v: binary}
        parameters: [a, b, s]
        conditionals:
          - {of: u, family: bernoulli, logit: "a*s*v"}
          - {of: v, family: bernoulli, logit: "b*s^2*u + b/s"}
        """;
    refusal(compile(ratio, "b=1,s=1"), "s", 0);
    String spread =
        """
        variables: {x: real}
        parameters: [s]
        conditionals: [{of: x, family: normal, mean: 0, sd: s}]
        """;
    refusal(compile(spread, "s=1"), "s", -2);
  }

  @Test
  void aDeterminedParameterMustAgree() {
    String message =
        assertThrows(NoJointException.class, () -> compile(MIXED, MIXED_VALUES + ",x~d=5"))
            .toString();
    assertTrue(message.contains("x~d is 0.324"), message);
  }

  @Test
  void aCornerThatMovesHasAGradientButNoHessian() throws IOException {
    String laplace =
        """
        variables: {x: real}
        parameters: [m]
        conditionals: [{of: x, log_density: '-abs(x - m)'}]
        """;
    CompiledModel compiled = compile(laplace, "m=0.7");
    // Log Z is log 2 + |m|.
    assertEquals(1, compiled.logZAndGradient(compiled.parameters()).gradient()[0], 1e-8);
    assertThrows(NoAnswerException.class, () -> compiled.hessian(compiled.parameters()));
  }
}
