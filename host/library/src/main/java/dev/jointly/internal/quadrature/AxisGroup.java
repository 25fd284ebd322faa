package dev.jointly.internal.quadrature;

import dev.jointly.internal.engine.graph.UnionFind;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.interval.Concavity;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A connected component of the axes in the interaction graph. Given its finite variables, it is
 * independent of the rest of the integrand.
 *
 * @param terms all the terms that involve it
 */
record AxisGroup(Integrand integrand, List<Axis> axes, Polynomial terms) {
  static final int MAX_SEARCHED_AXES = 4;
  private static final int MAX_SEARCHED_STATES = 64;

  static List<AxisGroup> of(Integrand integrand) {
    UnionFind components = new UnionFind(integrand.variables.size());
    List<Integer> firstAxes = new ArrayList<>();
    for (Term term : integrand.terms.terms()) {
      int[] own = term.monomial().variables();
      int first = -1;
      for (int v : own) {
        if (integrand.axis(v).isPresent()) {
          first = first < 0 ? v : first;
          components.join(first, v);
        }
      }
      firstAxes.add(first);
    }
    Map<Integer, List<Axis>> axes = new TreeMap<>();
    Map<Integer, Polynomial.Builder> sums = new TreeMap<>();
    for (Axis axis : integrand.axes) {
      axes.computeIfAbsent(components.root(axis.variable()), _ -> new ArrayList<>()).add(axis);
    }
    for (int k = 0; k < firstAxes.size(); k++) {
      if (firstAxes.get(k) >= 0) {
        sums.computeIfAbsent(components.root(firstAxes.get(k)), _ -> new Polynomial.Builder())
            .add(integrand.terms.terms().get(k));
      }
    }
    List<AxisGroup> groups = new ArrayList<>();
    axes.forEach((root, own) ->
        groups.add(
            new AxisGroup(
                integrand, own, sums.getOrDefault(root, new Polynomial.Builder()).build())));
    return groups;
  }

  /** The finite variables of its terms. */
  int[] finiteVariables() {
    return Arrays.stream(terms.variables()).filter(v -> integrand.axis(v).isEmpty()).toArray();
  }

  /**
   * Whether it is small enough for branch and bound, once for each state of its finite variables.
   */
  boolean isLowDimensional() {
    return axes.size() <= MAX_SEARCHED_AXES
        && Tables.cells(finiteVariables(), integrand.variables.levels()) <= MAX_SEARCHED_STATES;
  }

  /** Whether its axes interact through polynomials alone, and it has no irregular term. */
  boolean hasPolynomialCoupling() {
    return irregularTerms().terms().isEmpty()
        && axes.stream()
            .allMatch(axis ->
                integrand.allCouplingsSatisfy(
                    axis.variable(), s -> UnivariateTerm.degree(s.monomial()) > 0));
  }

  /** Whether it is proved to have one mode for each state of its finite variables. */
  boolean isConcave(Algebra algebra) {
    return axes.stream().noneMatch(Axis::isCount) && Concavity.holds(terms, algebra);
  }

  /** The terms that may have a narrow bump or a step. */
  Polynomial irregularTerms() {
    return terms.only(term -> {
      Monomial monomial = term.monomial();
      for (int i = 0; i < monomial.size(); i++) {
        if (UnivariateTerm.mayVaryAbruptly(monomial.atom(i))) {
          return true;
        }
      }
      return false;
    });
  }

  /** Whether Java code, which has no interval extension, reads one of its axes. */
  boolean hasCode() {
    return irregularTerms().terms().stream()
        .anyMatch(term -> term.monomial().expression().hasCode(integrand::isUnboundedCode));
  }

  /** Each axis's coordinate t at a point. */
  double[] coordinates(IntegrandPoint point) {
    return axes.stream().mapToDouble(axis -> point.coordinates[axis.variable()]).toArray();
  }
}
