package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.MixedDifferenceTest.Difference;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.constraint.Substitutions;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Theorem 1's equations for full, positive conditionals with parameters. A family is compatible if
 * the equations have a solution at which none of its terms vanishes.
 */
final class FamilyCheck {
  /** One conditional's term as it was written, before reference coding. */
  private record Written(int conditional, Monomial monomial, Polynomial coefficient) {}

  private record Equation(SharedTerm term, StatedCoefficient left, StatedCoefficient right) {
    Polynomial difference() {
      return left.coefficient().plus(right.coefficient().times(-1));
    }
  }

  private final Expanded model;
  private final Variables variables;
  private final Given setting;
  private final double tolerance;
  private final ReferenceCoding coding;
  private final TermWriter writer;
  private final MixedDifferenceTest test;
  private final InnerCoefficients inner;

  FamilyCheck(Expanded model, Given setting, double tolerance) {
    this.model = model;
    this.variables = model.variables();
    this.setting = setting;
    this.tolerance = tolerance;
    inner = new InnerCoefficients(model);
    // The constraints are the same wherever numeric variables are centred, and simplest if none is.
    double[] levels = model.reference();
    Arrays.setAll(levels, v -> variables.get(v).isFinite() ? levels[v] : Double.NaN);
    coding = new ReferenceCoding(variables, levels);
    writer = new TermWriter(model, coding, setting);
    test =
        new MixedDifferenceTest(
            model.set(), coding, new SamplePoints(variables, model.reference()));
  }

  /**
   * The verdict, as if every variable were in some block.
   *
   * @param check the check of a member of the family
   * @param integrates whether that member must have a finite integral
   */
  Compatibility run(Function<Given, SymbolicCheck> check, boolean integrates) {
    return model
        .wholeLogs()
        .map(logs -> run(logs, check, integrates))
        .orElseGet(FormulaComparison::tooLarge);
  }

  private Compatibility run(
      List<Polynomial> logs, Function<Given, SymbolicCheck> check, boolean integrates) {
    List<SharedTerm> unequal =
        SharedTerm.of(model.set(), logs.stream().map(coding::of).toList()).stream()
            .filter(term -> !MixedDifferenceTest.differences(term, this::differ).isEmpty())
            .toList();
    List<Equation> equations =
        unequal.stream().filter(t -> !t.isNumeric()).flatMap(this::equations).toList();
    List<String> constraints = equations.stream().map(this::text).distinct().toList();
    Set<Monomial> dependent = possiblyDependent(unequal);
    Compatibility numbers =
        new CoefficientMismatches(coding, writer, test, tolerance)
            .verdict(
                unequal.stream()
                    .filter(t -> t.isNumeric() && !dependent.contains(t.monomial()))
                    .toList());
    List<Written> written = written(logs);
    Substitutions solved =
        new Substitutions(
            model.algebra(),
            equations.stream().map(Equation::difference).toList(),
            written.stream().map(Written::coefficient).toList(),
            tolerance);

    Map<Monomial, Conflict> found = lacking(unequal, dependent);
    if (dependent.isEmpty() && solved.isComplete()) {
      eliminated(solved, equations, written, found);
    }
    long count = found.size() + numbers.conflictCount();
    if (count > 0) {
      List<Conflict> conflicts = new ArrayList<>(found.values());
      conflicts.addAll(numbers.conflicts());
      String reason =
          "No member of this family that has all its terms has a joint: the conditionals disagree on %s."
              .formatted(Words.count(count, "term"));
      return new Compatibility(
          Verdict.INCOMPATIBLE,
          Optional.empty(),
          Proof.SYMBOLIC,
          Verdicts.worstFirst(conflicts),
          count,
          constraints,
          reason);
    }
    List<Polynomial> required =
        Stream.concat(written.stream().map(Written::coefficient), inner.all().stream()).toList();
    Compatibility best = new MemberSearch(model, setting, solved, required).best(check, integrates);
    Optional<String> divergence =
        best.verdict() != Verdict.COMPATIBLE
                && integrates
                && !model.set().isFinite()
                && dependent.isEmpty()
                && SymbolicCheck.uncovered(model.set(), setting).length == 0
            ? new FamilyIntegral(model, solved).diverges()
            : Optional.empty();
    if (divergence.isPresent()) {
      return new Compatibility(
          Verdict.IMPROPER,
          Optional.empty(),
          Proof.SYMBOLIC,
          List.of(),
          0,
          constraints,
          "No member of this family that has all its terms has a joint: where the odds ratios agree, the integral diverges: %s."
              .formatted(divergence.get()));
    }

    Proof proof = best.proof() == Proof.SAMPLED ? Proof.SAMPLED : Proof.SYMBOLIC;
    if (best.verdict() == Verdict.COMPATIBLE) {
      String reason =
          proof == Proof.SAMPLED
              ? "In one member of the family: "
              : !dependent.isEmpty() || numbers.proof() == Proof.SAMPLED
                  ? "The odds ratios agree in some members, and no term has to vanish. "
                  : constraints.isEmpty()
                      ? "The odds ratios agree at all values of the parameters. "
                      : "The odds ratios agree under %s, and no term has to vanish. "
                          .formatted(Words.count(constraints.size(), "constraint"));
      return new Compatibility(
          Verdict.COMPATIBLE,
          Optional.of(true),
          proof,
          List.of(),
          0,
          constraints,
          reason + best.reason());
    }
    String reason =
        dependent.isEmpty()
            ? best.reason()
            : "Whether the conditionals agree on %s cannot be told from the coefficients."
                .formatted(Words.list(dependent.stream().map(coding::text).toList()));
    return new Compatibility(
        Verdict.UNDECIDED,
        Optional.empty(),
        proof,
        List.of(),
        0,
        dependent.isEmpty() ? constraints : List.of(),
        reason + " Set the parameters with --given to check one member.");
  }

