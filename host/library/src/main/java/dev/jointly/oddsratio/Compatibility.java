package dev.jointly.oddsratio;

import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.Optional;

/**
 * Whether a model's conditionals have a joint distribution.
 *
 * @param unique for a compatible model, whether it has only one joint; otherwise empty
 * @param conflicts the worst conflicts, at most {@link #MAX_LISTED}: structural ones first, and
 *     then larger gaps
 * @param conflictCount how many conflicts there are, listed or not
 * @param constraints for a family, the equations in its parameters that compatibility needs
 * @param reason the verdict in plain words
 */
public record Compatibility(
    Verdict verdict,
    Optional<Boolean> unique,
    Proof proof,
    List<Conflict> conflicts,
    long conflictCount,
    List<String> constraints,
    String reason) {

  /** The tolerance that applies when none is asked for. */
  public static final double DEFAULT_TOLERANCE = 1e-9;

  /** The most conflicts that are listed. */
  public static final int MAX_LISTED = 1000;

  /** The answer to whether a joint exists. */
  public enum Verdict {
    /** At least one joint has these conditionals. */
    COMPATIBLE,
    /** No joint has them. */
    INCOMPATIBLE,
    /** The odds ratios agree, but the integral diverges. */
    IMPROPER,
    /** Neither was shown; the reason says why. */
    UNDECIDED
  }

  /** What the verdict rests on. */
  public enum Proof {
    /** Formulas were compared term by term. */
    SYMBOLIC,
    /** Tables or lambdas were compared at every value of their variables. */
    EXHAUSTIVE,
    /** Numbers were tried at seeded points, which can show a conflict but not agreement. */
    SAMPLED
  }

  /** Takes immutable copies of the lists. */
  public Compatibility {
    conflicts = List.copyOf(conflicts);
    constraints = List.copyOf(constraints);
  }

  /** The verdict on a model that is not a family. */
  public Compatibility(
      Verdict verdict,
      Optional<Boolean> unique,
      Proof proof,
      List<Conflict> conflicts,
      long conflictCount,
      String reason) {
    this(verdict, unique, proof, conflicts, conflictCount, List.of(), reason);
  }

  public Compatibility withProof(Proof other) {
    return new Compatibility(verdict, unique, other, conflicts, conflictCount, constraints, reason);
  }

  public Compatibility withReason(String other) {
    return new Compatibility(verdict, unique, proof, conflicts, conflictCount, constraints, other);
  }

  /** The same findings, which turn out to settle nothing. */
  public Compatibility undecided(String why) {
    return new Compatibility(
        Verdict.UNDECIDED, Optional.empty(), proof, conflicts, conflictCount, constraints, why);
  }

  /** The same agreement, where some variables are in no block. */
  public Compatibility leavingFree(List<String> names) {
    String why =
        "many joints exist: no conditional fixes the distribution of " + Words.list(names) + ".";
    return new Compatibility(
        verdict,
        Optional.of(false),
        proof,
        conflicts,
        conflictCount,
        constraints,
        proof == Proof.SAMPLED
            ? reason + " If they agree, " + why
            : constraints.isEmpty()
                ? "The odds ratios agree, but " + why
                : reason + " For each such member, " + why);
  }

  public static Compatibility compatible(boolean unique, Proof proof, String reason) {
    return new Compatibility(Verdict.COMPATIBLE, Optional.of(unique), proof, List.of(), 0, reason);
  }

  public static Compatibility oneJoint(Proof proof) {
    return compatible(true, proof, "The odds ratios agree, so exactly one joint exists.");
  }

  /** No conflict was found, but this clause says what is missing from a proof. */
  public static Compatibility unrefuted(String doubt) {
    return compatible(true, Proof.SAMPLED, "No conflict was found, but " + doubt + ".");
  }

  /** The same verdict, which if it is an agreement now rests on an assumption. */
  public Compatibility doubting(Optional<String> doubt) {
    return verdict != Verdict.COMPATIBLE || proof == Proof.SAMPLED || doubt.isEmpty()
        ? this
        : withProof(Proof.SAMPLED).withReason(unrefuted(doubt.get()).reason);
  }

  /** The final verdict: an agreement that was not proved stands only if it may be assumed. */
  public Compatibility concluded(boolean assume) {
    if (verdict != Verdict.COMPATIBLE || proof != Proof.SAMPLED) {
      return this;
    }
    return assume
        ? withReason(reason + " The conditionals are assumed to be compatible.")
        : undecided(
            reason + " Pass --assume-compatible if you know that the conditionals are compatible.");
  }

  public static Compatibility withoutConflicts(Verdict verdict, Proof proof, String reason) {
    return new Compatibility(verdict, Optional.empty(), proof, List.of(), 0, reason);
  }

  public static Compatibility conflicting(Proof proof, List<Conflict> worst, long count) {
    String reason =
        "No joint exists: the conditionals disagree on "
            + (count == 1 ? "1 term." : count + " terms.");
    return new Compatibility(Verdict.INCOMPATIBLE, Optional.empty(), proof, worst, count, reason);
  }
}
