package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.PairTest.Difference;
import dev.jointly.internal.compatibility.PairTest.Witness;
import dev.jointly.internal.compatibility.SharedTerm.Claim;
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
 * Sorts terms whose coefficients disagree into true conflicts, and spellings of one function. Only
 * elementary terms are believed without a numerical witness, and only a proof shows that others
 * agree.
 */
final class CoefficientMismatches {
  private final ReferenceCoding anchoring;
  private final TermWriter writer;
  private final PairTest test;
  private final double tolerance;

  /** For each term, how many of the pairs that differ on it have been dealt with. */
  private final Map<Monomial, Integer> settled = new HashMap<>();

  private final Map<Monomial, Witness> witnesses = new HashMap<>();
  private final List<Conflict> unnamed = new ArrayList<>();
  private long unnamedCount;
  private final Set<String> unproved = new LinkedHashSet<>();

  CoefficientMismatches(
      ReferenceCoding anchoring, TermWriter writer, PairTest test, double tolerance) {
    this.anchoring = anchoring;
    this.writer = writer;
    this.test = test;
    this.tolerance = tolerance;
  }

  /** The verdict on the odds ratios, as if every variable were in some block. */
  Compatibility judge(List<SharedTerm> disputed) {
    BiPredicate<Claim, Claim> differ = (a, b) -> a.differs(b, tolerance);
    PairTest.doubtfulPairs(disputed, this::isInDoubt, differ).forEach(this::settle);
    List<SharedTerm> standing =
        disputed.stream()
            .filter(term ->
                !settled.containsKey(term.monomial())
                    || settled.get(term.monomial()) < PairTest.differences(term, differ).size())
            .toList();
    long count = standing.size() + unnamedCount;
    if (count == 0) {
      return unproved.isEmpty()
          ? Verdicts.oneJoint(Proof.SYMBOLIC)
          : Verdicts.unrefuted(
              "the conditionals were not proved to agree on " + Words.list(List.copyOf(unproved)));
    }
    List<Conflict> conflicts = new ArrayList<>(writer.worst(standing, witnesses));
    conflicts.addAll(unnamed);
    boolean separable = standing.stream().anyMatch(term -> anchoring.isAnchored(term.monomial()));
    return Verdicts.conflicting(
        separable ? Proof.SYMBOLIC : Proof.SAMPLED, Verdicts.worstFirst(conflicts), count);
  }

  private boolean isInDoubt(SharedTerm term) {
    return !anchoring.isElementary(term.monomial());
  }

  private void settle(List<Difference> pair) {
    List<Difference> all = test.unproved(pair, tolerance);
    Set<Difference> left = new HashSet<>(all);
    pair.stream().filter(d -> !left.contains(d)).forEach(this::dismiss);
    List<Difference> tested = all.stream().filter(d -> isInDoubt(d.term())).toList();
    if (tested.isEmpty()) {
      return;
    }
    Optional<Witness> found = test.witness(tested, tolerance);
    if (tested.size() < all.size()) {
      // The terms in doubt may cancel the elementary ones, even where rounding hides their values.
      Optional<Witness> overall = test.witness(all, tolerance);
      if (found.isPresent() || overall.isEmpty()) {
        tested = all;
        found = overall;
      }
    }
    if (found.isEmpty()) {
      tested.stream()
          .filter(d -> isInDoubt(d.term()))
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
    settled.merge(difference.term().monomial(), 1, Integer::sum);
  }

  private String name(Monomial term) {
    return term.hasCode() ? "their Java code" : Words.quote(anchoring.text(term));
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
