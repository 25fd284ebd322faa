package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.text.Names;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Writes a formula as {@link ExpressionParser} reads it. */
public final class ExpressionWriter {
  /** Enough to hide the last bit that arithmetic leaves in a coefficient, and no more. */
  private static final MathContext DIGITS = new MathContext(15);

  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_.]*");

  private final Variables variables;

  private ExpressionWriter(Variables variables) {
    this.variables = variables;
  }

  /** The text. Java code appears as {@code lambda(x, y)}, which cannot be read back. */
  public static String write(Expression expression, Variables variables) {
    return new ExpressionWriter(variables).sum(expression);
  }

  /** A name, in backticks if it needs them. */
  public static String spelled(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : Names.quoted(name, "`");
  }

  /** A number, to within two units in its last place. */
  public static String number(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "(0/0)" : value < 0 ? "log(0)" : "(1/0)";
    }
    BigDecimal brief = new BigDecimal(value, DIGITS);
    boolean close = Math.abs(brief.doubleValue() - value) <= 2 * Math.ulp(value);
    BigDecimal digits = (close ? brief : BigDecimal.valueOf(value)).stripTrailingZeros();
    return Math.abs(value) >= 1e-5 && Math.abs(value) < 1e15
        ? digits.toPlainString()
        : digits.toString().toLowerCase(Locale.ROOT);
  }

  private String sum(Expression expression) {
    if (!(expression instanceof Sum(List<Expression> terms))) {
      return product(expression);
    }
    StringBuilder text = new StringBuilder();
    for (Expression term : terms) {
      String part = sum(term);
      text.append(
          text.isEmpty() ? part : part.startsWith("-") ? " - " + part.substring(1) : " + " + part);
    }
    return text.isEmpty() ? "0" : text.toString();
  }

  private String product(Expression expression) {
    StringJoiner above = new StringJoiner("*").setEmptyValue("1");
    StringBuilder below = new StringBuilder();
    boolean negative = false;
    for (Expression factor :
        expression instanceof Product product ? product.factors() : List.of(expression)) {
      if (factor instanceof Constant(double value) && Double.isFinite(value)) {
        negative ^= value < 0;
        if (Math.abs(value) != 1) {
          above.add(number(Math.abs(value)));
        }
      } else if (factor instanceof Power(Expression base, Constant(double exponent))
          && exponent < 0) {
        below.append('/').append(power(Rewrite.power(base, -exponent)));
      } else {
        above.add(power(factor));
      }
    }
    return (negative ? "-" : "") + above + below;
  }

  private String power(Expression expression) {
    return expression instanceof Power(Expression base, Expression exponent)
        ? atom(base) + "^" + atom(exponent)
        : atom(expression);
  }

  private String atom(Expression expression) {
    return switch (expression) {
      case Constant(double value) -> value < 0 ? "(" + number(value) + ")" : number(value);
      case Value value -> name(value.variable());
      case Indicator(int v, double coordinate) ->
          "(" + name(v) + " == " + level(v, coordinate) + ")";
      case Call(MathFunction function, Expression argument) ->
          function.word() + "(" + sum(argument) + ")";
      case Opaque opaque ->
          "lambda(" + String.join(", ", variables.names(opaque.variables())) + ")";
      case Sum _, Product _, Power _ -> "(" + sum(expression) + ")";
    };
  }

  private String name(int variable) {
    return spelled(variables.get(variable).name());
  }

  private String level(int variable, double coordinate) {
    if (!(variables.get(variable).domain() instanceof Levels levels)) {
      return Range.REAL.text(coordinate);
    }
    String name = levels.text(coordinate);
    String quote = name.contains("'") ? "\"" : "'";
    return levels.isNumeric()
        ? Range.REAL.text(levels.number((int) coordinate))
        : Names.quoted(name, quote);
  }
}