  private boolean differ(StatedCoefficient a, StatedCoefficient b) {
    if (a.isNumber() && b.isNumber()) {
      return a.differs(b, tolerance);
    }
    return a.coefficient().plus(b.coefficient().times(-1)).terms().stream()
        .anyMatch(t -> t.isSignificant() && Math.abs(t.coefficient()) > tolerance * t.size() / 2);
  }

  private Stream<Equation> equations(SharedTerm term) {
    StatedCoefficient first =
        term.coefficients().stream().filter(stated -> !stated.isNumber()).findFirst().orElseThrow();
    return term.coefficients().stream()
        .filter(other -> differ(first, other))
        .map(other -> new Equation(term, first, other));
  }

  private String text(Equation equation) {
    double lead = equation.left().value();
    boolean common =
        lead != 0
            && (equation.right().parts().isEmpty()
                || Math.abs(equation.right().value()) == Math.abs(lead));
    double scale = common ? 1 / lead : 1;
    return text(equation.left().coefficient().times(scale))
        + " = "
        + text(equation.right().coefficient().times(scale));
  }

  private String text(Polynomial sum) {
    return ExpressionWriter.write(sum.significant().expression(), variables);
  }

  /** The terms that might be made up for by others, so that their equations may not be needed. */
  private Set<Monomial> possiblyDependent(List<SharedTerm> unequal) {
    Set<Monomial> dependent = new LinkedHashSet<>();
    for (List<Difference> pair :
        MixedDifferenceTest.pairsToTest(
            unequal, t -> !coding.isElementary(t.monomial()), this::differ)) {
      boolean mixesParameters =
          pair.stream()
              .anyMatch(d ->
                  d.term()
                      .monomial()
                      .mentions(v -> variables.get(v).role() == Variable.Role.PARAMETER));
      if (mixesParameters
          || (!pair.stream().allMatch(d -> d.term().isNumeric()) && !test.areIndependent(pair))) {
        pair.forEach(d -> dependent.add(d.term().monomial()));
      }
    }
    return dependent;
  }

  private List<Written> written(List<Polynomial> logs) {
    Predicate<Atom> ofParameters = atom -> SharedTerm.isOfParameters(atom, variables);
    List<Written> written = new ArrayList<>();
    for (int c = 0; c < logs.size(); c++) {
      Map<Monomial, List<Term>> parts = new LinkedHashMap<>();
      for (Term term : logs.get(c).significant().terms()) {
        parts
            .computeIfAbsent(term.monomial().only(ofParameters.negate()), _ -> new ArrayList<>(1))
            .add(new Term(term.monomial().only(ofParameters), term.coefficient(), term.size()));
      }
      for (Map.Entry<Monomial, List<Term>> entry : parts.entrySet()) {
        StatedCoefficient stated = new StatedCoefficient(c, entry.getValue());
        if (!stated.isNumber()) {
          written.add(new Written(c, entry.getKey(), stated.coefficient()));
        }
      }
    }
    return written;
  }

  /** The terms that one conditional lacks, and another can lose only with a coefficient. */
  private Map<Monomial, Conflict> lacking(List<SharedTerm> unequal, Set<Monomial> dependent) {
    Map<Monomial, Conflict> found = new LinkedHashMap<>();
    for (SharedTerm term : unequal) {
      Optional<StatedCoefficient> lacking = term.lacking(model.set());
      if (lacking.isEmpty() || dependent.contains(term.monomial())) {
        continue;
      }
      for (StatedCoefficient present : term.coefficients()) {
        Optional<Polynomial> lost = lostWith(present);
        if (lost.isPresent()) {
          String description =
              "%s Compatibility would force %s = 0."
                  .formatted(writer.lacks(term, present, lacking.get()), text(lost.get()));
          found.put(term.monomial(), writer.vanishing(term.monomial(), description));
          break;
        }
      }
    }
    return found;
  }

  private Optional<Polynomial> lostWith(StatedCoefficient stated) {
    if (stated.isNumber()) {
      return Optional.empty();
    }
    return stated.parts().size() == 1 && stated.parts().getFirst().isSignificant()
        ? Optional.of(stated.coefficient())
        : inner.lostWith(stated);
  }

  private void eliminated(
      Substitutions solved,
      List<Equation> equations,
      List<Written> written,
      Map<Monomial, Conflict> found) {
    Set<Object> named = new HashSet<>();
    found.keySet().forEach(monomial -> named.add(signature(monomial)));
    for (int i : solved.vanishing()) {
      Written term = written.get(i);
      if (named.add(signature(term.monomial()))) {
        String description =
            "%s's conditional has %s, but the constraints together force its coefficient, %s, to be 0."
                .formatted(
                    writer.blockName(term.conditional()),
                    coding.text(term.monomial()),
                    text(term.coefficient()));
        found.put(term.monomial(), writer.vanishing(term.monomial(), description));
      }
    }
    for (int i : solved.contradicted()) {
      Monomial term = equations.get(i).term().monomial();
      if (named.add(signature(term))) {
        String description =
            "The conditionals agree on %s only if %s, which cannot hold with the other constraints unless a term vanishes."
                .formatted(coding.text(term), text(equations.get(i)));
        found.put(term, writer.vanishing(term, description));
      }
    }
  }

  /** What a term has in common with its reference-coded form. */
  private static Object signature(Monomial term) {
    return List.of(
        Arrays.toString(term.variables()), term.only(atom -> !(atom instanceof Atom.Table)));
  }
}
