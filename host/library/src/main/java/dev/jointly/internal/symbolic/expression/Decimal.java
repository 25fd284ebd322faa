package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** Evaluates a rational formula to 100 digits, with each number read as its shortest decimal. */
public final class Decimal {
  private static final MathContext DIGITS = new MathContext(100);
  private static final int MAX_POWER = 64;

  private Decimal() {}

  /** The value at a point; empty if a part that is no rational function is needed, or a pole. */
  public static Optional<BigDecimal> at(Expression formula, double[] point) {
    return switch (formula) {
      case Constant _, Value _, Indicator _ ->
          Optional.of(formula.at(point)).filter(Double::isFinite).map(BigDecimal::valueOf);
      case Sum sum -> fold(sum.terms(), point, BigDecimal.ZERO, (a, b) -> a.add(b, DIGITS));
      case Product product ->
          fold(product.factors(), point, BigDecimal.ONE, (a, b) -> a.multiply(b, DIGITS));
      case Power(Expression base, Expression exponent) -> {
        double k = exponent.at(point);
        yield at(base, point)
            .filter(b -> k == Math.rint(k) && Math.abs(k) <= MAX_POWER)
            .filter(b -> k >= 0 || b.signum() != 0)
            .map(b -> b.pow((int) k, DIGITS));
      }
      case Call _, Opaque _ -> Optional.empty();
    };
  }

  private static Optional<BigDecimal> fold(
      List<Expression> parts, double[] point, BigDecimal start, BinaryOperator<BigDecimal> step) {
    Optional<BigDecimal> result = Optional.of(start);
    for (Expression part : parts) {
      result = result.flatMap(a -> at(part, point).map(b -> step.apply(a, b)));
    }
    return result;
  }
}
