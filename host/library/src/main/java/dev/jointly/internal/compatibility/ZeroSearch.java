package dev.jointly.internal.compatibility;

import dev.jointly.internal.integrability.Positivity;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Looks for states of probability 0, on which Theorem 1 is silent. */
final class ZeroSearch {
  /**
   * A conditional that is 0 somewhere.
   *
   * @param onlyTruncates whether every zero only rules out values of one variable, whatever the
   *     others
   */
  record Found(Conditional conditional, boolean onlyTruncates) {}

  private final Positivity positivity;
  private final WitnessSearch search;
  private final int[] covered;
  private Optional<Found> found = Optional.empty();
  private Optional<String> proofGap = Optional.empty();
  private boolean fixed = true;

  /** Each formula is proved to have no zeros that have probability, or else searched for them. */
  ZeroSearch(Expanded model) {
    ConditionalSet set = model.set();
    covered = set.covered();
    positivity = new Positivity(model.algebra());
    search = new WitnessSearch(set, new SamplePoints(set.variables(), set.reference().point()));
    for (int c = 0; c < model.terms().size(); c++) {
      Conditional conditional = set.conditionals().get(c);
      if (conditional.hasZero()) {
        note(conditional, false);
      }
      for (Term term : model.terms().get(c).terms()) {
        examineTerm(term, conditional);
      }
    }
  }

  /** A zero that was found, if possible one that does more than truncate a range. */
  Optional<Found> found() {
    return found;
  }

  /** A clause on zeros that were not ruled out, and could split the joint or hide a conflict. */
  Optional<String> proofGap() {
    return proofGap;
  }

  /** Whether it is proved that the zeros depend on finite variables alone. */
  boolean areFixed() {
    return fixed;
  }

  private void note(Conditional conditional, boolean onlyTruncates) {
    if (found.map(Found::onlyTruncates).orElse(true)) {
      found = Optional.of(new Found(conditional, onlyTruncates));
    }
  }

  private void examineTerm(Term term, Conditional conditional) {
    Monomial monomial = term.monomial();
    if (isInfinite(term)) {
      fixed &= FiniteTerms.isFinite(monomial);
      note(conditional, false);
    } else if (mayVanish(monomial) && !positivity.isFiniteAlmostEverywhere(monomial.expression())) {
      fixed = false;
      int[] scope = monomial.variables();
      Predicate<double[]> isZero = point -> term.at(point) == Double.NEGATIVE_INFINITY;
      // Further out, Java code may reach −∞ by overflow.
      if (monomial.hasCode()
          ? search.isNear(scope, isZero)
          : search
              .find(List.of(monomial), scope, point -> Optional.of(point).filter(isZero))
              .isPresent()) {
        note(conditional, scope.length == 1);
      } else if (Arrays.stream(Tables.without(scope, conditional.block()))
          .anyMatch(v -> Arrays.binarySearch(covered, v) >= 0)) {
        proofGap = Optional.of(conditional.origin() + " was not proved to be above 0 everywhere");
      }
    }
  }

  private static boolean isInfinite(Term term) {
    boolean infinite = !Double.isFinite(term.coefficient());
    for (int i = 0; i < term.monomial().size(); i++) {
      infinite |=
          term.monomial().atom(i) instanceof Atom.Table table
              && !Arrays.stream(table.values()).allMatch(Double::isFinite);
    }
    return infinite;
  }

  private static boolean mayVanish(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      if (monomial.exponent(i) < 0
          ? !(atom instanceof Atom.Exponential)
              && !(atom instanceof Atom.Coordinate(int _, Range range) && !range.whole())
          : atom instanceof Atom.Whole
              || (atom instanceof Atom.Applied applied
                  && (applied.function() == MathFunction.LOG
                      || applied.function() == MathFunction.LGAMMA))) {
        return true;
      }
    }
    return false;
  }
}
