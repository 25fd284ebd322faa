package dev.jointly.internal.compatibility;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.states.Joints;
import dev.jointly.internal.compatibility.states.StateSpace;
import dev.jointly.internal.compatibility.states.Violation;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The verdict on conditionals that are fully tabulated. Theorems that read each table on its own
 * come first, and only then are the states listed.
 *
 * @param declared the model's variables as the user knows them
 * @param setting the values that have been put into {@code set} already
 */
record FiniteCheck(ConditionalSet set, Variables declared, Given setting, double tolerance) {
  Compatibility run() {
    return decide().result();
  }

  CheckResult decide() {
    List<Conditional> all = set.conditionals();
    List<Conditional> full = all.stream().filter(c -> c.marginalOver().length == 0).toList();
    boolean formulas = all.stream().allMatch(c -> c.form() == Conditional.Form.FORMULA);
    Proof proof = formulas ? Proof.SYMBOLIC : Proof.EXHAUSTIVE;
    boolean partial = full.size() < all.size();
    Optional<CheckResult> chain = partial ? ChainRule.decide(this, proof) : Optional.empty();
    if (chain.isPresent()) {
      return chain.get();
    }
    int[] levels = set.variables().levels();
    int[] preferred = set.reference().over(new int[levels.length], set.variables());
    Optional<SafeLevels> safe = SafeLevels.of(full, levels, preferred);
    if (safe.isEmpty()) {
      return byEnumeration();
    }
    int[] uncovered = uncovered(full, declared, setting);
    Optional<SafeLevels.SupportMismatch> mismatch = safe.get().supportMismatch();
    if (mismatch.isPresent()) {
      return uncovered.length == 0 && !canEnumerate()
          ? supportConflict(mismatch.get())
          : byEnumeration();
    }
    int[] base = safe.get().base();
    WorstConflicts worstConflicts =
        TermComparison.compare(full, levels, base, tolerance, safe.get()::allows);
    if (worstConflicts.total() > 0) {
      ConflictWriter writer = new ConflictWriter(declared, set.variables(), base, settingByName());
      List<Conflict> conflicts = writer.write(worstConflicts, full, tolerance);
      CheckResult conflicting =
          CheckResult.of(Verdicts.conflicting(proof, conflicts, worstConflicts.total()));
      if (uncovered.length == 0 || holdsInEveryStratum(worstConflicts, uncovered)) {
        return conflicting;
      }
      CheckResult global = byEnumeration();
      return global.is(Verdict.INCOMPATIBLE) && !partial ? conflicting : global;
    }
    if (worstConflicts.couldHideGap()) {
      return CheckResult.of(CancellationCheck.undecided(proof));
    }
    if (!partial && uncovered.length == 0) {
      return CheckResult.one(
          Verdicts.oneJoint(proof), () -> new OrderedKernel(levels, base).factors(all, 0));
    }
    return !partial && Arrays.stream(uncovered).anyMatch(safe.get()::canMove)
        ? CheckResult.many(
            proof, "The odds ratios agree, but many joints exist: " + unfixed(uncovered) + ".")
        : byEnumeration();
  }

  /** Whether Theorem 1 applies as it stands: full, positive conditionals of every variable. */
  boolean isFullAndPositive() {
    return set.conditionals().stream().noneMatch(c -> c.hasZero() || c.marginalOver().length > 0)
        && uncovered(set.conditionals(), declared, setting).length == 0;
  }

  /** The modelled variables that can vary, and are neither in a block nor fixed. */
  static int[] uncovered(List<Conditional> conditionals, Variables variables, Given setting) {
    boolean[] covered = new boolean[variables.size()];
    for (Conditional conditional : conditionals) {
      for (int v : conditional.block()) {
        covered[v] = true;
      }
    }
    return Arrays.stream(setting.free())
        .filter(v -> !covered[v] && !variables.get(v).covariate())
        .filter(v -> variables.levels()[v] > 1 || !variables.get(v).isFinite())
        .toArray();
  }

  /** A phrase that names the variables in no block, if there are any. */
  Optional<String> unfixed(List<Conditional> conditionals) {
    return Optional.of(uncovered(conditionals, declared, setting))
        .filter(uncovered -> uncovered.length > 0)
        .map(this::unfixed);
  }

  private String unfixed(int[] variables) {
    return "no conditional fixes the distribution of " + Words.list(declared.names(variables));
  }

