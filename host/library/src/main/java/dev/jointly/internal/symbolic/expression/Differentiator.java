package dev.jointly.internal.symbolic.expression;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Differentiates formulas symbolically. A derivative can be differentiated once more. */
public final class Differentiator {
  private static final Expression ZERO = new Constant(0);
  private static final Expression ONE = new Constant(1);

  private final int variable;

  private Differentiator(int variable) {
    this.variable = variable;
  }

  /**
   * The partial derivative in a variable that ranges over numbers. That of |x| at 0 is taken as 0.
   *
   * @throws NoAnswerException if Java code reads the variable
   */
  public static Expression derivative(Expression formula, int variable) {
    return new Differentiator(variable).of(formula);
  }

  /** Whether a derivative is the number 0. */
  public static boolean isZero(Expression formula) {
    return formula instanceof Constant(double value) && value == 0;
  }

  private Expression of(Expression formula) {
    return switch (formula) {
      case Constant _, Indicator _ -> ZERO;
      case Value value -> value.variable() == variable ? ONE : ZERO;
      case Sum(List<Expression> terms) -> {
        List<Expression> derivatives = new ArrayList<>();
        for (Expression term : terms) {
          derivatives.add(of(term));
        }
        yield Rewrite.sum(derivatives);
      }
      case Product(List<Expression> factors) -> productRule(factors);
      case Power power -> powerRule(power);
      case Call call -> chainRule(call);
      case Opaque opaque -> ofCode(opaque);
    };
  }

  private Expression productRule(List<Expression> factors) {
    List<Expression> terms = new ArrayList<>();
    for (int i = 0; i < factors.size(); i++) {
      Expression inner = of(factors.get(i));
      if (!isZero(inner)) {
        Expression[] changed = factors.toArray(new Expression[0]);
        changed[i] = inner;
        terms.add(times(changed));
      }
    }
    return Rewrite.sum(terms);
  }

  private Expression powerRule(Power power) {
    Expression base = power.base();
    Expression inner = of(base);
    if (power.exponent() instanceof Constant(double k)) {
      return isZero(inner)
          ? ZERO
          : times(power.exponent(), k == 1 ? ONE : Rewrite.power(base, k - 1), inner);
    }
    if (isZero(times(base))) {
      // 0 to a positive power, as at a dose of 0, is constant. The general rule gives 0·∞.
      return ZERO;
    }
    Expression lowered = new Power(base, Rewrite.sum(List.of(power.exponent(), new Constant(-1))));
    return Rewrite.sum(
        List.of(
            times(power.exponent(), lowered, inner),
            times(power, new Call(MathFunction.LOG, base), of(power.exponent()))));
  }

  private Expression chainRule(Call call) {
    Expression x = call.argument();
    Expression inner = of(x);
    if (isZero(inner)) {
      return ZERO;
    }
    return switch (call.function()) {
      case EXP -> times(call, inner);
      case LOG -> ofLog(call, x instanceof Sum sum ? sum.terms() : List.of(x));
      case SQRT -> times(new Constant(0.5), Rewrite.power(call, -1), inner);
      case TANH -> times(Rewrite.sum(List.of(ONE, times(call, call).negated())), inner);
      case ABS, PROBIT_LOG_ODDS, LGAMMA ->
          times(new SpecialDerivative(call.function(), 1, x).expression(), inner);
    };
  }

  /**
   * For u = Σ rᵢ·exp(eᵢ), (log u)′ = Σ (rᵢ′ + rᵢ·eᵢ′)·exp(eᵢ − log u). These are a mixture's
   * responsibilities, which stay in range where u′/u is 0/0.
   */
  private Expression ofLog(Call log, List<Expression> summands) {
    List<Expression> terms = new ArrayList<>();
    for (Expression summand : summands) {
      List<Expression> exponents = new ArrayList<>();
      List<Expression> others = new ArrayList<>();
      Expression flat = times(summand);
      for (Expression factor : flat instanceof Product all ? all.factors() : List.of(flat)) {
        if (factor instanceof Call(MathFunction outer, Expression e) && outer == MathFunction.EXP) {
          exponents.add(e);
        } else {
          others.add(factor);
        }
      }
      Expression rest = Rewrite.product(others);
      Expression exponent = Rewrite.sum(exponents);
      Expression share =
          exponents.isEmpty()
              ? Rewrite.power(log.argument(), -1)
              : new Call(MathFunction.EXP, new Sum(List.of(exponent, log.negated())));
      terms.add(times(Rewrite.sum(List.of(of(rest), times(rest, of(exponent)))), share));
    }
    return Rewrite.sum(terms);
  }

  private Expression ofCode(Opaque opaque) {
    if (Arrays.binarySearch(opaque.variables(), variable) < 0) {
      return ZERO;
    }
    if (opaque.code() instanceof SpecialDerivative(MathFunction function, int order, Expression x)
        && order == 1) {
      return times(new SpecialDerivative(function, 2, x).expression(), of(x));
    }
    throw new NoAnswerException(
        "Java code that reads a parameter has no exact derivative; write it as a formula");
  }

  /** A product, which is 0 if a factor is, whatever the others are. */
  private static Expression times(Expression... factors) {
    Expression product = Rewrite.product(List.of(factors));
    return product instanceof Product(List<Expression> parts) && isZero(parts.getFirst())
        ? ZERO
        : product;
  }
}
