package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Normal variables whose precision matrix depends on finite variables. If one state of a few of
 * those makes the matrix least, the terms of second order may be taken at that state.
 */
record Regimes(ProofScope scope) {
  private static final int MAX_STATES = 32;

  /** An upper bound on a sum, with as many finite variables as possible out of those terms. */
  Optional<Polynomial> upperBound(Polynomial sum) {
    Map<List<Integer>, Polynomial.Builder> groups = new LinkedHashMap<>();
    for (Term term : sum.terms()) {
      Monomial finite = term.monomial().only(Atom.Table.class::isInstance);
      if (finite.size() > 0
          && isSecondOrder(term.monomial().only(atom -> !(atom instanceof Atom.Table)))) {
        groups
            .computeIfAbsent(
                Arrays.stream(finite.variables()).boxed().toList(), _ -> new Polynomial.Builder())
            .add(term);
      }
    }
    Polynomial.Builder change = new Polynomial.Builder();
    groups.forEach((finite, group) -> {
      Polynomial terms = group.build();
      List<Polynomial> forms = forms(terms, finite);
      forms.stream()
          .filter(highest ->
              forms.stream()
                  .allMatch(other -> isNeverPositive(other.plus(highest.times(-1)).significant())))
          .findFirst()
          .or(() -> diagonal(forms))
          .ifPresent(highest -> change.add(highest, 1).add(terms, -1));
    });
    return Optional.of(change.build()).filter(made -> !made.terms().isEmpty()).map(sum::plus);
  }

  /** A sum of squares that is above all the forms, by 2|x·y| ≤ x² + y². */
  private static Optional<Polynomial> diagonal(List<Polynomial> forms) {
    Set<Monomial> all = new LinkedHashSet<>();
    List<Map<Monomial, Double>> each = new ArrayList<>();
    for (Polynomial form : forms) {
      Map<Monomial, Double> squares = new HashMap<>();
      for (Term term : form.terms()) {
        Monomial monomial = term.monomial();
        double share = monomial.size() == 1 ? term.coefficient() : Math.abs(term.coefficient()) / 2;
        for (int i = 0; i < monomial.size(); i++) {
          squares.merge(Monomial.of(monomial.atom(i), 2), share, Double::sum);
          all.add(Monomial.of(monomial.atom(i), 2));
        }
      }
      each.add(squares);
    }
    Polynomial.Builder sum = new Polynomial.Builder();
    all.forEach(square ->
        sum.add(
            Term.of(
                square,
                each.stream()
                    .mapToDouble(squares -> squares.getOrDefault(square, 0.0))
                    .max()
                    .orElseThrow())));
    return forms.isEmpty() ? Optional.empty() : Optional.of(sum.build());
  }

  private boolean isSecondOrder(Monomial monomial) {
    return (monomial.size() == 1 || monomial.size() == 2)
        && IntStream.range(0, monomial.size())
            .allMatch(i ->
                monomial.atom(i) instanceof Atom.Coordinate
                    && monomial.exponent(i) * monomial.size() == 2);
  }

  /** The terms at each state of some finite variables; none if those are too many. */
  private List<Polynomial> forms(Polynomial terms, List<Integer> finite) {
    List<Polynomial> forms = List.of(terms);
    for (int v : finite) {
      int levels = scope.variables().levels()[v];
      if ((long) forms.size() * levels > MAX_STATES) {
        return List.of();
      }
      forms =
          forms.stream()
              .flatMap(form ->
                  IntStream.range(0, levels)
                      .mapToObj(
                          level -> scope.algebra().fix(form, u -> u == v ? level : Double.NaN)))
              .toList();
    }
    return forms;
  }

  private static boolean isNeverPositive(Polynomial quadratic) {
    int[] variables = quadratic.variables();
    QuadraticForm form = new QuadraticForm(variables.length);
    for (Term term : quadratic.terms()) {
      int[] pair = term.monomial().variables();
      form.add(
          Arrays.binarySearch(variables, pair[0]),
          Arrays.binarySearch(variables, pair[pair.length - 1]),
          term.coefficient());
    }
    form.addJitter();
    return form.isDiagonallyDominant() || form.factor().isPositiveDefinite();
  }
}
