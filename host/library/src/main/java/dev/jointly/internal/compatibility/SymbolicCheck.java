package dev.jointly.internal.compatibility;

import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.integrability.Validity;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The verdict on conditionals with formulas in numbers: variables, covariates or parameters. */
public final class SymbolicCheck {
  private static final String PARTIAL =
      "The full conditionals can agree, but those with marginal_over can be checked only in a"
          + " finite model without parameters.";

  /** Values that are put into a family meet its constraints only this closely. */
  private static final double SOLVED_TO = 1e-12;

  private final Expanded model;
  private final Variables variables;
  private final Given setting;
  private final double tolerance;
  private final boolean integrates;

  private SymbolicCheck(Expanded model, Given setting, double tolerance, boolean integrates) {
    this.model = model;
    this.variables = model.variables();
    this.setting = setting;
    this.tolerance = tolerance;
    this.integrates = integrates;
  }

  /**
   * Both halves of Theorem 1: the odds ratios agree, and the integral is finite.
   *
   * @param setting the values that {@link ConditionalSet#at} has put into the model already
   * @param assume whether conditionals count as compatible if that is neither proved nor refuted
   */
  public static Compatibility run(Expanded model, Given setting, double tolerance, boolean assume) {
    return Verdicts.concluded(new SymbolicCheck(model, setting, tolerance, true).verdict(), assume);
  }

  /** As {@link #run}, but with the integral taken to be finite. */
  public static Compatibility oddsRatios(
      Expanded model, Given setting, double tolerance, boolean assume) {
    return Verdicts.concluded(
        new SymbolicCheck(model, setting, tolerance, false).verdict(), assume);
  }

  /** The modelled variables that can vary, and are neither in a block nor fixed. */
  public static int[] uncovered(ConditionalSet set, Given setting) {
    return FiniteCheck.uncovered(set.conditionals(), set.variables(), setting);
  }

  /** An agreement that is {@code SAMPLED} is still to be {@link Verdicts#concluded}. */
  Compatibility verdict() {
    Checker.requireTolerance(tolerance);
    ConditionalSet set = model.set();
    if (set.isTabulated() && set.conditionals().stream().allMatch(c -> c.deviations().isEmpty())) {
      return new FiniteCheck(set, variables, setting, tolerance).run();
    }

    Optional<String> invalid = Validity.require(set, model.algebra(), model.terms());
    return Verdicts.withProofGap(ratios(new ZeroSearch(model)), invalid);
  }

  private Compatibility ratios(ZeroSearch zeroSearch) {
    ConditionalSet set = model.set();
    Expanded full = model.withoutPartials();
    Optional<ZeroSearch.Found> zeros = zeroSearch.found();
    boolean partial = full.terms().size() < model.terms().size();
    boolean family = model.hasParameters();
    boolean tabulates = set.isFinite() && !family;
    if (tabulates && (partial || zeros.isPresent())) {
      return tabulated(zeroSearch);
    }
    if (zeros.isPresent() && !zeros.get().onlyTruncates()) {
      return withZeros(zeros.get());
    }
    Compatibility ratios =
        family
            ? new FamilyCheck(full, setting, tolerance).run(this::within, integrates)
            : Verdicts.withProofGap(
                new FormulaComparison(full, setting, tolerance).run(), zeroSearch.proofGap());
    int[] uncovered = uncovered(full.set(), setting);
    if (ratios.verdict() == Verdict.INCOMPATIBLE) {
      int[] involved = avoidable(ratios, uncovered);
      if (zeros.isPresent()) {
        return Verdicts.undecided(ratios, withZeros(zeros.get()).reason());
      }
      if (involved.length == 0) {
        return ratios;
      }
      if (tabulates) {
        return tabulated(zeroSearch);
      }
      Compatibility avoided = avoiding(ratios, involved);
      return partial && avoided.verdict() == Verdict.COMPATIBLE
          ? Verdicts.undecided(avoided, PARTIAL)
          : avoided;
    }
    if (ratios.verdict() != Verdict.COMPATIBLE) {
      return ratios;
    }
    if (partial) {
      return Verdicts.undecided(ratios, PARTIAL);
    }
    Compatibility agreed =
        uncovered.length == 0 ? ratios : Verdicts.leavingFree(ratios, variables.names(uncovered));
    return integrates ? integral(agreed) : agreed;
  }

  private Compatibility tabulated(ZeroSearch zeros) {
    return model.set().isTabulated()
        ? new FiniteCheck(model.set(), variables, setting, tolerance).run()
        : CheckByValue.ofCovariates(model, zeros, setting, tolerance);
  }

