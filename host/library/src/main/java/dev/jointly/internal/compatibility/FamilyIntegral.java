package dev.jointly.internal.compatibility;

import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.constraint.Substitutions;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Proves that no member of a family that keeps all its terms has a finite integral. */
record FamilyIntegral(Expanded model, Substitutions solved) {
  /** The ground of the proof, as a clause, if one is found. */
  Optional<String> diverges() {
    return IntStream.range(0, model.terms().size())
        .mapToObj(this::doublyExponentialGrowth)
        .flatMap(Optional::stream)
        .findFirst()
        .or(this::atAllValues);
  }

  /** A member that meets the constraints has this kernel, whatever the order of trust. */
  private Optional<String> atAllValues() {
    ConditionalSet set = model.set();
    LogKernel kernel = LogKernel.of(model, LogKernel.order(set, List.of()), model.reference());
    return Propriety.divergenceOfFamily(
        solved.reduce(kernel.terms()), kernel.tables(), model.algebra(), set.covered());
  }

  /**
   * A Poisson count with the log rate b·x sums out to exp(exp(b·x)). No polynomial in a real x
   * holds that down, whatever the sign of b.
   */
  private Optional<String> doublyExponentialGrowth(int c) {
    Conditional conditional = model.set().conditionals().get(c);
    int n = conditional.block()[0];
    if (conditional.family().filter(family -> family.name().equals("poisson")).isEmpty()
        || !model.variables().get(n).domain().equals(Range.COUNT)) {
      return Optional.empty();
    }
    Polynomial terms = model.terms().get(c).significant();
    return Arrays.stream(terms.variables())
        .filter(x -> model.variables().get(x).domain().equals(Range.REAL))
        .filter(x -> isSlope(terms.only(term -> term.monomial().mentions(v -> v == x)), n, x))
        .filter(this::hasPolynomialDensity)
        .mapToObj(x ->
            "with %s summed out, the density grows as the exponential of an exponential of %s"
                .formatted(model.variables().get(n).name(), model.variables().get(x).name()))
        .findFirst();
  }

  /** Whether the terms are n·x times a coefficient, which a member must keep. */
  private boolean isSlope(Polynomial terms, int n, int x) {
    return terms.terms().stream()
        .map(term -> term.monomial().only(a -> !SharedTerm.isOfParameters(a, model.variables())))
        .allMatch(m ->
            m.equals(
                model
                    .algebra()
                    .expand(new Product(List.of(value(n), value(x))))
                    .terms()
                    .getFirst()
                    .monomial()));
  }

  private Expression value(int variable) {
    return new Value(variable, model.variables().get(variable).domain());
  }

  private boolean hasPolynomialDensity(int x) {
    return IntStream.range(0, model.terms().size())
        .filter(c -> Tables.indexOf(model.set().conditionals().get(c).block(), x) >= 0)
        .anyMatch(c ->
            model.terms().get(c).terms().stream()
                .allMatch(term ->
                    !term.monomial()
                        .only(a -> !(a instanceof Atom.Coordinate))
                        .mentions(v -> v == x)));
  }
}
