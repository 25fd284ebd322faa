package dev.jointly.internal.compatibility;

import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Makes and amends the results of the compatibility check. */
final class Verdicts {
  private Verdicts() {}

  static Compatibility compatible(boolean unique, Proof proof, String reason) {
    return new Compatibility(Verdict.COMPATIBLE, Optional.of(unique), proof, List.of(), 0, reason);
  }

  static Compatibility oneJoint(Proof proof) {
    return compatible(true, proof, "The odds ratios agree, so exactly one joint exists.");
  }

  /** No conflict was found, but this clause says what is missing from a proof. */
  static Compatibility unrefuted(String proofGap) {
    return compatible(true, Proof.SAMPLED, "No conflict was found, but " + proofGap + ".");
  }

  static Compatibility withoutConflicts(Verdict verdict, Proof proof, String reason) {
    return new Compatibility(verdict, Optional.empty(), proof, List.of(), 0, reason);
  }

  static Compatibility conflicting(Proof proof, List<Conflict> worst, long count) {
    String reason =
        "No joint exists: the conditionals disagree on "
            + (count == 1 ? "1 term." : count + " terms.");
    return new Compatibility(Verdict.INCOMPATIBLE, Optional.empty(), proof, worst, count, reason);
  }

  /** As many as are listed: structural ones first, and then larger gaps. */
  static List<Conflict> worstFirst(List<Conflict> conflicts) {
    return conflicts.stream()
        .sorted(
            Comparator.comparing(Conflict::kind)
                .thenComparing(Conflict::gap, Comparator.reverseOrder()))
        .limit(Compatibility.MAX_LISTED)
        .toList();
  }

  static Compatibility withProof(Compatibility found, Proof proof) {
    return amended(found, found.verdict(), found.unique(), proof, found.reason());
  }

  static Compatibility withReason(Compatibility found, String reason) {
    return amended(found, found.verdict(), found.unique(), found.proof(), reason);
  }

  /** The same findings, which turn out to settle nothing. */
  static Compatibility undecided(Compatibility found, String why) {
    return amended(found, Verdict.UNDECIDED, Optional.empty(), found.proof(), why);
  }

  /** The same agreement, where some variables are in no block. */
  static Compatibility leavingFree(Compatibility found, List<String> names) {
    String why =
        "many joints exist: no conditional fixes the distribution of " + Words.list(names) + ".";
    String reason =
        found.proof() == Proof.SAMPLED
            ? found.reason() + " If they agree, " + why
            : found.constraints().isEmpty()
                ? "The odds ratios agree, but " + why
                : found.reason() + " For each such member, " + why;
    return amended(found, found.verdict(), Optional.of(false), found.proof(), reason);
  }

  /** The same verdict, which if it is an agreement rests on an assumption. */
  static Compatibility withProofGap(Compatibility found, Optional<String> proofGap) {
    return found.verdict() != Verdict.COMPATIBLE
            || found.proof() == Proof.SAMPLED
            || proofGap.isEmpty()
        ? found
        : withReason(withProof(found, Proof.SAMPLED), unrefuted(proofGap.get()).reason());
  }

  /** The final verdict: an agreement that was not proved stands only if it may be assumed. */
  static Compatibility concluded(Compatibility found, boolean assume) {
    if (found.verdict() != Verdict.COMPATIBLE || found.proof() != Proof.SAMPLED) {
      return found;
    }
    return assume
        ? withReason(found, found.reason() + " The conditionals are assumed to be compatible.")
        : undecided(
            found,
            found.reason()
                + " Pass --assume-compatible if you know that the conditionals are compatible.");
  }

  private static Compatibility amended(
      Compatibility found, Verdict verdict, Optional<Boolean> unique, Proof proof, String reason) {
    return new Compatibility(
        verdict,
        unique,
        proof,
        found.conflicts(),
        found.conflictCount(),
        found.constraints(),
        reason);
  }
}
