package dev.jointly.internal.symbolic.algebra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.Random;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlgebraTest {
  private static final Variables VARIABLES =
      Variables.of(
          List.of(
              new Variable("x", Range.REAL, false),
              new Variable("y", Range.REAL, false),
              new Variable("p", Range.POSITIVE, false),
              new Variable("k", Range.COUNT, false),
              new Variable("s", Levels.of(List.of("-1", "0", "2")), false),
              new Variable("odd name", Levels.of(List.of("low", "it's")), false)));
  private static final String[] LEAVES = {
    "x",
    "y",
    "p",
    "k",
    "s",
    "(`odd name` == low)",
    "(`odd name` == \"it's\")",
    "(s == -1)",
    "2",
    "0.3",
    "(-1.5)",
    "1e-2",
    "log(p)"
  };
  private static final String[] SHAPES = {
    "(%s + %s)",
    "(%s - %s)",
    "%s*%s",
    "%s*(%s)",
    "%s/(1 + (%s)^2)",
    "(%s + %s)^2",
    "(%s - %s)^3",
    "(-(%s)^2*%s)",
    "exp(0.1*%s - %s/8)",
    "log(p*exp(%s))*%s",
    "sqrt((%s)^2*p)*%s",
    "abs(%s*%s)",
    "tanh(%s + %s)",
    "p^(%s/4)*%s",
    "log(2 + abs(%s))*%s",
    "abs(%s + %s)^2",
    "%s/p^0.5/(3*p + (%s)^2)",
    "((%s)^2)^0.5*%s"
  };

  private static String formula(Random random, int depth) {
    return depth == 0 || random.nextInt(6) == 0
        ? LEAVES[random.nextInt(LEAVES.length)]
        : SHAPES[random.nextInt(SHAPES.length)].formatted(
            formula(random, depth - 1), formula(random, depth - 1));
  }

  private static double[] point(Random random) {
    return new double[] {
      random.nextGaussian(),
      random.nextGaussian(),
      random.nextDouble(0.2, 3),
      random.nextInt(4),
      random.nextInt(3),
      random.nextInt(2)
    };
  }

  private static Expression parse(String text) {
    return ExpressionParser.parse(text, VARIABLES);
  }

  private static double size(Polynomial sum, double[] point) {
    return 1
        + sum.terms().stream().mapToDouble(t -> t.size() * Math.abs(t.monomial().at(point))).sum();
  }

  @Test
  void expandingFixingAndWritingKeepTheValue() {
    int compared = 0;
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      String text = formula(random, 3);
      Expression expression = parse(text);
      Algebra algebra = new Algebra(VARIABLES);
      Polynomial sum = algebra.expand(expression);
      double[] point = point(random);
      double value = expression.at(point);
      if (Math.abs(value) < 1e12) {
        int fixed = random.nextInt(point.length);
        Offset<Double> close = within(1e-9 * size(sum, point));
        assertThat(sum.at(point)).as(text).isCloseTo(value, close);
        assertThat(algebra.fix(sum, v -> v == fixed ? point[v] : Double.NaN).at(point))
            .as(text)
            .isCloseTo(value, close);
        for (Expression written : List.of(expression, sum.expression())) {
          assertThat(parse(ExpressionWriter.write(written, VARIABLES)).at(point))
              .as(text)
              .isCloseTo(value, close);
        }
        compared++;
      }
    }
    assertThat(compared).isGreaterThan(1400);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (x + y)^2               | x^2 + 2*x*y + y*y
          (1 + y^2)*(3/(1 + y^2)) | 3
          sqrt(2 + 2*y^2)^2       | 2 + 2*y^2
          exp(x + 2*y)            | exp(y)^2*exp(x)
          log(3*p^2)              | log(3) + 2*log(p)
          s^3                     | 8*(s == 2) - (s == -1) + 0*s
          """)
  void spellingsOfOneFunctionCancel(String one, String other) {
    Polynomial gap = new Algebra(VARIABLES).expand(parse(one + " - (" + other + ")")).significant();
    assertThat(gap.terms()).allMatch(term -> !term.monomial().mentions(v -> v < 4));
    assertThat(gap.at(new double[] {1, 2, 3, 4, 0, 0})).isCloseTo(0, within(1e-12));
  }

  @Test
  void aBlockKeepsOnlyItsOwnTerms() {
    Polynomial sum = new Algebra(VARIABLES).expand(parse("(x + y + p)^2"), new int[] {0});
    assertThat(sum.terms()).hasSize(3).allMatch(term -> term.monomial().mentions(v -> v == 0));
  }

  @Test
  void aPowerThatIsTooLongStaysWhole() {
    Expression power = parse("(x + y + p + k + tanh(x) + tanh(y) + tanh(p) + 1)^40");
    Polynomial sum = new Algebra(VARIABLES).expand(power);
    double[] point = {0.1, -0.4, 0.2, 0, 0, 0};
    assertThat(sum.terms()).hasSize(1);
    assertThat(sum.at(point)).isCloseTo(power.at(point), within(1e-12));
  }

  @Test
  void aTermDoesNotReadAVariableThatCancelled() {
    Polynomial sum =
        new Algebra(VARIABLES).expand(ExpressionParser.parse("tanh(x + 0*log(p))", VARIABLES));
    assertThat(sum.at(new double[] {1, 0, Double.NaN})).isEqualTo(Math.tanh(1));
  }
}