  /** The check of the odds ratios of the full conditionals, with more values put in. */
  private SymbolicCheck within(Given more) {
    Expanded fixed = Expanded.of(model.withoutPartials().set().at(more));
    return new SymbolicCheck(fixed, more, Math.max(tolerance, SOLVED_TO), false);
  }

  private Compatibility avoiding(Compatibility failure, int[] involved) {
    return CheckByValue.ofUncovered(
        model.set(),
        setting,
        involved,
        failure,
        more -> {
          SymbolicCheck stratum = within(more);
          return integrates ? stratum.integral(stratum.verdict()) : stratum.verdict();
        });
  }

  private static Compatibility withZeros(ZeroSearch.Found zeros) {
    return Verdicts.withoutConflicts(
        Verdict.UNDECIDED,
        Compatibility.Proof.SYMBOLIC,
        "Theorem 1 needs positive probabilities, but %s has a zero. Zeros can be checked only in a finite model without parameters."
            .formatted(zeros.conditional().origin()));
  }

  /**
   * The variables in no block that the conflicts depend on. A continuous one is left out if it
   * appears in elementary terms only, since those cancel on a set of probability 0 at most.
   */
  private int[] avoidable(Compatibility ratios, int[] uncovered) {
    if (uncovered.length == 0) {
      return uncovered;
    }
    Set<String> named = new HashSet<>();
    ratios.conflicts().forEach(conflict -> named.addAll(conflict.variables()));
    boolean allListed = ratios.conflicts().size() == ratios.conflictCount();
    BitSet irregular = new BitSet();
    for (Polynomial sum : model.terms()) {
      for (Term term : sum.terms()) {
        Arrays.stream(term.monomial().only(atom -> !ReferenceCoding.isElementary(atom)).variables())
            .forEach(irregular::set);
      }
    }
    return Arrays.stream(uncovered)
        .filter(v -> !allListed || named.contains(variables.get(v).name()))
        .filter(v ->
            irregular.get(v)
                || !(variables.get(v).domain() instanceof Range range && !range.whole()))
        .toArray();
  }

  /** Whether the joint is a product of named families, and so proper where each one is valid. */
  public static boolean areIndependentFamilies(Expanded model) {
    List<Conditional> all = model.set().conditionals();
    return IntStream.range(0, all.size())
        .allMatch(c ->
            all.get(c).family().isPresent()
                && all.get(c).pending().stream().noneMatch(Expression::hasCode)
                && Arrays.stream(
                        Tables.without(model.terms().get(c).variables(), all.get(c).block()))
                    .allMatch(v -> model.variables().get(v).covariate()));
  }

  /** The verdict once the odds ratios agree. */
  Compatibility integral(Compatibility agreed) {
    if (agreed.verdict() != Verdict.COMPATIBLE || model.set().isFinite() || model.hasParameters()) {
      return agreed;
    }
    int[] uncovered = uncovered(model.set(), setting);
    KernelIntegral kernelIntegral = KernelIntegral.of(model, model.set().covered());
    LogKernel kernel = kernelIntegral.kernel();
    Propriety integral =
        kernelIntegral.integral().verdict() != Propriety.Verdict.PROPER
                && areIndependentFamilies(model)
            ? new Propriety(
                Propriety.Verdict.PROPER,
                "each conditional is a distribution that depends on no other modelled variable")
            : kernelIntegral.integral();
    boolean proved = agreed.proof() != Compatibility.Proof.SAMPLED;
    return switch (integral.verdict()) {
      case PROPER ->
          Verdicts.withReason(
              agreed, agreed.reason() + " The integral is finite: " + integral.reason() + ".");
      case UNDECIDED ->
          Verdicts.undecided(
              agreed,
              "%s integral was not proved to be finite: %s. --assume-proper accepts it."
                  .formatted(
                      proved ? "The odds ratios agree, but the" : agreed.reason() + " The",
                      integral.reason()));
      case IMPROPER -> {
        Compatibility improper =
            Verdicts.withoutConflicts(
                Verdict.IMPROPER,
                agreed.proof(),
                (proved
                        ? "No joint exists: the odds ratios agree, but the integral diverges: "
                        : "No joint exists: even if the odds ratios agree, the integral diverges: ")
                    + integral.reason()
                    + ".");
        int[] involved =
            uncovered.length == 0
                ? uncovered
                : Tables.shared(uncovered, kernel.terms().variables());
        yield involved.length == 0 ? improper : avoiding(improper, involved);
      }
    };
  }
}
