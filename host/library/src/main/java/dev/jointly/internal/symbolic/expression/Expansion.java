package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Multiplies an expression out into monomials, each of which involves few variables. That is what
 * lets a long sum be tabulated term by term instead of over all its variables at once.
 */
public final class Expansion {
  /** A product that would give more monomials than this is left unexpanded. */
  public static final int MAX_MONOMIALS = 200_000;

  private static final int MAX_POWER = 8;

  /** A sum cancels if its terms are this many times as large as it can be. */
  private static final double CANCELLATION = 30;

  private static final int MAX_WHOLE_CELLS = 4096;

  private final IntFunction<Domain> domains;

  private Expansion(IntFunction<Domain> domains) {
    this.domains = domains;
  }

  /** Products whose sum is the expression. */
  public static List<Product> monomials(Expression expression, Variables variables) {
    return monomials(expression, v -> variables.get(v).domain());
  }

  /** The same, given only the domain of each variable. */
  public static List<Product> monomials(Expression expression, IntFunction<Domain> domains) {
    return new Expansion(domains).expand(expression).stream().map(Product::new).toList();
  }

  private List<List<Expression>> expand(Expression expression) {
    if (expression instanceof Sum sum) {
      List<List<Expression>> terms = new ArrayList<>();
      for (Expression term : sum.terms()) {
        terms.addAll(expand(term));
      }
      return terms;
    }
    if (expression instanceof Product product) {
      return multiply(product.factors(), product);
    }
    if (expression instanceof Power(Expression base, Constant(double exponent))
        && exponent == Math.rint(exponent)
        && exponent >= 1
        && exponent <= MAX_POWER) {
      return multiply(Collections.nCopies((int) exponent, base), expression);
    }
    if (expression instanceof Call(MathFunction outer, Call(MathFunction inner, Expression x))
        && outer == MathFunction.LOG
        && inner == MathFunction.EXP) {
      return expand(x);
    }
    return List.of(List.of(expression));
  }

  private List<List<Expression>> multiply(List<Expression> factors, Expression whole) {
    List<List<Expression>> result = List.of(List.of());
    Expression previous = null;
    List<List<Expression>> terms = List.of();
    for (Expression factor : factors) {
      if (!factor.equals(previous)) {
        boolean isPredictor =
            factors.size() == 2
                && (factors.getFirst() instanceof Indicator || factors.getFirst() instanceof Value);
        terms =
            staysWhole(factor, isPredictor)
                ? List.of(List.of(factor))
                : isPredictor ? expand(factor) : grouped(expand(factor));
        previous = factor;
      }
      if ((long) result.size() * terms.size() > MAX_MONOMIALS) {
        return List.of(List.of(whole));
      }
      List<List<Expression>> next = new ArrayList<>();
      long length = 0;
      for (List<Expression> left : result) {
        for (List<Expression> right : terms) {
          length += left.size() + right.size();
          if (length > 16L * MAX_MONOMIALS) {
            return List.of(List.of(whole));
          }
          next.add(joined(left, right));
        }
      }
      result = next;
    }
    return result;
  }

  /**
   * A function of one finite variable is a short table already, and more accurate left whole. So is
   * a sum of large terms that cancel, as a difference of years does.
   */
  private boolean staysWhole(Expression factor, boolean isPredictor) {
    if (!(factor instanceof Sum
        || factor instanceof Product
        || factor instanceof Power
        || factor instanceof Call)) {
      return true;
    }
    int[] scope = factor.variables();
    long finite = Arrays.stream(scope).filter(this::isFinite).count();
    if (isPredictor) {
      return finite == 0 && scope.length > 0;
    }
    return finite <= 1 || (factor instanceof Sum sum && cancels(sum));
  }

  /** Whether a sum over a few finite variables is far smaller than its terms. */
  public static boolean cancels(Sum sum, Variables variables) {
    return new Expansion(v -> variables.get(v).domain()).cancels(sum);
  }

  private boolean cancels(Sum sum) {
    int[] scope = sum.variables();
    if (scope.length == 0 || !Arrays.stream(scope).allMatch(this::isFinite)) {
      return false;
    }
    double cells =
        Arrays.stream(scope)
            .mapToDouble(v -> Interval.of(domains.apply(v)).high() + 1)
            .reduce(1, (a, b) -> a * b);
    return cells <= MAX_WHOLE_CELLS
        && sum.terms().stream().mapToDouble(this::largest).sum() > CANCELLATION * largest(sum);
  }

  private double largest(Expression formula) {
    Interval bounds = Bounds.of(formula, v -> Interval.of(domains.apply(v)));
    return Math.max(-bounds.low(), bounds.high());
  }

  /**
   * The products that have no finite variable as one sum, if some have a covariate. Large parts
   * that cancel then do so before they are rounded into separate tables.
   */
  private List<List<Expression>> grouped(List<List<Expression>> products) {
    List<List<Expression>> rest = new ArrayList<>();
    List<Expression> numeric = new ArrayList<>();
    for (List<Expression> product : products) {
      if (Arrays.stream(new Product(product).variables()).anyMatch(this::isFinite)) {
        rest.add(product);
      } else {
        numeric.add(new Product(product));
      }
    }
    Expression sum = new Sum(numeric);
    if (numeric.size() < 2 || sum.variables().length == 0) {
      return products;
    }
    rest.addFirst(List.of(sum));
    return rest;
  }

  private boolean isFinite(int variable) {
    return domains.apply(variable) instanceof Levels;
  }

  private static List<Expression> joined(List<Expression> left, List<Expression> right) {
    List<Expression> both = new ArrayList<>(left);
    both.addAll(right);
    return both;
  }
}
