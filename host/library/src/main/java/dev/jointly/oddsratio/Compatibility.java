package dev.jointly.oddsratio;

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
}
