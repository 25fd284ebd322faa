package dev.jointly.internal.integrability;

import static dev.jointly.internal.integrability.Propriety.Verdict.IMPROPER;
import static dev.jointly.internal.integrability.Propriety.Verdict.PROPER;
import static dev.jointly.internal.integrability.Propriety.Verdict.UNDECIDED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProprietyTest {
  @ParameterizedTest
  @ValueSource(strings = {"proper", "improper"})
  void theCatalogueIsDecided(String verdict) throws IOException {
    try (InputStream in =
        Objects.requireNonNull(getClass().getResourceAsStream(verdict + ".txt"))) {
      List<String> kernels =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> !line.startsWith("#"))
              .toList();
      assertThat(kernels)
          .hasSizeGreaterThan(50)
          .allSatisfy(kernel ->
              assertThat(Kernels.decide(kernel).verdict().name())
                  .as(kernel)
                  .isEqualToIgnoringCase(verdict));
    }
  }

  /** Each kernel is proper just when # is below the threshold, which a closed form gives. */
  @Test
  void verdictsChangeAtTheirThresholds() {
    SplittableRandom random = new SplittableRandom(11);
    for (int trial = 0; trial < 12; trial++) {
      double u = Math.exp(random.nextDouble(-4, 4));
      double v = Math.exp(random.nextDouble(-4, 4));
      double r = random.nextDouble(-0.9, 0.9);
      Map<String, Double> thresholds = new LinkedHashMap<>();
      thresholds.put("-U*x^2 - V*y^2 - #*x*y + R*x", 2 * Math.sqrt(u * v));
      thresholds.put("-U*x^4 - V*y^4 + #*x^2*y^2 + R*x^3", 2 * Math.sqrt(u * v));
      thresholds.put("-U*x^4 - V*y^4 - #*x^3*y", 4 * Math.pow(u / 3, 0.75) * Math.pow(v, 0.25));
      thresholds.put(
          "-x^2/2 - z^2/2 + R*x*z + #*x*y^2 + V*y*z - U*y^4", Math.sqrt(2 * u * (1 - r * r)));
      thresholds.put("n*log(#*p) - lgamma(n + 1) + V*log(p) - U*p", u);
      thresholds.put("-U*n*m + R*n - lgamma(n + 1) + (#/V - 1)*m", v);
      thresholds.put("-U*p*q - V*p - #*log(q) - R*R*log(p) - q", 1.0);
      thresholds.put("-p*(x - R)^2*U - V*p - #*log(p)", 0.5);
      thresholds.put("-U*x^2 - V*y^2 + #*x*y*(d - 0.5*e)", 2 * Math.sqrt(u * v));
      double gap = Math.pow(10, -random.nextInt(1, 7));
      thresholds.forEach((form, threshold) -> {
        String kernel =
            form.replace("U", "(" + u + ")")
                .replace("V", "(" + v + ")")
                .replace("R", "(" + r + ")");
        String below = kernel.replace("#", "(" + threshold * (1 - gap) + ")");
        String above = kernel.replace("#", "(" + threshold * (1 + gap) + ")");
        assertThat(Kernels.decide(below).verdict()).as(below).isEqualTo(PROPER);
        assertThat(Kernels.decide(above).verdict()).as(above).isEqualTo(IMPROPER);
      });
    }
  }

  /** With terms of degree 4 at most, the sign of the top form on the unit circle decides. */
  @Test
  void randomQuarticsNeverContradictTheirTopForm() {
    SplittableRandom random = new SplittableRandom(3);
    int decided = 0;
    for (int trial = 0; trial < 80; trial++) {
      double[] c = random.doubles(5, -1.5, 1.5).toArray();
      String top =
          "-x^4 - y^4 + (%s)*x^3*y + (%s)*x^2*y^2 + (%s)*x*y^3".formatted(c[0], c[1], c[2]);
      Expression form = ExpressionParser.parse(top, Kernels.variables(top));
      double highest =
          IntStream.range(0, 4000)
              .mapToDouble(i ->
                  form.at(
                      new double[] {Math.cos(i * Math.PI / 4000), Math.sin(i * Math.PI / 4000)}))
              .max()
              .orElseThrow();
      Propriety answer = Kernels.decide(top + " + (%s)*x^2*y + (%s)*x*y".formatted(c[3], c[4]));
      assertThat(answer.verdict()).as(top).isNotEqualTo(highest > 0 ? PROPER : IMPROPER);
      decided += answer.isDecided() ? 1 : 0;
    }
    assertThat(decided).isGreaterThan(60);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-x^2 + x^2*tanh(y) - y^2",
        "-x^2 + x^2*tanh(n) - n^2",
        "-x^2 + x^2*tanh(c)",
        "-x^2 + x^2*y^2/(1 + y^2) - y^2",
        "-x^2 - y^2 + 2*x*y/(1 + exp(-c))",
        "-x^2 - y^2 + 2*x*y/(1 + exp(-z)) - z^2",
        "-x^2 - log(1 + y^2) - tanh(x)*log(1 + abs(y))",
        "-log(1 + x^2)*(1 + 0.5*tanh(c))",
        "-x^2*exp(-y^2) - y^2"
      })
  void aLimitThatIsNeverReachedIsNoWitness(String kernel) {
    assertThat(Kernels.decide(kernel).verdict()).isNotEqualTo(IMPROPER);
  }

  @Test
  void aStateThatTheTablesRuleOutCannotDiverge() {
    String kernel = "d*e*2*x^2 - x^2";
    double never = Double.NEGATIVE_INFINITY;
    assertThat(
            Kernels.decide(kernel, new Factor(new int[] {0, 1}, new double[] {0, 0, 0, never}))
                .verdict())
        .isEqualTo(PROPER);
    Propriety allowed =
        Kernels.decide(kernel, new Factor(new int[] {0, 1}, new double[] {0, never, 0, 0}));
    assertThat(allowed.verdict()).isEqualTo(IMPROPER);
    assertThat(allowed.reason()).contains("x goes to +infinity", "d=1 and e=1");
  }

  @Test
  void manyFiniteVariablesAreNotEnumerated() {
    assertThat(Kernels.decide("-x^2" + chain(" + 0.024*d#*x^2", 40)).verdict()).isEqualTo(PROPER);
    assertThat(Kernels.decide("-x^2" + chain(" + 0.026*d#*x^2", 40)).verdict()).isEqualTo(IMPROPER);
    assertThat(
            Kernels.decide("-x0^2" + chain(" - (x# - 0.95*x@ - d#)^2/(0.1 + 5*d#)", 60)).verdict())
        .isEqualTo(PROPER);
  }

  @Test
  void longChainsAreDecided() {
    assertThat(Kernels.decide("-x0^4" + chain(" - x#^4 + 3*x#*x@", 300)).verdict())
        .isEqualTo(PROPER);
    assertThat(Kernels.decide("-abs(x0)" + chain(" - abs(x# - x@)", 100)).verdict())
        .isEqualTo(PROPER);
    assertThat(Kernels.decide("0" + chain(" - (x# - x@)^2/3", 300)).reason())
        .contains("not positive definite");
  }

  @Test
  void aMatrixThatOnlyRoundingMakesSingularIsNotCalledImproper() {
    // Both are sums of as many independent squares as there are variables.
    assertThat(Kernels.decide("-1e16*(x - y)^2 - x^2").verdict()).isNotEqualTo(IMPROPER);
    assertThat(Kernels.decide("-x0^2" + chain(" - (x# - 1.7*x@)^2", 60)).verdict())
        .isNotEqualTo(IMPROPER);
    assertThat(Kernels.decide("-1e16*(x - y)^2").verdict()).isEqualTo(IMPROPER);
  }

  private static String chain(String link, int length) {
    return IntStream.rangeClosed(1, length)
        .mapToObj(i -> link.replace("#", "" + i).replace("@", "" + (i - 1)))
        .collect(Collectors.joining());
  }

  @Test
  void javaCodeIsTrustedOnlyInsideABoundedFunction() {
    // No trial would find this pole, which is 1e-9 wide.
    Expression spike =
        new Opaque(
            new int[] {0}, y -> Math.abs(y[0] - 0.3) < 1e-9 ? -Math.log(Math.abs(y[0] - 0.3)) : 0);
    Variables bounded = Kernels.variables("a");
    assertThat(Kernels.decide(spike, bounded).verdict()).isEqualTo(UNDECIDED);
    assertThat(Kernels.decide(new Call(MathFunction.TANH, spike), bounded).verdict())
        .isEqualTo(PROPER);
    Variables mixed = Kernels.variables("a x");
    Expression normal = ExpressionParser.parse("-x^2 + a*x", mixed);
    assertThat(Kernels.decide(new Sum(List.of(normal, spike)), mixed).verdict())
        .isEqualTo(UNDECIDED);
  }
}