  /** A term that no uncovered variable changes is in conflict wherever a joint puts its mass. */
  private boolean holdsInEveryStratum(WorstConflicts worstConflicts, int[] uncovered) {
    List<WorstConflicts.Entry> worst = worstConflicts.worstFirst();
    return worst.size() == worstConflicts.total()
        && set.conditionals().stream().noneMatch(Conditional::hasZero)
        && worst.stream().allMatch(entry -> Tables.shared(entry.scope(), uncovered).length == 0);
  }

  private StateSpace space() {
    return StateSpace.of(set.variables(), set.conditionals());
  }

  private boolean canEnumerate() {
    double states = Tables.cells(space().scope(), set.variables().levels());
    return states <= Joints.MAX_STATES && states * set.conditionals().size() <= Joints.MAX_VISITS;
  }

  private CheckResult byEnumeration() {
    StateSpace space = space();
    int[] covariates =
        Arrays.stream(space.scope()).filter(v -> declared.get(v).covariate()).toArray();
    int[] uncovered = uncovered(set.conditionals(), declared, setting);
    int[] outer = Tables.shared(uncovered, space.scope());
    for (Conditional conditional : set.conditionals()) {
      outer = Tables.without(outer, conditional.marginalOver());
    }
    try {
      if (covariates.length > 0) {
        return new Strata(this, covariates).atEveryValue();
      }
      if (outer.length > 0 && !canEnumerate()) {
        return new Strata(this, outer).atSomeValue();
      }
      return enumerate(space, Tables.without(uncovered, space.scope()));
    } catch (NoAnswerException pastLimit) {
      return hasNoState()
          ? CheckResult.noState()
          : CheckResult.undecided(
              "The odds ratios alone do not decide this model, and "
                  + pastLimit.getMessage()
                  + ".");
    }
  }

  /**
   * Lists the states.
   *
   * @param idle variables that nothing mentions, and that may have any distribution
   */
  private CheckResult enumerate(StateSpace space, int[] idle) {
    return switch (Joints.of(space, set.conditionals(), tolerance)) {
      case Joints.None(List<Violation> worst, long count) ->
          count == 0
              ? CheckResult.noState()
              : CheckResult.failing(
                  worst.stream().map(this::conflict).toList(),
                  count,
                  "No joint exists: the conditionals conflict on every set of states that a joint"
                      + " could have.");
      case Joints.One one when idle.length > 0 -> many(unfixed(idle), one.excluded());
      case Joints.One one ->
          CheckResult.one(
              Verdicts.compatible(
                  true,
                  Proof.EXHAUSTIVE,
                  ("Exactly one joint has these conditionals. " + one.excluded()).strip()),
              () -> List.of(one.kernel()));
      case Joints.Many many -> many(many.free(), many.excluded());
    };
  }

  private static CheckResult many(String free, String excluded) {
    return CheckResult.many(
        Proof.EXHAUSTIVE, ("Many joints exist: " + free + ". " + excluded).strip());
  }

  private boolean hasNoState() {
    try {
      return ReferencePoint.firstPossible(set, Given.none(declared)).isEmpty();
    } catch (NoAnswerException searchGaveUp) {
      return false;
    }
  }

  private CheckResult supportConflict(SafeLevels.SupportMismatch mismatch) {
    String words =
        "At %s, with the other variables at a level that is always possible, %s has probability 0 but %s does not."
            .formatted(
                declared.describe(mismatch.scope(), Variables.point(mismatch.state())),
                "the conditional of " + Words.list(declared.names(mismatch.against().block())),
                "that of " + Words.list(declared.names(mismatch.by().block())));
    Violation fault =
        new Violation(
            mismatch.scope(),
            mismatch.scope(),
            mismatch.state(),
            Double.POSITIVE_INFINITY,
            false,
            words);
    return CheckResult.failing(
        List.of(conflict(fault)),
        1,
        "No joint exists: the conditionals disagree on which states are possible.");
  }

  private Conflict conflict(Violation fault) {
    Map<String, String> at = declared.values(fault.at(), Variables.point(fault.state()));
    at.putAll(settingByName());
    return new Conflict(
        List.copyOf(declared.names(fault.variables())),
        Optional.empty(),
        Collections.unmodifiableMap(at),
        fault.gap(),
        Conflict.Kind.NUMERICAL,
        fault.withinRounding(),
        (setting.fixed().length == 0 ? "" : "Given " + Variables.describe(settingByName()) + ": ")
            + fault.description()
            + (fault.withinRounding() ? ConflictWriter.ROUNDING_NOTE : ""));
  }

  private Map<String, String> settingByName() {
    return declared.values(setting.fixed(), setting.point());
  }
}
