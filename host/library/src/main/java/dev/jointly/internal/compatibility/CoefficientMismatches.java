package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.MixedDifferenceTest.Difference;
import dev.jointly.internal.compatibility.MixedDifferenceTest.Witness;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Conflict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Sorts terms whose coefficients disagree into true conflicts, and equivalent forms of one
 * function. Only elementary terms are conflicts without a numerical witness, and only a proof shows
 * that others agree.
 */
final class CoefficientMismatches {
  private final ReferenceCoding coding;
  private final TermWriter writer;
  private final MixedDifferenceTest test;
  private final double tolerance;

  /** For each term, how many of the pairs that differ on it have been dealt with. */
  private final Map<Monomial, Integer> resolved = new HashMap<>();

  private final Map<Monomial, Witness> witnesses = new HashMap<>();
  private final List<Conflict> unnamed = new ArrayList<>();
  private long unnamedCount;
  private final Set<String> unproved = new LinkedHashSet<>();

  CoefficientMismatches(
      ReferenceCoding coding, TermWriter writer, MixedDifferenceTest test, double tolerance) {
    this.coding = coding;
    this.writer = writer;
    this.test = test;
    this.tolerance = tolerance;
  }

  /** The verdict on the odds ratios, as if every variable were in some block. */
  Compatibility verdict(List<SharedTerm> mismatched) {
    BiPredicate<StatedCoefficient, StatedCoefficient> differ = (a, b) -> a.differs(b, tolerance);
    MixedDifferenceTest.pairsToTest(mismatched, this::isNonElementary, differ)
        .forEach(this::resolve);
    List<SharedTerm> remaining =
        mismatched.stream()
            .filter(term ->
                !resolved.containsKey(term.monomial())
                    || resolved.get(term.monomial())
                        < MixedDifferenceTest.differences(term, differ).size())
            .toList();
    long count = remaining.size() + unnamedCount;
    if (count == 0) {
      return unproved.isEmpty()
          ? Verdicts.oneJoint(Proof.SYMBOLIC)
          : Verdicts.unrefuted(
              "the conditionals were not proved to agree on " + Words.list(List.copyOf(unproved)));
    }
    List<Conflict> conflicts = new ArrayList<>(writer.worst(remaining, witnesses));
    conflicts.addAll(unnamed);
    boolean separable =
        remaining.stream().anyMatch(term -> coding.isReferenceCoded(term.monomial()));
    return Verdicts.conflicting(
        separable ? Proof.SYMBOLIC : Proof.SAMPLED, Verdicts.worstFirst(conflicts), count);
  }

  private boolean isNonElementary(SharedTerm term) {
    return !coding.isElementary(term.monomial());
  }

  private void resolve(List<Difference> pair) {
    List<Difference> all = test.unproved(pair, tolerance);
    Set<Difference> unprovedSet = new HashSet<>(all);
    pair.stream().filter(d -> !unprovedSet.contains(d)).forEach(this::dismiss);
    List<Difference> tested = all.stream().filter(d -> isNonElementary(d.term())).toList();
    if (tested.isEmpty()) {
      return;
    }
    Optional<Witness> found = test.witness(tested, tolerance);
    if (tested.size() < all.size()) {
      // The other terms may cancel the elementary ones, even where rounding hides their values.
      Optional<Witness> overall = test.witness(all, tolerance);
      if (found.isPresent() || overall.isEmpty()) {
        tested = all;
        found = overall;
      }
    }
    if (found.isEmpty()) {
      tested.stream()
          .filter(d -> isNonElementary(d.term()))
          .forEach(d -> unproved.add(name(d.term().monomial())));
    }
    if (found.isPresent()) {
      Witness witness = found.get();
      if (tested.stream().noneMatch(d -> hasNoName(d.term().monomial()))) {
        tested.forEach(d -> witnesses.putIfAbsent(d.term().monomial(), witness));
        return;
      }
      unnamedCount++;
      unnamed.add(writer.write(all.getFirst(), witness));
    }
    tested.forEach(this::dismiss);
  }

  private void dismiss(Difference difference) {
    resolved.merge(difference.term().monomial(), 1, Integer::sum);
  }

  private String name(Monomial term) {
    return term.hasCode() ? "their Java code" : Words.quote(coding.text(term));
  }

  /** Java code, or a product that was too long to multiply out, may hide any terms. */
  private static boolean hasNoName(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      double exponent = monomial.exponent(i);
      if (monomial.atom(i).expression() instanceof Opaque
          || (monomial.atom(i) instanceof Atom.Base
              && exponent > 0
              && exponent == Math.rint(exponent))) {
        return true;
      }
    }
    return false;
  }
}
