package dev.jointly.internal.symbolic.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private static final Variables VARIABLES =
      Variables.of(
          List.of(
              new Variable("x", Range.REAL, true),
              new Variable("odd name", Levels.of(List.of("-1", "2.5")), false),
              new Variable("dose", Levels.of(List.of("low", "high")), false),
              new Variable("risk", Levels.of(List.of("high", "none")), false)));

  /** x is 3, `odd name` is 2.5, and dose and risk are both high. */
  private static final double[] POINT = {3, 1, 1, 0};

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          -x^2                                  | -9
          2^-1 + 2^3^2                          | 512.5
          1 - 2 - 3 + 12/2/3                    | -2
          .5e1*`odd name`                       | 12.5
          (x - `odd name`)^2 * (1 + x)          | 1
          sqrt(abs(-x*x)) + log(exp(x)) + tanh(0) | 6
          (dose == 'high') + 2*(dose == "low") + 4*(dose == high) | 5
          (`odd name` == 2.50) - (`odd name` == -1) | 1
          dose == risk                          | 1
          """)
  void evaluatesAndExpandsToTheSameValue(String text, double value) {
    Expression expression = ExpressionParser.parse(text, VARIABLES);
    assertThat(expression.at(POINT)).isCloseTo(value, within(1e-12));
    assertThat(
            Expansion.monomials(
                    new Expression.Product(List.of(new Expression.Constant(2), expression)),
                    VARIABLES)
                .stream()
                .mapToDouble(monomial -> monomial.at(POINT))
                .sum())
        .isCloseTo(2 * value, within(1e-12));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          1 +                | character 4: expected a number, a name or '(' but found the end
          2 x                | character 3: expected an operator
          (x                 | expected ')'
          x ** 2             | written with ^
          1 + dosee          | character 5: unknown variable 'dosee'; did you mean 'dose'?
          sqr(x)             | did you mean 'sqrt'?
          2*dose             | are not numbers
          dose == 'hihg'     | did you mean 'high'?
          2*dose == 'high'   | brackets of its own
          dose == 'high' + 1 | brackets of its own
          `odd               | never closed
          1e999              | outside the range
          """)
  void namesWhatIsWrong(String text, String message) {
    assertThatThrownBy(() -> ExpressionParser.parse(text, VARIABLES))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void nestingAndExpansionAreBounded() {
    assertThatThrownBy(() -> ExpressionParser.parse("(".repeat(50_000), VARIABLES))
        .hasMessageContaining("nested more than 100 deep");
    Expression tower =
        ExpressionParser.parse("(".repeat(30) + "x/3" + " + 0)^8".repeat(30), VARIABLES);
    assertThat(Expansion.monomials(tower, VARIABLES))
        .hasSizeLessThanOrEqualTo(Expansion.MAX_MONOMIALS);
  }
}
