package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The change of variable y → y − g(others), whose Jacobian is 1. It decouples a real variable that
 * occurs only in y + g, as in a chain of differences.
 */
record Shear(ProofScope scope) {
  /** The terms of a variable as a function of it alone, plus terms free of it. */
  Optional<Polynomial> of(int variable, Polynomial terms) {
    if (!scope.range(variable).equals(Range.REAL)
        || terms.terms().size() > 200
        || terms.terms().stream()
            .anyMatch(term ->
                term.monomial().only(Atom.Whole.class::isInstance).size() > 0
                    || term.monomial().hasCode())) {
      return Optional.empty();
    }
    Expression y = new Value(variable, Range.REAL);
    return offset(variable, terms)
        .filter(g -> g.variables().length > 0)
        .map(g -> replace(terms.expression(), y, new Sum(List.of(y, g.times(-1).expression()))))
        .map(moved -> scope.algebra().expand(moved).significant())
        .filter(moved ->
            moved.terms().stream()
                .map(Term::monomial)
                .noneMatch(m -> m.mentions(v -> v == variable) && m.variables().length > 1));
  }

  /** In a·yⁿ + b·yⁿ⁻¹ + …, g is b/(n·a). The polynomial may be the argument of a function. */
  private Optional<Polynomial> offset(int variable, Polynomial sum) {
    for (Term term : sum.terms()) {
      for (int i = 0; i < term.monomial().size(); i++) {
        Atom atom = term.monomial().atom(i);
        if (atom.variables().length > 1 && Arrays.binarySearch(atom.variables(), variable) >= 0) {
          return switch (atom) {
            case Atom.Applied applied -> offset(variable, applied.argument());
            case Atom.Base base -> offset(variable, base.base());
            default -> Optional.empty();
          };
        }
      }
    }
    ExponentialFamilyForm by = ExponentialFamilyForm.of(sum, new int[] {variable}).orElseThrow();
    Atom y = new Atom.Coordinate(variable, Range.REAL);
    double n = by.coefficients().keySet().stream().mapToDouble(m -> m.exponent(0)).max().orElse(0);
    double a = by.of(Monomial.of(y, n)).constant().orElse(0);
    Polynomial b =
        n == 1
            ? sum.only(term -> !term.monomial().mentions(v -> v == variable))
            : by.of(Monomial.of(y, n - 1));
    return a == 0 ? Optional.empty() : Optional.of(b.times(1 / (n * a)));
  }

  private static Expression replace(Expression x, Expression old, Expression with) {
    return switch (x) {
      case Sum sum -> new Sum(sum.terms().stream().map(term -> replace(term, old, with)).toList());
      case Product product ->
          new Product(product.factors().stream().map(f -> replace(f, old, with)).toList());
      case Power power ->
          new Power(replace(power.base(), old, with), replace(power.exponent(), old, with));
      case Call call -> new Call(call.function(), replace(call.argument(), old, with));
      default -> x.equals(old) ? with : x;
    };
  }
}
