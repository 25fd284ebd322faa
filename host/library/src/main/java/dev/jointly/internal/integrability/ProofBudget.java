package dev.jointly.internal.integrability;

import java.util.Optional;

/** Limits the search for a proof. It counts terms handled, so a verdict never depends on timing. */
final class ProofBudget {
  private final Optional<ProofBudget> parent;
  private long left;

  /** Enough for a thorough search on a small sum, and some passes over one of this many terms. */
  ProofBudget(int terms) {
    this(200_000 + 40L * terms, Optional.empty());
  }

  private ProofBudget(long left, Optional<ProofBudget> parent) {
    this.left = left;
    this.parent = parent;
  }

  /** A part of what is left, for a step that must not starve those after it. */
  ProofBudget portion() {
    return new ProofBudget(left / 8, Optional.of(this));
  }

  /** Whether there was room for this much more. */
  boolean spend(long terms) {
    if (terms > left) {
      return false;
    }
    left -= terms;
    return parent.map(budget -> budget.spend(terms)).orElse(true);
  }
}
