package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.Propriety.Verdict;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Steps of a proof that split an integral into cases. */
record CaseSplits(Prover prover, ProofScope scope, ProofBudget budget) {
  /** (Σ w_k)^c with c > 0 is within constant factors of Σ w_k^c, so each w_k is tried in turn. */
  Optional<Propriety> mixture(Component component) {
    for (Term term : component.terms().terms()) {
      if (term.coefficient() > 0
          && term.monomial().size() == 1
          && term.monomial().exponent(0) == 1
          && term.monomial().atom(0) instanceof Atom.Applied log
          && log.function() == MathFunction.LOG
          && log.argument().terms().size() > 1
          && log.argument().terms().stream()
              .allMatch(w -> Signs.inside(scope).isPositive(w.expression()))) {
        Polynomial others = component.terms().only(other -> !other.equals(term));
        return Optional.of(
            Prover.all(
                    log.argument().terms(),
                    w ->
                        prover
                            .deeper()
                            .decide(
                                others.plus(
                                    scope
                                        .algebra()
                                        .apply(MathFunction.LOG, Polynomial.of(w))
                                        .times(term.coefficient())),
                                component.numeric()))
                .after("taking each part of a mixture alone, "));
      }
    }
    return Optional.empty();
  }

  /**
   * Branches on the finite variable with the greatest weight in the terms of the unproved
   * variables.
   */
  Optional<Propriety> byLevels(Component component, ConvergenceProof convergence) {
    Set<Integer> suspects = convergence.unprovedVariables();
    Map<Integer, Double> weights = new TreeMap<>();
    for (Term term : component.terms().terms()) {
      Monomial numeric = term.monomial().only(atom -> scope.numeric(atom.variables()).length > 0);
      double degree =
          IntStream.range(0, numeric.size()).mapToDouble(i -> Math.abs(numeric.exponent(i))).sum();
      double weight =
          Math.abs(term.coefficient())
              * Math.pow(1e6, Math.min(degree, 8) + (numeric.mentions(suspects::contains) ? 8 : 0));
      Arrays.stream(term.monomial().variables())
          .filter(scope::isFinite)
          .forEach(v -> weights.merge(v, weight, Double::sum));
    }
    return weights.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(entry -> byLevels(component, entry.getKey()));
  }

  private Propriety byLevels(Component component, int variable) {
    List<String> names = scope.variables().get(variable).levelNames();
    Propriety answer =
        Prover.all(
            IntStream.range(0, names.size()).boxed().toList(),
            level -> {
              Map<Integer, Integer> more = new HashMap<>(prover.fixed());
              more.put(variable, level);
              if (prover.states().excludes(more)) {
                return Propriety.proper("");
              }
              if (!budget.spend(component.terms().terms().size())) {
                return Propriety.undecided(Prover.LIMIT);
              }
              Polynomial there =
                  scope.algebra().fix(component.terms(), v -> v == variable ? level : Double.NaN);
              return new Prover(scope, prover.states(), budget, more, prover.depth() + 1)
                  .decide(there, component.numeric())
                  .after("with " + scope.names(variable) + "=" + names.get(level) + ", ");
            });
    return answer.verdict() == Verdict.PROPER
        ? Propriety.proper(
            "the density falls off fast enough at each possible level of " + scope.names(variable))
        : answer;
  }

  /** One value of the numeric covariates at which the integral diverges is enough. */
  Optional<Propriety> atCovariates(Component component) {
    int[] covariates =
        Arrays.stream(component.terms().variables())
            .filter(v -> !scope.isNumeric(v) && !scope.isFinite(v))
            .toArray();
    SplittableRandom random = new SplittableRandom(0);
    for (int trial = 0;
        trial < 12 && covariates.length > 0 && budget.spend(10L * component.terms().terms().size());
        trial++) {
      double[] point = new double[covariates[covariates.length - 1] + 1];
      new WitnessMinimiser(scope).randomise(covariates, point, 3 + 2 * trial, random);
      Polynomial there =
          scope
              .algebra()
              .fix(
                  component.terms(),
                  v -> Arrays.binarySearch(covariates, v) < 0 ? Double.NaN : point[v]);
      // A coefficient that overflows, underflows or rounds to 0 here would change the tails.
      if (there.terms().stream()
          .allMatch(term ->
              Math.abs(term.coefficient()) > Math.max(1e-100, 1e-9 * term.size())
                  && term.size() < 1e100)) {
        Propriety answer = prover.deeper().decide(there, component.numeric());
        // A covariate far out can round to a borderline case, as tanh(20) does to 1.
        if (answer.verdict() == Verdict.IMPROPER
            && prover.divergesUnderPerturbation(there, component.numeric())) {

          return Optional.of(answer.after("with " + scope.describe(covariates, point) + ", "));
        }
      }
    }
    return Optional.empty();
  }
}
