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
record Finding(Compatibility result, Optional<Supplier<List<Factor>>> kernel) {
  static Finding of(Compatibility result) {
    return new Finding(result, Optional.empty());
  }

  static Finding one(Compatibility result, Supplier<List<Factor>> kernel) {
    return new Finding(result, Optional.of(kernel));
  }

  static Finding many(Proof proof, String reason) {
    return of(Compatibility.compatible(false, proof, reason));
  }

  static Finding undecided(String reason) {
    return of(Compatibility.withoutConflicts(Verdict.UNDECIDED, Proof.EXHAUSTIVE, reason));
  }

  static Finding noState() {
    return of(
        Compatibility.withoutConflicts(
            Verdict.INCOMPATIBLE, Proof.EXHAUSTIVE, ReferencePoint.NO_STATE));
  }

  static Finding failing(List<Conflict> worst, long count, String reason) {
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
  Finding worded(String before, String after) {
    return new Finding(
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
