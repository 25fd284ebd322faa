package dev.jointly.internal.quadrature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.IntegralFixture;
import dev.jointly.Model;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Differentiator;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.model.ModelBuilder;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.Erf;
import org.apache.commons.numbers.gamma.Trigamma;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moments of statistics, entropies, pairs and conditioned rows, against grids and closed forms. */
class StatisticMomentsTest {
  private static final IntegralFixture FIXTURE = new IntegralFixture();

  /** Declarations, a log density in which each ? is a seeded number in ±0.3, and statistics. */
  private static final String[][] FAMILIES = {
    {
      "x:real y:real d:binary e:binary",
      "-x^2 - y^2 + ?*x*y + ?*x + ?*x*d + ?*y*e + ?*d*e + ?*d",
      "x; x^2; x*y; x*d; y*e; d*e; y*d + 2*x^2 - e"
    },
    {
      "x:real y:real d:binary",
      "-x^2 - y^2 + ?*x*y*d + ?*x^2*d + ?*y + ?*x*d",
      "x*y*d; x^2*d; y; x*d; d; y^2"
    },
    {"x:real y:real", "-x^2 - y^2 + ?*x", "x*y; x^4; x^2*y^2; tanh(x - y); exp(y/2)"},
    {"x:real y:real", "-x^2 - y^4 + ?*x*y + ?*y - x^2*y^2/4", "x; x^2; x*y; x^2*y^2; y^4"},
    {"x:real p:positive", "-(1 + p)*(x - ?)^2 + (2 + ?)*log(p) - p", "x*p; x^2*p; log(p); p; x"},
    {"p:positive q:positive", "log(p) + log(q) - p - q - (0.4 + ?)*p*q", "log(p); log(q); p*q; p"},
    {
      "k:count x:real d:binary",
      "(0.5 + ?)*k - lgamma(k + 1) - x^2 - x^4/9 + ?*k*tanh(x/2) + ?*k*d",
      "k; lgamma(k + 1); k*tanh(x/2); k*d; log(k + 2.5)"
    },
    {
      "a:unit d:binary",
      "(1.5 + ?)*log(a) + (1 + ?)*log(1 - a) + ?*d*log(a) + ?*a",
      "log(a); log(1 - a); d*log(a); a; lgamma(a + 1)"
    },
    {
      "x:real d:binary",
      "log(exp(-(x - 2 + ?)^2) + (1 + d)*exp(-(x + 1)^2)) + ?*d",
      "x*exp(-(x - 2)^2)/(exp(-(x - 2)^2) + (1 + d)*exp(-(x + 1)^2)); d; x"
    },
  };

  @AfterAll
  static void close() {
    FIXTURE.close();
  }

  private record Case(Integral integral, Expression logKernel, List<Expression> statistics) {
    static Case of(String declarations, String logDensity, String statistics, String... order) {
      Integral integral =
          IntegralFixture.integral(Joints.of(declarations, logDensity), List.of(order));
      Variables variables = integral.joint().model().variables();
      return new Case(
          integral,
          ExpressionParser.parse(logDensity, variables),
          Arrays.stream(statistics.split(";"))
              .map(text -> ExpressionParser.parse(text, variables))
              .toList());
    }

    static Case seeded(int family) {
      Random random = new Random(family);
      String[] text = FAMILIES[family];
      return of(
          text[0],
          Pattern.compile("\\?")
              .matcher(text[1])
              .replaceAll(_ -> "(" + random.nextDouble(-0.3, 0.3) + ")"),
          text[2]);
    }

    Variables variables() {
      return integral.joint().model().variables();
    }

    DenseGrid grid(double[] fixed) {
      return new DenseGrid(logKernel, variables(), fixed);
    }

    StatisticMoments moments(int covariances) {
      return integral.moments(statistics, covariances, FIXTURE.engine());
    }
  }

  static IntStream families() {
    return IntStream.range(0, FAMILIES.length);
  }

  @ParameterizedTest
  @MethodSource("families")
  void momentsAndEntropyMatchADenseGrid(int family) {
    Case model = Case.seeded(family);
    DenseGrid grid = model.grid(Given.none(model.variables()).point());
    StatisticMoments moments = assertMoments(model.integral, model.statistics, grid);
    assertThat(moments.logZ())
        .isCloseTo(
            grid.logMass() - model.logKernel.at(model.integral.joint().reference()), within(2e-9));
    assertThat(model.integral.entropy(FIXTURE.engine()).value())
        .isCloseTo(grid.entropy(), within(1e-8));
  }

  private static StatisticMoments assertMoments(
      Integral integral, List<Expression> statistics, DenseGrid grid) {
    int covariances = statistics.size() - 1;
    StatisticMoments moments = integral.moments(statistics, covariances, FIXTURE.engine());
    List<double[]> values = statistics.stream().map(own -> grid.values(own::at)).toList();
    for (int j = 0; j < values.size(); j++) {
      assertThat(moments.means()[j])
          .isCloseTo(grid.mean(values.get(j)), within(moments.meanErrors()[j] + 1e-11));
      assertThat(moments.meanErrors()[j]).isLessThan(1e-7);
      for (int k = 0; j < covariances && k < covariances; k++) {
        assertThat(moments.covariance()[j][k])
            .isCloseTo(grid.covariance(values.get(j), values.get(k)), within(2e-8));
      }
    }
    return moments;
  }

