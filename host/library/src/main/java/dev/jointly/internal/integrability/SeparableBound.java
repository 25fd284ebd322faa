package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * An upper bound on a log density, as bounded multiples of products of functions of one numeric
 * variable each.
 *
 * @param univariate for each numeric variable, the terms in it alone
 * @param inseparable the terms that could not be put in this form
 */
record SeparableBound(
    Map<Integer, Map<Monomial, Interval>> univariate,
    List<Interaction> interactions,
    List<Monomial> inseparable) {
  /** A term in several numeric variables, with a factor for each. */
  record Interaction(
      Monomial whole, Interval coefficient, int[] variables, List<Monomial> factors) {}

  static SeparableBound of(Polynomial sum, ProofScope scope) {
    SeparableBound result =
        new SeparableBound(new HashMap<>(), new ArrayList<>(), new ArrayList<>());
    Map<Monomial, Polynomial.Builder> groups = new LinkedHashMap<>();
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      Set<Atom> bounded = bounded(monomial, scope);
      Monomial unbounded =
          bounded.isEmpty() ? monomial : monomial.only(atom -> !bounded.contains(atom));
      if (unbounded.size() > 0) {
        groups
            .computeIfAbsent(unbounded, _ -> new Polynomial.Builder())
            .add(new Term(monomial.only(bounded::contains), term.coefficient(), term.size()));
      }
    }
    groups.forEach((unbounded, coefficient) ->
        result.add(unbounded, range(coefficient.build(), scope), scope));
    return result;
  }

  /** The atoms that count as part of the coefficient, since they are bounded. */
  private static Set<Atom> bounded(Monomial monomial, ProofScope scope) {
    Set<Atom> bounded = new TreeSet<>();
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      int[] numeric = scope.numeric(atom.variables());
      if (numeric.length == 0) {
        bounded.add(atom);
      } else if (!(atom instanceof Atom.Coordinate && scope.isUnbounded(numeric[0]))) {
        // A variable's atoms stay together, since one may cancel the growth of another.
        Monomial factor =
            monomial.only(other -> Arrays.equals(scope.numeric(other.variables()), numeric));
        Interval bounds = scope.bounds(factor.expression());
        if (Double.isFinite(bounds.high() - bounds.low())) {
          bounded.add(atom);
        }
      }
    }
    return bounded;
  }

  /** A coefficient made of covariates is one number, so if it is never 0 it stays away from 0. */
  private static Interval range(Polynomial coefficient, ProofScope scope) {
    Interval range = CoefficientBounds.range(coefficient, scope);
    range = range.isDefined() ? range : Interval.ALL;
    boolean strict =
        range.low() < 0
            && range.high() >= 0
            && Arrays.stream(coefficient.variables()).anyMatch(v -> !scope.isFinite(v))
            && new Signs(scope, v -> !scope.isNumeric(v))
                .isPositive(coefficient.expression().negated())
            && Arrays.stream(coefficient.variables()).noneMatch(scope::isUnbounded);
    return strict ? new Interval(range.low(), -1e-200) : range;
  }

  /** The numeric variable whose factor an atom belongs to, or −1 if it involves several. */
  static int owner(Atom atom, ProofScope scope) {
    int[] numeric = scope.numeric(atom.variables());
    int[] unbounded =
        numeric.length == 1 ? numeric : Arrays.stream(numeric).filter(scope::isUnbounded).toArray();
    return unbounded.length == 1 ? unbounded[0] : -1;
  }

  private void add(Monomial unbounded, Interval coefficient, ProofScope scope) {
    Set<Integer> owners = new TreeSet<>();
    for (int i = 0; i < unbounded.size(); i++) {
      owners.add(owner(unbounded.atom(i), scope));
    }
    int[] variables = owners.stream().mapToInt(Integer::intValue).toArray();
    if (variables[0] < 0) {
      if (!isBoundedAbove(unbounded, coefficient, scope)) {
        inseparable.add(unbounded);
      }
    } else if (variables.length == 1) {
      univariate
          .computeIfAbsent(variables[0], _ -> new LinkedHashMap<>())
          .put(unbounded, coefficient);
    } else {
      List<Monomial> factors = new ArrayList<>();
      owners.forEach(v -> factors.add(unbounded.only(atom -> owner(atom, scope) == v)));
      interactions.add(new Interaction(unbounded, coefficient, variables, factors));
    }
  }

  static boolean isBoundedAbove(Monomial unbounded, Interval coefficient, ProofScope scope) {
    Interval bounds = scope.bounds(unbounded.expression());
    return (coefficient.high() <= 0 || Double.isFinite(bounds.high()))
        && (coefficient.low() >= 0 || Double.isFinite(bounds.low()));
  }
}
