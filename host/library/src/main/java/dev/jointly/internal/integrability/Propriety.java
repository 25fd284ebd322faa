package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Whether the integral of a density is finite, as proved or refuted from its terms.
 *
 * @param reason the ground of the proof or the direction of divergence, as a clause with no full
 *     stop
 */
public record Propriety(Verdict verdict, String reason) {
  /** What was proved. */
  public enum Verdict {
    /** The integral is finite, at all values of the covariates. */
    PROPER,
    /** It is infinite, at some value of the covariates. */
    IMPROPER,
    /** Neither was proved. */
    UNDECIDED
  }

  /**
   * Decides on the density exp(terms + tables).
   *
   * @param tables over finite variables; only their zeros matter
   * @param integrated the variables that are summed or integrated; any other is a covariate
   */
  public static Propriety of(
      Polynomial terms, List<Factor> tables, Algebra algebra, int[] integrated) {
    ProofScope scope = ProofScope.of(algebra, integrated);
    return new Prover(scope, tables, new ProofBudget(terms.terms().size()))
        .start(terms, scope.numeric(Arrays.stream(integrated).sorted().distinct().toArray()));
  }

  /**
   * Why the integral of exp(terms + tables) diverges at all values of the parameters at which each
   * conditional is a distribution, if that can be shown.
   */
  public static Optional<String> divergenceOfFamily(
      Polynomial terms, List<Factor> tables, Algebra algebra, int[] integrated) {
    ProofScope scope = ProofScope.of(algebra, integrated);
    return new Prover(scope, tables, new ProofBudget(terms.terms().size()))
        .divergenceOfFamily(terms, scope.numeric(integrated));
  }

  static Propriety proper(String reason) {
    return new Propriety(Verdict.PROPER, reason);
  }

  static Propriety improper(String reason) {
    return new Propriety(Verdict.IMPROPER, reason);
  }

  static Propriety undecided(String reason) {
    return new Propriety(Verdict.UNDECIDED, reason);
  }

  boolean isDecided() {
    return verdict != Verdict.UNDECIDED;
  }

  /** The same verdict, with some words before its reason. */
  Propriety after(String words) {
    return new Propriety(verdict, words + reason);
  }
}
