package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.Erfcx;
import org.apache.commons.numbers.gamma.Trigamma;

/**
 * The first or second derivative of {@code abs}, {@code lgamma} or {@code probit_log_odds}, for
 * which formulas have no name. It stands in a formula as the code of an {@link Opaque}.
 */
public record SpecialDerivative(MathFunction function, int order, Expression argument)
    implements ToDoubleFunction<double[]> {
  /** As a formula, which is a number if its argument has no variables. */
  Expression expression() {
    int[] variables = argument.variables();
    return variables.length == 0
        ? new Constant(applyAsDouble(new double[0]))
        : new Opaque(variables, this);
  }

  @Override
  public double applyAsDouble(double[] point) {
    double x = argument.at(point);
    return switch (function) {
      case LGAMMA -> order == 1 ? Digamma.value(x) : Trigamma.value(x);
      case PROBIT_LOG_ODDS -> {
        double up = inverseMillsRatio(x);
        double down = inverseMillsRatio(-x);
        yield order == 1 ? up + down : down * (down - x) - up * (up + x);
      }
      default -> order == 1 ? Math.signum(x) : 0;
    };
  }

  /** φ(x)/Φ(x). */
  private static double inverseMillsRatio(double x) {
    return Math.sqrt(2 / Math.PI) / Erfcx.value(-x / Math.sqrt(2));
  }

  /**
   * The log of a bound on its size, from which its moments can be shown to exist: |ψ(x)| ≤ (1 +
   * x)²/x and ψ′(x) ≤ (1 + x)²/x². The probit's derivatives are below 3 + x², and a sign is at most
   * 1.
   */
  public Expression logMajorant() {
    return switch (function) {
      case LGAMMA -> new Sum(List.of(timesLog(2, plus(1, argument)), timesLog(-order, argument)));
      case PROBIT_LOG_ODDS -> timesLog(1, plus(3, Rewrite.power(argument, 2)));
      default -> new Constant(0);
    };
  }

  private static Expression plus(double number, Expression x) {
    return Rewrite.sum(List.of(new Constant(number), x));
  }

  private static Expression timesLog(double number, Expression x) {
    return new Product(List.of(new Constant(number), new Call(MathFunction.LOG, x)));
  }
}
