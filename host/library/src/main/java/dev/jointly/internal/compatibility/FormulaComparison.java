package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Theorem 1's equations for full, positive conditionals with formulas. If each term has one
 * coefficient among the conditionals that share it, the sum of all terms is a joint log kernel.
 */
final class FormulaComparison {
  private final Expanded model;
  private final ConditionalSet set;
  private final Given setting;
  private final double tolerance;
  private final ReferenceCoding coding;
  private final CoefficientMismatches mismatches;
  private final CancellationCheck cancellation;

  FormulaComparison(Expanded model, Given setting, double tolerance) {
    this.model = model;
    this.set = model.set();
    this.setting = setting;
    this.tolerance = tolerance;
    double[] reference = model.reference();
    coding = new ReferenceCoding(set.variables(), reference);
    SamplePoints samples = new SamplePoints(set.variables(), reference);
    TermWriter writer = new TermWriter(model, coding, setting);
    mismatches =
        new CoefficientMismatches(
            coding, writer, new MixedDifferenceTest(set, coding, samples), tolerance);
    cancellation = new CancellationCheck(set, samples, writer, tolerance);
  }

  /** The verdict on the odds ratios, as if every variable were in some block. */
  Compatibility run() {
    if (set.conditionals().stream().anyMatch(c -> !c.pieces().isEmpty())
        && set.conditionals().stream().allMatch(c -> c.deviations().isEmpty())) {
      List<Polynomial> coded = model.terms().stream().map(coding::of).toList();
      List<SharedTerm> shared = SharedTerm.of(set, coded);
      List<SharedTerm> mismatched = mismatched(shared);
      if (areSeparable(coded, mismatched)) {
        List<SharedTerm> numeric =
            mismatched.stream().filter(t -> !FiniteTerms.isFinite(t.monomial())).toList();
        return checkCancellation(combined(mismatches.verdict(numeric), tables(coded)), shared);
      }
    }
    return model
        .wholeLogs()
        .map(logs -> SharedTerm.of(set, logs.stream().map(coding::of).toList()))
        .map(shared -> checkCancellation(mismatches.verdict(mismatched(shared)), shared))
        .orElseGet(FormulaComparison::tooLarge);
  }

  /**
   * Whether the terms that vary with numeric covariates are proved to agree at the possible states.
   *
   * @param changes whether a move of a block between possible states may change a term
   */
  boolean agreeOnCovariates(BiPredicate<int[], Monomial> changes) {
    List<SharedTerm> varying =
        SharedTerm.of(set, model.terms().stream().map(coding::of).toList()).stream()
            .filter(term -> term.monomial().mentions(v -> !set.variables().get(v).isFinite()))
            .toList();
    List<SharedTerm> binding = new ArrayList<>();
    for (SharedTerm term : mismatched(varying)) {
      List<StatedCoefficient> coefficients =
          term.coefficients().stream()
              .filter(c ->
                  changes.test(set.conditionals().get(c.conditional()).block(), term.monomial()))
              .toList();
      if (coefficients.size() > 1) {
        binding.add(new SharedTerm(term.monomial(), coefficients));
      }
    }
    Compatibility result = mismatches.verdict(mismatched(binding));
    return result.verdict() == Verdict.COMPATIBLE
        && result.proof() != Proof.SAMPLED
        && cancellation
                .verdict(
                    varying.stream().filter(term -> !term.isMismatched(tolerance)).toList(), result)
                .verdict()
            == Verdict.COMPATIBLE;
  }

  private Compatibility checkCancellation(Compatibility result, List<SharedTerm> shared) {
    return result.verdict() == Verdict.COMPATIBLE ? cancellation.verdict(shared, result) : result;
  }

  static Compatibility tooLarge() {
    return Verdicts.withoutConflicts(
        Verdict.UNDECIDED,
        Proof.SYMBOLIC,
        "A table of more than %s cells cannot be compared with these formulas."
            .formatted(FiniteTerms.MAX_CELLS));
  }

  private List<SharedTerm> mismatched(List<SharedTerm> shared) {
    return shared.stream().filter(t -> t.isMismatched(tolerance)).toList();
  }

  /** Whether the terms over finite variables fit into tables, and no other term can hide one. */
  private boolean areSeparable(List<Polynomial> coded, List<SharedTerm> mismatched) {
    int[] levels = set.variables().levels();
    return mismatched.stream()
            .map(SharedTerm::monomial)
            .allMatch(m -> vanishesAtReference(m) || !m.mentions(v -> levels[v] > 1))
        && coded.stream()
            .flatMap(sum -> sum.terms().stream())
            .map(Term::monomial)
            .filter(FiniteTerms::isFinite)
            .allMatch(m ->
                coding.isReferenceCoded(m)
                    && Tables.cells(m.variables(), levels) <= FiniteTerms.MAX_CELLS);
  }

  /** A covariate has no y⁰, so two forms of a function of it may differ by a constant. */
  private boolean vanishesAtReference(Monomial term) {
    return coding.isReferenceCoded(term)
        && !term.only(atom -> !ReferenceCoding.isElementary(atom))
            .mentions(v -> set.variables().get(v).covariate());
  }

  private Compatibility tables(List<Polynomial> coded) {
    List<Variable> declared = new ArrayList<>(set.variables().list());
    // The caller deals with variables that are in no block.
    for (int v : SymbolicCheck.uncovered(set, setting)) {
      declared.set(v, new Variable(declared.get(v).name(), declared.get(v).domain(), true));
    }
    Variables variables = Variables.of(declared);
    List<Conditional> conditionals = new ArrayList<>();
    for (int c = 0; c < coded.size(); c++) {
      conditionals.add(
          FiniteTerms.tabulated(set.conditionals().get(c), coded.get(c), variables, tolerance));
    }
    ConditionalSet tabulated = new ConditionalSet(variables, conditionals, set.reference());
    return new FiniteCheck(tabulated, variables, setting, tolerance).run();
  }

  private Compatibility combined(Compatibility formulas, Compatibility tables) {
    Proof proof =
        formulas.proof() == Proof.SYMBOLIC && set.isFinite() ? tables.proof() : formulas.proof();
    long count = formulas.conflictCount() + tables.conflictCount();
    if (count == 0) {
      boolean proved = formulas.proof() != Proof.SAMPLED;
      return Verdicts.withProof(
          (proved || tables.verdict() != Verdict.COMPATIBLE ? tables : formulas), proof);
    }
    List<Conflict> conflicts = new ArrayList<>(formulas.conflicts());
    conflicts.addAll(tables.conflicts());
    return Verdicts.conflicting(
        formulas.conflictCount() == 0 ? tables.proof() : proof,
        Verdicts.worstFirst(conflicts),
        count);
  }
}