  @ParameterizedTest
  @MethodSource("families")
  void rowsWithEmptyCellsMatchADenseGrid(int family) {
    Case model = Case.seeded(family);
    Variables variables = model.variables();
    Random random = new Random(family);
    double[][] rows = new double[variables.size() + 1][variables.size()];
    for (int r = 0; r < rows.length; r++) {
      for (int v = 0; v < variables.size(); v++) {
        boolean continuous = variables.get(v).domain() instanceof Range range && !range.whole();
        rows[r][v] =
            v == r || (r < v && v < r + 3 && r > 0)
                ? Double.NaN
                : continuous ? random.nextDouble(0.1, 0.9) : random.nextInt(2);
      }
    }
    ConditionedRows conditioned = new ConditionedRows(model.integral, rows, r -> "row " + (r + 1));
    double whole = model.integral.logMass(FIXTURE.engine());
    double[] logs =
        Arrays.stream(conditioned.logMarginalKernels(whole, FIXTURE.engine()))
            .map(log -> log - whole)
            .toArray();
    double[][][] margins = conditioned.margins(FIXTURE.engine());
    double logMass = model.grid(Given.none(variables).point()).logMass();
    for (int r = 0; r < rows.length; r++) {
      DenseGrid grid = model.grid(rows[r]);
      assertThat(logs[r]).isCloseTo(grid.logMass() - logMass, within(3e-9));
      for (int v = 0; v < variables.size(); v++) {
        double[] values = grid.values(coordinate(v));
        double mean = grid.mean(values);
        double[] expected =
            !Double.isNaN(rows[r][v])
                ? new double[0]
                : variables.get(v).isFinite()
                    ? new double[] {1 - mean, mean}
                    : new double[] {mean, Math.sqrt(grid.covariance(values, values))};
        assertThat(margins[r][v]).containsExactly(expected, within(2e-8));
      }
    }
    Integral given = model.integral.given(new Given(rows[0]), FIXTURE.engine()).orElseThrow();
    assertMoments(given, model.statistics, model.grid(rows[0]));
  }

  private static ToDoubleFunction<double[]> coordinate(int variable) {
    return point -> point[variable];
  }

  @Test
  void pairsAreThoseThatShareATerm() {
    Case model =
        Case.of("x:real d:binary e:binary f:binary", "-x^4 + x*d + x*e + x*f*d - 0.7*e*f", "x");
    DenseGrid grid = model.grid(Given.none(model.variables()).point());
    Integral.Pairs pairs = model.integral.pairs(FIXTURE.engine());
    assertThat(pairs.scopes()).containsExactly(new int[] {1, 3}, new int[] {2, 3});
    for (int p = 0; p < 2; p++) {
      int[] pair = pairs.scopes().get(p);
      double[] expected =
          IntStream.range(0, 4)
              .mapToObj(cell -> grid.values(y -> 2 * y[pair[0]] + y[pair[1]] == cell ? 1 : 0))
              .mapToDouble(grid::mean)
              .toArray();
      assertThat(pairs.tables().get(p)).containsExactly(expected, within(1e-8));
    }
  }

