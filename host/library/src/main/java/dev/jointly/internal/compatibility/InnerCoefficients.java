package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The coefficients as they stand in formulas, such as c in an sd of exp(c·d). Multiplying out the
 * log density hides them, but they are terms that the user wrote.
 */
record InnerCoefficients(Expanded model) {
  /** Those of every conditional. */
  List<Polynomial> all() {
    return IntStream.range(0, model.terms().size())
        .mapToObj(this::of)
        .flatMap(List::stream)
        .toList();
  }

  /** The coefficient that must vanish for a term's coefficient to be 0, if there is one. */
  Optional<Polynomial> lostWith(StatedCoefficient coefficient) {
    Polynomial sum = coefficient.coefficient().significant();
    for (Polynomial inner :
        sum.terms().size() == 2 ? of(coefficient.conditional()) : List.<Polynomial>of()) {
      int[] scope = inner.variables();
      if (scope.length == 1
          && isZeroWithout(inner, scope[0])
          && isZeroWithout(sum, scope[0])
          && isOneToOne(sum, scope[0], coefficient.conditional())) {
        return Optional.of(inner);
      }
    }
    return Optional.empty();
  }

  private List<Expression> positives(int conditional) {
    return model.set().conditionals().get(conditional).family().stream()
        .flatMap(family -> family.rules().stream())
        .filter(rule -> rule.limit() == Family.Limit.POSITIVE)
        .map(Family.Rule::value)
        .toList();
  }

  private List<Polynomial> of(int conditional) {
    List<Polynomial> found = new ArrayList<>();
    Conditional stated = model.set().conditionals().get(conditional);
    for (Expression formula :
        stated.family().map(family -> family.arguments().values()).orElse(stated.pending())) {
      // A log density may have terms that are free of its block, and mean nothing.
      if (stated.family().isPresent()
          || Tables.shared(formula.variables(), stated.block()).length > 0) {
        collect(formula, found);
      }
    }
    found.removeIf(coefficient -> coefficient.significant().terms().isEmpty());
    return found;
  }

  private void collect(Expression formula, List<Polynomial> found) {
    switch (formula) {
      case Sum sum -> sum.terms().forEach(term -> collect(term, found));
      case Power power -> collect(power.base(), found);
      case Call call -> collect(call.argument(), found);
      case Product product when !isOfParameters(product) -> {
        for (Expression factor : product.factors()) {
          if (!isOfParameters(factor)) {
            collect(factor, found);
          } else if (factor.variables().length > 0) {
            found.add(model.algebra().expand(factor));
          }
        }
      }
      default -> {}
    }
  }

  private boolean isOfParameters(Expression formula) {
    return Arrays.stream(formula.variables())
        .allMatch(v -> model.variables().get(v).role() == Variable.Role.PARAMETER);
  }

  private boolean isZeroWithout(Polynomial sum, int parameter) {
    return model
        .algebra()
        .fix(sum, v -> v == parameter ? 0 : Double.NaN)
        .significant()
        .terms()
        .isEmpty();
  }

  /** Whether the parameter is in just one factor, which takes no value twice. */
  private boolean isOneToOne(Polynomial sum, int parameter, int conditional) {
    List<Monomial> factors = factorsWith(sum, parameter);
    if (factors.size() != 1 || factors.getFirst().size() != 1) {
      return false;
    }
    Monomial factor = factors.getFirst();
    return switch (factor.atom(0)) {
      case Atom.Exponential _ -> true;
      case Atom.Applied applied ->
          applied.function() != MathFunction.ABS
              && applied.function() != MathFunction.LGAMMA
              && factor.exponent(0) == 1
              && isLinear(applied.argument(), parameter);
      // An even power is one to one where its base is an argument that must be positive.
      case Atom.Base base ->
          isLinear(base.base(), parameter)
              && (factor.exponent(0) % 2 != 0
                  || positives(conditional).stream()
                      .anyMatch(argument -> isLinear(model.algebra().expand(argument), parameter)));
      default -> false;
    };
  }

  private static boolean isLinear(Polynomial sum, int parameter) {
    List<Monomial> factors = factorsWith(sum, parameter);
    return !factors.isEmpty()
        && factors.stream()
            .allMatch(factor ->
                factor.size() == 1
                    && factor.atom(0) instanceof Atom.Coordinate
                    && factor.exponent(0) == 1);
  }

  private static List<Monomial> factorsWith(Polynomial sum, int parameter) {
    return sum.terms().stream()
        .map(term -> term.monomial().only(atom -> Tables.indexOf(atom.variables(), parameter) >= 0))
        .filter(factor -> factor.size() > 0)
        .toList();
  }
}
