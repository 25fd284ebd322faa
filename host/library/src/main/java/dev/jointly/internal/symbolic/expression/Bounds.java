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
import dev.jointly.variable.Levels;
import java.util.List;
import java.util.function.IntFunction;

/** Bounds a formula over a box, by interval arithmetic. */
public final class Bounds {
  private Bounds() {}

  /** The bounds while each variable's coordinate stays in its interval. Java code has none. */
  public static Interval of(Expression expression, IntFunction<Interval> box) {
    return switch (expression) {
      case Constant(double value) -> Interval.of(value);
      case Value(int v, Levels levels) -> numbers(levels, box.apply(v));
      case Value value -> box.apply(value.variable());
      case Indicator(int v, double coordinate) -> {
        Interval own = box.apply(v);
        double most = own.contains(coordinate) ? 1 : 0;
        yield new Interval(own.low() == own.high() ? most : 0, most);
      }
      case Sum(List<Expression> terms) -> {
        Interval sum = Interval.of(0);
        for (Expression term : terms) {
          sum = sum.plus(of(term, box));
        }
        yield sum;
      }
      case Product(List<Expression> factors) -> product(factors, box);
      case Power(Expression base, Expression exponent) -> power(of(base, box), of(exponent, box));
      case Call(MathFunction function, Expression argument) -> function.over(of(argument, box));
      case Opaque _ -> Interval.ALL;
    };
  }

  /** The bounds over the variables' whole domains. */
  public static Interval of(Expression expression, Variables variables) {
    return of(expression, v -> Interval.of(variables.get(v).domain()));
  }

  private static Interval product(List<Expression> factors, IntFunction<Interval> box) {
    Interval product = Interval.of(1);
    for (Expression factor : factors) {
      Interval bounds = of(factor, box);
      if (factor instanceof Indicator && bounds.high() == 0) {
        return bounds;
      }
      product = product.times(bounds);
    }
    return product;
  }

  private static Interval power(Interval base, Interval exponent) {
    return exponent.low() == exponent.high()
        ? base.power(exponent.low())
        : MathFunction.EXP.over(MathFunction.LOG.over(base).times(exponent));
  }

  private static Interval numbers(Levels levels, Interval indices) {
    Interval numbers = Interval.of(levels.number((int) indices.low()));
    for (int level = (int) indices.low() + 1; level <= indices.high(); level++) {
      numbers = numbers.hull(Interval.of(levels.number(level)));
    }
    return numbers;
  }
}
