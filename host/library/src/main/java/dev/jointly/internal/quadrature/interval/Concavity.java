package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Cholesky;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Proves a log density concave in its numbers at every state of its finite variables, so that each
 * state has one mode. The quadratic part must be negative semidefinite, and every other term
 * concave by the usual rules of composition.
 */
public final class Concavity {
  private final Variables variables;

  private Concavity(Variables variables) {
    this.variables = variables;
  }

  /** Whether that is proved, as the terms stand or with their powers completed. */
  public static boolean holds(Polynomial terms, Algebra algebra) {
    Concavity proof = new Concavity(algebra.variables());
    if (proof.holds(terms)) {
      return true;
    }
    boolean higherPowers =
        terms.terms().stream()
            .map(term -> proof.numeric(term.monomial()))
            .anyMatch(monomial -> monomial.size() > 1 && degree(monomial) > 2);
    return higherPowers && CompletedPowers.of(terms, algebra).filter(proof::holds).isPresent();
  }

  private boolean holds(Polynomial sum) {
    Polynomial quadratic = sum.only(term -> degree(term.monomial()) == 2);
    return sum.terms().stream().allMatch(term -> degree(term.monomial()) == 2 || isConcave(term))
        && isNegativeSemidefinite(quadratic);
  }

  /** The degree if a monomial is a product of whole powers of numbers, and otherwise −1. */
  private static double degree(Monomial monomial) {
    double degree = 0;
    for (int i = 0; i < monomial.size(); i++) {
      double exponent = monomial.exponent(i);
      if (!(monomial.atom(i) instanceof Atom.Coordinate)
          || exponent < 0
          || exponent != Math.rint(exponent)) {
        return -1;
      }
      degree += exponent;
    }
    return degree;
  }

  private Monomial numeric(Monomial monomial) {
    return monomial.only(this::isNumeric);
  }

  private boolean isNumeric(Atom atom) {
    return Arrays.stream(atom.variables()).anyMatch(v -> !variables.get(v).isFinite());
  }

  private boolean isLinear(Polynomial sum) {
    return sum.terms().stream()
        .map(term -> degree(numeric(term.monomial())))
        .allMatch(degree -> degree == 0 || degree == 1);
  }

  private boolean isConcave(Term term) {
    Monomial function = numeric(term.monomial());
    if (isLinear(Polynomial.of(term))) {
      return true;
    }
    Interval factor = factor(term);
    if (isExponential(function)) {
      return factor.high() <= 0;
    }
    int curvature = function.size() == 1 ? curvature(function.atom(0), function.exponent(0)) : 0;
    return (curvature > 0 && factor.high() <= 0) || (curvature < 0 && factor.low() >= 0);
  }

  /** Bounds on a term's coefficient times its functions of finite variables. */
  private Interval factor(Term term) {
    Monomial finite = term.monomial().only(atom -> !isNumeric(atom));
    return Bounds.of(Term.of(finite, term.coefficient()).expression(), variables);
  }

  private boolean isExponential(Monomial function) {
    return IntStream.range(0, function.size())
        .mapToObj(function::atom)
        .allMatch(atom ->
            atom instanceof Atom.Exponential
                || (atom instanceof Atom.Applied applied
                    && applied.function() == MathFunction.EXP
                    && isLinear(applied.argument())));
  }

  /** 1 if an atom to a power is convex, −1 if it is concave, and 0 if neither is known. */
  private int curvature(Atom atom, double exponent) {
    return switch (atom) {
      case Atom.Coordinate coordinate -> ofPower(coordinate.range().low() >= 0, exponent);
      case Atom.Base base when isLinear(base.base()) ->
          ofPower(Bounds.of(base.expression(), variables).low() >= 0, exponent);
      case Atom.Applied applied when isLinear(applied.argument()) ->
          switch (applied.function()) {
            case ABS -> exponent >= 1 ? 1 : 0;
            case LGAMMA -> exponent == 1 ? 1 : 0;
            case LOG -> exponent == 1 ? -1 : 0;
            default -> 0;
          };
      case Atom.Applied applied when applied.function() == MathFunction.LOG && exponent == 1 ->
          applied.argument().terms().stream()
                  .allMatch(
                      part -> isExponential(numeric(part.monomial())) && factor(part).low() >= 0)
              ? 1
              : 0;
      default -> exponent == 1 && LogGammaRemainder.of(atom).isPresent() ? 1 : 0;
    };
  }

  private static int ofPower(boolean neverNegative, double exponent) {
    if (!neverNegative) {
      return exponent > 0 && exponent % 2 == 0 ? 1 : 0;
    }
    return exponent > 0 && exponent < 1 ? -1 : 1;
  }

  private static boolean isNegativeSemidefinite(Polynomial quadratic) {
    int[] scope = quadratic.variables();
    int count = quadratic.terms().size();
    int[] rows = new int[count];
    int[] columns = new int[count];
    double[] values = new double[count];
    int squares = 0;
    for (int k = 0; k < count; k++) {
      Term term = quadratic.terms().get(k);
      int[] own = term.monomial().variables();
      rows[k] = Arrays.binarySearch(scope, own[0]);
      columns[k] = Arrays.binarySearch(scope, own[own.length - 1]);
      values[k] = -term.coefficient() * (own.length == 1 ? 2 * (1 + 1e-11) : 1);
      squares += own.length == 1 ? 1 : 0;
    }
    return squares == scope.length
        && (count == 0 || Cholesky.of(scope.length, rows, columns, values).isPositiveDefinite());
  }
}
