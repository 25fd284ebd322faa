package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Proves that formulas are above 0.
 *
 * @param open the continuous variables whose ends do not count
 */
record Signs(ProofScope scope, IntPredicate open) {
  private static final int MAX_BOXES = 2000;

  /** For all values but the ends of ranges. */
  static Signs inside(ProofScope scope) {
    return new Signs(scope, _ -> true);
  }

  boolean isPositive(Expression x) {
    return scope.bounds(x).low() > 0
        || byForm(x)
        || byTerms(scope.algebra().expand(x).significant());
  }

  boolean isNonzero(Expression x) {
    return isPositive(x) || isPositive(x.negated());
  }

  private boolean byForm(Expression x) {
    return switch (x) {
      case Constant(double value) -> value > 0;
      case Value(int v, Range range) -> range.start() > 0 || (range.start() == 0 && isOpen(v));
      case Sum(List<Expression> terms) ->
          terms.stream().allMatch(term -> scope.bounds(term).low() >= 0)
              && terms.stream().anyMatch(this::byForm);
      case Product(List<Expression> factors) -> factors.stream().allMatch(this::isPositive);
      case Power(Expression base, Expression _) -> isPositive(base);
      case Call(MathFunction function, Expression argument) ->
          switch (function) {
            case EXP ->
                Singularities.in(argument).stream()
                    .allMatch(singularity -> isNonzero(singularity.argument()));
            case SQRT, TANH, ABS -> isPositive(argument);
            default -> scope.bounds(x).low() > 0;
          };
      default -> scope.bounds(x).low() > 0;
    };
  }

  private boolean isOpen(int variable) {
    return scope.isContinuous(variable) && open.test(variable);
  }

  private boolean byTerms(Polynomial sum) {
    if (CoefficientBounds.range(sum, scope).low() > 0) {
      return true;
    }
    for (Term term : sum.terms()) {
      for (int i = 0; i < term.monomial().size(); i++) {
        Atom atom = term.monomial().atom(i);
        if (atom instanceof Atom.Base
            && term.monomial().exponent(i) < 0
            && sum.terms().size() > 1) {
          Polynomial denominator =
              Polynomial.of(Term.of(Monomial.of(atom, -term.monomial().exponent(i)), 1));
          return sum.terms().size() < 200
              && isPositive(atom.expression())
              && byTerms(scope.algebra().power(sum.times(denominator), 1).significant());
        }
      }
    }
    int[] variables = sum.variables();
    return (sum.terms().size() > 1 && byForm(sum.expression()))
        || (variables.length == 1
            && !scope.isFinite(variables[0])
            && byBisection(sum, variables[0]));
  }

  /**
   * A polynomial in one variable has no root beyond Cauchy's bound, so a finite search is enough.
   */
  private boolean byBisection(Polynomial sum, int variable) {
    Interval all = scope.closed(variable);
    double reach =
        UnivariatePolynomial.of(sum, variable)
            .map(UnivariatePolynomial::rootBound)
            .orElse(Double.POSITIVE_INFINITY);
    double low = Math.max(all.low(), Math.min(-reach, all.high() - 1));
    double high = Math.min(all.high(), Math.max(reach, all.low() + 1));
    Expression formula = sum.expression();
    if (!Double.isFinite(high - low)) {
      return false;
    }
    double margin = isOpen(variable) && scope.bounds(formula).low() >= 0 ? 1e-12 * (high - low) : 0;
    Deque<Interval> boxes = new ArrayDeque<>(List.of(new Interval(low + margin, high - margin)));
    for (int count = 0; count < MAX_BOXES && !boxes.isEmpty(); count++) {
      Interval box = boxes.pop();
      double least = Bounds.of(formula, _ -> box).low();
      if (least <= 0 || Double.isNaN(least)) {
        double middle = box.low() / 2 + box.high() / 2;
        boxes.push(new Interval(box.low(), middle));
        boxes.push(new Interval(middle, box.high()));
      }
    }
    return boxes.isEmpty();
  }
}
