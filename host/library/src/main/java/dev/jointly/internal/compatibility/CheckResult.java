package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A verdict, with the joint that it found.
 *
 * @param kernel the factors of the joint, if there is exactly one and no covariate is left to set
 */
record CheckResult(Compatibility result, Optional<Supplier<List<Factor>>> kernel) {
  static CheckResult of(Compatibility result) {
    return new CheckResult(result, Optional.empty());
  }

  static CheckResult one(Compatibility result, Supplier<List<Factor>> kernel) {
    return new CheckResult(result, Optional.of(kernel));
  }

  static CheckResult many(Proof proof, String reason) {
    return of(Verdicts.compatible(false, proof, reason));
  }

  static CheckResult undecided(String reason) {
    return of(Verdicts.withoutConflicts(Verdict.UNDECIDED, Proof.EXHAUSTIVE, reason));
  }

  static CheckResult noState() {
    return of(
        Verdicts.withoutConflicts(Verdict.INCOMPATIBLE, Proof.EXHAUSTIVE, ReferencePoint.NO_STATE));
  }

  static CheckResult failing(List<Conflict> worst, long count, String reason) {
    return of(
        new Compatibility(
            Verdict.INCOMPATIBLE, Optional.empty(), Proof.EXHAUSTIVE, worst, count, reason));
  }

  boolean is(Verdict verdict) {
    return result.verdict() == verdict;
  }

  boolean isUnique() {
    return result.unique().orElse(false);
  }

  /** The same finding, with words around its reason. */
  CheckResult withReasonBetween(String before, String after) {
    return new CheckResult(
        new Compatibility(
            result.verdict(),
            result.unique(),
            result.proof(),
            result.conflicts(),
            result.conflictCount(),
            before + result.reason() + after),
        kernel);
  }
}
