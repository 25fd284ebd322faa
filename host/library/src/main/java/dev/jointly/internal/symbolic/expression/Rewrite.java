package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Levels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;

/** Puts values into formulas, moves their origin, and builds formulas with numbers folded. */
public final class Rewrite {
  private final IntToDoubleFunction fixed;
  private final IntToDoubleFunction origin;

  private Rewrite(IntToDoubleFunction fixed, IntToDoubleFunction origin) {
    this.fixed = fixed;
    this.origin = origin;
  }

  /** The formula with some variables at these coordinates; the others' are NaN. */
  public static Expression fix(Expression expression, IntToDoubleFunction coordinates) {
    return new Rewrite(coordinates, _ -> 0).apply(expression);
  }

  /**
   * The formula as a function of each variable's distance from an origin, which is 0 for finite
   * variables. Large numbers that cancel in a sum then do so once, before anything is multiplied.
   */
  public static Expression shift(Expression expression, IntToDoubleFunction origin) {
    return new Rewrite(_ -> Double.NaN, origin).apply(expression);
  }

  /**
   * As {@link #fix}, but with no arithmetic done, so that equal parts stay equal to the last bit.
   */
  public static Expression substitute(Expression expression, IntToDoubleFunction coordinates) {
    UnaryOperator<Expression> inner = part -> substitute(part, coordinates);
    return switch (expression) {
      case Sum sum -> new Sum(sum.terms().stream().map(inner).toList());
      case Product product -> new Product(product.factors().stream().map(inner).toList());
      case Power power -> new Power(inner.apply(power.base()), inner.apply(power.exponent()));
      case Call call -> new Call(call.function(), inner.apply(call.argument()));
      case Constant _, Value _, Indicator _, Opaque _ -> fix(expression, coordinates);
    };
  }

  /** A sum, with inner sums opened and numbers added up. */
  public static Expression sum(List<Expression> terms) {
    List<Expression> rest = new ArrayList<>();
    double constant = 0;
    for (Expression term : terms) {
      for (Expression part : term instanceof Sum sum ? sum.terms() : List.of(term)) {
        if (part instanceof Constant(double value)) {
          constant += value;
        } else {
          rest.add(part);
        }
      }
    }
    if (constant != 0 || rest.isEmpty()) {
      rest.addFirst(new Constant(constant));
    }
    return rest.size() == 1 ? rest.getFirst() : new Sum(rest);
  }

  /** A product, with inner products opened and numbers multiplied together and into a lone sum. */
  public static Expression product(List<Expression> factors) {
    List<Expression> rest = new ArrayList<>();
    double constant = 1;
    for (Expression factor : factors) {
      for (Expression part : factor instanceof Product inner ? inner.factors() : List.of(factor)) {
        if (part instanceof Constant(double value)
            && (value == 0 || constant == 0 || constant * value != 0)) {
          constant *= value;
        } else {
          rest.add(part);
        }
      }
    }
    Constant scale = new Constant(constant);
    if (constant != 1 && rest.size() == 1 && rest.getFirst() instanceof Sum sum) {
      return sum(sum.terms().stream().map(term -> product(List.of(scale, term))).toList());
    }
    if (constant != 1 || rest.isEmpty()) {
      rest.addFirst(scale);
    }
    return rest.size() == 1 ? rest.getFirst() : new Product(rest);
  }

  /** A power, which is a number if its base is. */
  public static Expression power(Expression base, double exponent) {
    return exponent == 1 ? base : folded(new Power(base, new Constant(exponent)), base);
  }

  private static Expression folded(Expression whole, Expression argument) {
    double[] emptyPoint = {};
    // A number past the range of a double stays a formula, whose log can still be taken.
    boolean known =
        argument instanceof Constant
            || (whole instanceof Call call
                && call.function() == MathFunction.LOG
                && argument.variables().length == 0);
    return known && Underflow.log(whole, emptyPoint).isEmpty()
        ? new Constant(whole.at(emptyPoint))
        : whole;
  }

  private Expression apply(Expression expression) {
    Expression applied = rewritten(expression);
    if ((expression instanceof Sum || expression instanceof Call)
        && applied instanceof Constant(double value)
        && value == 0) {
      Expression unfolded = substitute(expression, fixed);
      return Underflow.isRoundedToZero(unfolded) ? unfolded : applied;
    }
    return applied;
  }

  private Expression rewritten(Expression expression) {
    return switch (expression) {
      case Constant _ -> expression;
      case Value value -> value(value);
      case Indicator(int v, double coordinate) ->
          isFixed(v)
              ? new Constant(fixed.applyAsDouble(v) == coordinate ? 1 : 0)
              : new Indicator(v, coordinate - origin.applyAsDouble(v));
      case Sum(List<Expression> terms) -> sum(terms.stream().map(this::apply).toList());
      case Product(List<Expression> factors) ->
          factors.stream().anyMatch(this::isOff)
              ? new Constant(0)
              : product(factors.stream().map(this::apply).toList());
      case Power(Expression base, Expression exponent) -> {
        Expression applied = apply(exponent);
        yield applied instanceof Constant(double value)
            ? power(apply(base), value)
            : new Power(apply(base), applied);
      }
      case Call(MathFunction function, Expression argument) -> {
        Expression applied = apply(argument);
        yield folded(new Call(function, applied), applied);
      }
      case Opaque opaque -> opaque(opaque);
    };
  }

  private boolean isFixed(int variable) {
    return !Double.isNaN(fixed.applyAsDouble(variable));
  }

  private boolean isOff(Expression factor) {
    return factor instanceof Indicator(int v, double coordinate)
        && isFixed(v)
        && fixed.applyAsDouble(v) != coordinate;
  }

  private Expression value(Value value) {
    int v = value.variable();
    if (isFixed(v)) {
      double coordinate = fixed.applyAsDouble(v);
      return new Constant(
          value.domain() instanceof Levels levels ? levels.number((int) coordinate) : coordinate);
    }
    return sum(List.of(new Constant(origin.applyAsDouble(v)), value));
  }

  private Expression opaque(Opaque opaque) {
    if (opaque.code() instanceof SpecialDerivative(MathFunction outer, int order, Expression x)) {
      return new SpecialDerivative(outer, order, apply(x)).expression();
    }
    int[] all = opaque.variables();
    double[] values = Arrays.stream(all).mapToDouble(fixed).toArray();
    double[] origins = Arrays.stream(all).mapToDouble(origin).toArray();
    int[] free = Arrays.stream(all).filter(v -> !isFixed(v)).toArray();
    if (free.length == all.length && Arrays.stream(origins).allMatch(at -> at == 0)) {
      return opaque;
    }
    int length = all.length == 0 ? 0 : all[all.length - 1] + 1;
    ToDoubleFunction<double[]> code =
        point -> {
          double[] moved = new double[length];
          for (int i = 0; i < all.length; i++) {
            moved[all[i]] = Double.isNaN(values[i]) ? origins[i] + point[all[i]] : values[i];
          }
          return opaque.at(moved);
        };
    return free.length == 0
        ? new Constant(code.applyAsDouble(new double[0]))
        : new Opaque(free, code);
  }
}
