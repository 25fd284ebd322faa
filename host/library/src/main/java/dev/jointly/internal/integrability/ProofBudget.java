package dev.jointly.internal.integrability;

import java.util.Optional;

/** Limits the search for a proof. It counts terms handled, so a verdict never depends on timing. */
final class ProofBudget {
  private final Optional<ProofBudget> whole;
  private long left;

  /** Enough for a thorough search on a small sum, and some passes over one of this many terms. */
  ProofBudget(int terms) {
    this(200_000 + 40L * terms, Optional.empty());
  }

  private ProofBudget(long left, Optional<ProofBudget> whole) {
    this.left = left;
    this.whole = whole;
  }

  /** A part of what is left, for a step that must not starve those after it. */
  ProofBudget share() {
    return new ProofBudget(left / 8, Optional.of(this));
  }

  /** Whether there was room for this much more. */
  boolean spend(long terms) {
    if (terms > left) {
      return false;
    }
    left -= terms;
    return whole.map(budget -> budget.spend(terms)).orElse(true);
  }
}
