package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Integrates one variable out exactly, if its conditional is of a family with a closed form. The
 * result is the log of the integral of its terms, but for a constant.
 */
record ClosedFormIntegral(ProofScope scope) {
  private static final int MAX_SQUARED = 80;

  /** The terms are all those that involve the variable. */
  Optional<Polynomial> of(int variable, Polynomial terms) {
    Optional<ExponentialFamilyForm> found = ExponentialFamilyForm.of(terms, new int[] {variable});
    if (found.isEmpty()) {
      return Optional.empty();
    }
    ExponentialFamilyForm form = found.get();
    Range range = scope.range(variable);
    Expression y = new Value(variable, range);
    Monomial linear = single(y);
    if (range.equals(Range.COUNT)) {
      Monomial factorial =
          single(new Call(MathFunction.LGAMMA, new Sum(List.of(y, new Constant(1)))));
      if (form.hasOnly(linear) && isPositive(form.of(linear).times(-1))) {
        Polynomial ratio = scope.algebra().apply(MathFunction.EXP, form.of(linear));
        return Optional.of(
            scope
                .algebra()
                .apply(MathFunction.LOG, Polynomial.of(1).plus(ratio.times(-1)))
                .times(-1));
      }
      return form.hasOnly(linear, factorial) && form.of(factorial).constant().orElse(0) == -1
          ? Optional.of(scope.algebra().apply(MathFunction.EXP, form.of(linear)))
          : Optional.empty();
    }
    if (range.equals(Range.REAL)) {
      return normal(form, linear, form.of(linear))
          .or(() -> gamma(form, linear, form.of(linear), Atom.Exponential.class));
    }
    if (range.start() == 0 && !range.isBounded() && !range.whole()) {
      // In z = log y, the volume adds 1 to the coefficient of z.
      Monomial log = single(new Call(MathFunction.LOG, y));
      Polynomial slope = form.of(log).plus(Polynomial.of(1));
      return normal(form, log, slope).or(() -> gamma(form, log, slope, Atom.Coordinate.class));
    }
    return range.equals(Range.interval(0, 1)) ? beta(form, y) : Optional.empty();
  }

  /** ∫ y^(a−1)·(1 − y)^(b−1) dy = Γ(a)·Γ(b)/Γ(a + b). */
  private Optional<Polynomial> beta(ExponentialFamilyForm form, Expression y) {
    Monomial log = single(new Call(MathFunction.LOG, y));
    Monomial mirrored =
        single(new Call(MathFunction.LOG, new Sum(List.of(new Constant(1), y.negated()))));
    Polynomial a = form.of(log).plus(Polynomial.of(1)).significant();
    Polynomial b = form.of(mirrored).plus(Polynomial.of(1)).significant();
    UnaryOperator<Polynomial> logGamma = x -> scope.algebra().apply(MathFunction.LGAMMA, x);
    return form.hasOnly(log, mirrored) && isPositive(a) && isPositive(b)
        ? Optional.of(
            logGamma.apply(a).plus(logGamma.apply(b)).plus(logGamma.apply(a.plus(b)).times(-1)))
        : Optional.empty();
  }

  private Monomial single(Expression function) {
    return scope.algebra().expand(function).significant().terms().getFirst().monomial();
  }

  /** ∫ exp(b·z − a·z²) dz ∝ exp(b²/4a)/√a. */
  private Optional<Polynomial> normal(ExponentialFamilyForm form, Monomial z, Polynomial b) {
    Monomial square = Monomial.of(z.atom(0), 2);
    Polynomial a = form.of(square).times(-1);
    if (!form.hasOnly(z, square) || b.terms().size() > MAX_SQUARED || !isPositive(a)) {
      return Optional.empty();
    }
    Algebra algebra = scope.algebra();
    Polynomial ratio =
        algebra.expand(
            new Product(
                List.of(
                    new Power(b.expression(), new Constant(2)),
                    new Power(a.expression(), new Constant(-1)))));
    return Optional.of(ratio.times(0.25).plus(algebra.apply(MathFunction.LOG, a).times(-0.5)));
  }

  /** ∫ exp(b·z − r·e^(kz)) dz ∝ Γ(b/k) / r^(b/k), where e^z is an atom of the given kind. */
  private Optional<Polynomial> gamma(
      ExponentialFamilyForm form, Monomial z, Polynomial b, Class<? extends Atom> kind) {
    for (Monomial power : form.coefficients().keySet()) {
      if (power.size() == 1 && kind.isInstance(power.atom(0)) && form.hasOnly(z, power)) {
        Polynomial shape = b.times(1 / power.exponent(0)).significant();
        Polynomial rate = form.of(power).times(-1);
        if (isPositive(shape) && isPositive(rate)) {
          Polynomial log = scope.algebra().apply(MathFunction.LOG, rate);
          return Optional.of(
              scope.algebra().apply(MathFunction.LGAMMA, shape).plus(shape.times(log).times(-1)));
        }
      }
    }
    return Optional.empty();
  }

  /** Above 0 but on a set of measure 0, as the square of a real variable is. */
  private boolean isPositive(Polynomial sum) {
    Expression formula = sum.expression();
    int[] all = sum.variables();
    boolean analytic =
        all.length == 1
            && scope.isNumeric(all[0])
            && scope.isContinuous(all[0])
            && UnivariatePolynomial.of(sum, all[0]).isPresent();
    return (analytic && scope.bounds(formula).low() >= 0)
        || Signs.inside(scope).isPositive(formula);
  }
}
