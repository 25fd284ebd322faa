package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import java.util.List;
import java.util.OptionalDouble;

/** Keeps a number that is too small for a double from being taken for 0. */
public final class Underflow {
  private static final double[] EMPTY_POINT = {};

  private Underflow() {}

  /** The log of a formula's size at a point, if its value there underflows or overflows. */
  public static OptionalDouble log(Expression formula, double[] point) {
    double size = Math.abs(formula.at(point));
    if (Double.isNaN(size) || (size >= Double.MIN_NORMAL && Double.isFinite(size))) {
      return OptionalDouble.empty();
    }
    double log = new Call(MathFunction.LOG, unsigned(formula)).at(point);
    return Double.isFinite(log) ? OptionalDouble.of(log) : OptionalDouble.empty();
  }

  private static Expression unsigned(Expression formula) {
    return switch (formula) {
      case Constant(double value) -> new Constant(Math.abs(value));
      case Power(Expression base, Expression exponent) -> new Power(unsigned(base), exponent);
      case Product(List<Expression> factors) ->
          new Product(factors.stream().map(Underflow::unsigned).toList());
      default -> formula;
    };
  }

  /** A formula's value, with the least double of its sign in place of an underflow. */
  public static double value(Expression formula, double[] point) {
    double value = formula.at(point);
    return value == 0 && log(formula, point).isPresent() ? nonZero(value) : value;
  }

  /**
   * Whether a formula of numbers alone comes out as 0 after a part of it was rounded away, as in 1
   * − tanh(40).
   */
  public static boolean isRoundedToZero(Expression formula) {
    return formula.variables().length == 0
        && formula.at(EMPTY_POINT) == 0
        && absorbs(formula)
        && log(formula, EMPTY_POINT).isEmpty();
  }

  private static boolean absorbs(Expression formula) {
    return switch (formula) {
      case Sum(List<Expression> terms) -> {
        double size = terms.stream().mapToDouble(term -> Math.abs(term.at(EMPTY_POINT))).sum();
        yield terms.stream().anyMatch(term -> absorbs(term) || isLost(term, size));
      }
      case Product product ->
          product.factors().stream().noneMatch(f -> value(f, EMPTY_POINT) == 0 && !absorbs(f))
              && product.factors().stream().anyMatch(Underflow::absorbs);
      case Power power -> absorbs(power.base());
      case Call(MathFunction function, Expression argument) ->
          absorbs(argument)
              || (function == MathFunction.EXP && isLost(argument, 1))
              || (function == MathFunction.TANH && Math.abs(formula.at(EMPTY_POINT)) == 1);
      default -> false;
    };
  }

  private static boolean isLost(Expression part, double whole) {
    double value = Math.abs(value(part, EMPTY_POINT));
    return value > 0 && value <= Math.ulp(whole);
  }

  /** Whether some part of a formula is lost altogether in rounding at a point. */
  public static boolean isRounded(Expression formula, double[] point) {
    double value = formula.at(point);
    return switch (formula) {
      case Sum(List<Expression> terms) ->
          terms.stream()
              .anyMatch(term ->
                  (term.at(point) != 0 && value + term.at(point) == value)
                      || isRounded(term, point));
      case Product(List<Expression> factors) ->
          factors.stream().allMatch(factor -> factor.at(point) != 0 || isRounded(factor, point))
              && factors.stream().anyMatch(factor -> isRounded(factor, point));
      case Power power -> isRounded(power.base(), point);
      case Call(MathFunction function, Expression argument) ->
          (function == MathFunction.TANH && Math.abs(value) == 1)
              || (function == MathFunction.EXP && value == 1 && argument.at(point) != 0)
              || isRounded(argument, point);
      default -> false;
    };
  }

  /** A product that is 0 only if a factor is. */
  public static double product(double a, double b) {
    return a == 0 || b == 0 ? a * b : nonZero(a * b);
  }

  /** The rounded value of a number that is known not to be 0. */
  public static double nonZero(double rounded) {
    return rounded == 0 ? Math.copySign(Double.MIN_VALUE, rounded) : rounded;
  }
}