  @Test
  void tablesWithZerosEnterTheEntropyAndRuleRowsOut() {
    Case model =
        Case.of(
            "x:real d:binary e:binary", "-(x - d)^2 + 0.3*e + log(1 - d*e)", "x", "x", "d", "e");
    DenseGrid grid = model.grid(Given.none(model.variables()).point());
    assertThat(model.integral.entropy(FIXTURE.engine()).value())
        .isCloseTo(grid.entropy(), within(1e-10));
    ConditionedRows rows =
        new ConditionedRows(model.integral, new double[][] {{Double.NaN, 1, 1}}, _ -> "row 1");
    assertThat(rows.logMarginalKernels(0, FIXTURE.engine()))
        .containsExactly(Double.NEGATIVE_INFINITY);
    assertThatThrownBy(() -> rows.margins(FIXTURE.engine()))
        .isInstanceOf(NoJointException.class)
        .hasMessageContaining("row 1");
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.3, 1, 40})
  void aGammaHasItsInformationEvenWhereTheLogDropsOut(double function) {
    StatisticMoments moments =
        Case.of("p:positive", "(" + function + " - 1)*log(p) - 2*p", "log(p); p").moments(2);
    assertThat(moments.means())
        .containsExactly(
            new double[] {Digamma.value(function) - Math.log(2), function / 2}, within(2e-8));
    assertThat(moments.covariance()[0])
        .containsExactly(new double[] {Trigamma.value(function), 0.5}, within(1e-7));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-14, 1e-3, 1e7})
  void aPoissonKeepsItsVarianceHoweverRareOrLarge(double rate) {
    StatisticMoments moments =
        Case.of("k:count", "k*log(" + rate + ") - lgamma(k + 1)", "k; lgamma(k + 1)").moments(2);
    assertThat(moments.means()[0] / rate).isCloseTo(1, within(1e-8));
    assertThat(moments.covariance()[0][0] / rate).isCloseTo(1, within(1e-8));
  }

  /** The moments of the derivative of one formula in the first variable, and of another formula. */
  private static StatisticMoments score(String declarations, String logDensity, String formulas) {
    Case model = Case.of(declarations, logDensity, formulas);
    List<Expression> score =
        List.of(Differentiator.derivative(model.statistics.getFirst(), 0), model.statistics.get(1));
    return model.integral.moments(score, 2, FIXTURE.engine());
  }

  @Test
  void aScoreMayHaveADigammaOrASign() {
    StatisticMoments digamma =
        score("k:count", "lgamma(k + 2.5) - lgamma(k + 1) + k*log(0.999)", "lgamma(k + 2.5); k");
    assertThat(digamma.means()[0]).isCloseTo(Digamma.value(2.5) - Math.log(0.001), within(1e-8));
    assertThat(digamma.covariance()[0][1]).isCloseTo(999, within(1e-5));
    StatisticMoments sign = score("x:real", "-x^2/2", "abs(x - 0.37); x");
    assertThat(sign.means()[0]).isCloseTo(-Erf.value(0.37 / Math.sqrt(2)), within(1e-9));
    assertThat(sign.covariance()[0][1])
        .isCloseTo(2 * Math.exp(-0.37 * 0.37 / 2) / Math.sqrt(2 * Math.PI), within(1e-9));
  }

  @Test
  void aLongNegativeTailCostsACovarianceNoDigits() {
    StatisticMoments moments =
        Case.of("x:real y:real", "-3*log(1 + x^2/5) - 3*log(1 + y^2/5)", "x + y; x").moments(2);
    assertThat(moments.covariance()[0])
        .containsExactly(new double[] {10.0 / 3, 5.0 / 3}, within(1e-9));
  }

  @Test
  void aNormalFarFromZeroKeepsItsDigits() {
    StatisticMoments moments = Case.of("x:real", "-(x - 1e9)^2/2e-4", "x; x^2").moments(2);
    assertThat(moments.covariance()[0][0]).isCloseTo(1e-4, within(1e-16));
    assertThat(moments.covariance()[1][1] / 4e14).isCloseTo(1, within(1e-12));
  }

  @Test
  void aNarrowBumpInAStatisticIsNotSteppedOver() {
    double precision = 1e6;
    double mean = Case.of("x:real", "-x^2/2", "exp(-1e6*(x - 0.77)^2/2)").moments(0).means()[0];
    assertThat(mean)
        .isCloseTo(
            Math.exp(-0.77 * 0.77 / 2 * precision / (1 + precision)) / Math.sqrt(1 + precision),
            within(1e-10));
  }

  @Test
  void aCauchyHasAScoreButNoMean() {
    StatisticMoments score = Case.of("x:real", "-log(1 + x^2)", "2*x/(1 + x^2)").moments(1);
    assertThat(score.covariance()[0][0]).isCloseTo(0.5, within(1e-8));
    assertThatThrownBy(() -> Case.of("x:real", "-log(1 + x^2)", "x").moments(0))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("may not exist");
  }

  @Test
  void aVarianceIsRefusedWhereOnlyTheMeanExists() {
    Case model = Case.of("p:positive", "0.5*log(p) - p", "1/p");
    assertThat(model.moments(0).means()[0]).isCloseTo(2, within(1e-7));
    assertThatThrownBy(() -> model.moments(1))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("may not exist");
  }

  /** With no couplings the sites are independent, though the statistics link them all. */
  @Test
  void aLongChainOfGammasHasItsCovariances() {
    int n = 70;
    ModelBuilder<Model> builder = Model.builder();
    StringJoiner logs = new StringJoiner(" + ");
    StringJoiner products = new StringJoiner(" + ");
    IntStream.range(0, n).forEach(i -> builder.variable("p" + i, Range.POSITIVE));
    for (int i = 0; i < n; i++) {
      builder.of("p" + i).logDensity("4*log(p" + i + ") - p" + i);
      logs.add("log(p" + i + ")");
      products.add(i == 0 ? "0" : "p" + (i - 1) + "*p" + i);
    }
    Integral integral = IntegralFixture.integral(builder.build(), List.of());
    List<Expression> statistics =
        Stream.of(logs, products)
            .map(
                sum -> ExpressionParser.parse(sum.toString(), integral.joint().model().variables()))
            .toList();
    double[][] covariance = integral.moments(statistics, 2, FIXTURE.engine()).covariance();
    // With E p = 5, E p² = 30 and Cov(p, log p) = 1.
    assertThat(covariance[0][0]).isCloseTo(n * Trigamma.value(5), within(1e-6));
    assertThat(covariance[0][1]).isCloseTo(10.0 * (n - 1), within(1e-5));
    assertThat(covariance[1][1]).isCloseTo(275.0 * (n - 1) + 250.0 * (n - 2), within(1e-3));
  }
}
