package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.function.Function;

/**
 * Integrals of a density times functions: it shows that each exists, and then refines the nodes
 * until all have converged.
 *
 * @param assumeProper whether moments are taken to exist where nothing says otherwise
 */
record MomentIntegrals(
    Centring centring, double accuracy, boolean assumeProper, ContractionEngine engine) {
  /** A functional, with the density that it was applied to and the estimate that converged. */
  record Result<F extends Functional>(
      F functional, MarginalisedDensity marginalised, Refinement.Converged converged) {}

  /** A heavy tail matters to a moment far below where it matters to Z. */
  private static final double LOG_CUTOFF = 700;

  /** Fails unless every free variable is shown to have a mean and a standard deviation. */
  void requireVariances() {
    MarginalisedDensity marginalised = centring.marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    requireExistence(
        marginalised, quadrature, new Moments(quadrature.evaluator, marginalised.blocks()));
  }

  /** Converges on every free variable's margin. */
  Result<Moments> margins() {
    MarginalisedDensity marginalised = centring.marginalised();
    return converge(marginalised, evaluator -> new Moments(evaluator, marginalised.blocks()));
  }

  /** For each free variable, its probabilities, or its mean and sd in the model's units. */
  double[][] values(Result<Moments> margins) {
    Density density = centring.density();
    QuadratureEstimate estimate = margins.converged.estimate();
    int[] free = density.free();
    double[][] values = new double[free.length][];
    // No answer can be finer than the doubles near a mean are.
    double inherent = 0;
    for (int i = 0; i < free.length; i++) {
      values[i] = margins.functional.of(free[i], estimate);
      values[i][0] += density.origin()[free[i]];
      boolean continuous =
          margins.marginalised.integrand().axis(free[i]).filter(a -> !a.isCount()).isPresent();
      inherent += continuous ? 4 * Math.ulp(values[i][0]) / values[i][1] : 0;
    }
    double tangents = LogGammaRemainder.rounding(density.terms(), _ -> 0);
    QuadratureEstimate.requirePrecision(
        estimate.rounding() + tangents - inherent, accuracy, "the means and standard deviations");
    return values;
  }

  /**
   * Converges on the means of some statistics, and the covariances of the first few.
   *
   * @param statistics in the normal form of the centred density
   * @param scopes sets of finite variables whose joint marginals are wanted too
   */
  Result<StatisticFunctional> statistics(
      List<Polynomial> statistics, int covariances, List<int[]> scopes) {
    Density density = centring.density();
    List<Monomial> monomials =
        statistics.stream()
            .flatMap(sum -> sum.terms().stream())
            .map(Term::monomial)
            .filter(monomial -> monomial.size() > 0)
            .distinct()
            .toList();
    MarginalisedDensity marginalised =
        centring.marginalised().forStatistics(monomials, density, engine);
    Result<StatisticFunctional> result =
        converge(
            marginalised,
            evaluator ->
                new StatisticFunctional(
                    evaluator, marginalised.blocks(), statistics, covariances, scopes));
    QuadratureEstimate.requirePrecision(
        result.converged.estimate().rounding(), accuracy, "the expectations");
    return result;
  }

  private <F extends Functional> Result<F> converge(
      MarginalisedDensity marginalised, Function<NodeEvaluator, F> factory) {
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    F functional = factory.apply(quadrature.evaluator);
    MassBound bound = requireExistence(marginalised, quadrature, functional);
    return new Result<>(functional, marginalised, quadrature.converge(functional, accuracy, bound));
  }

  /** Where no proof is found, branch and bound on the weighted density may bound the tails. */
  private MassBound requireExistence(
      MarginalisedDensity marginalised, Quadrature quadrature, Functional functional) {
    TailWeights weights = functional.moments().orElseThrow();
    MassBound bound = quadrature.massBound(functional, accuracy);
    List<String> undecided = MomentExistence.undecided(marginalised, weights);
    if (undecided.isEmpty()) {
      return bound;
    }
    Integrand integrand = marginalised.integrand();
    boolean hasCode =
        integrand.statistics.stream()
            .anyMatch(statistic -> statistic.expression().hasCode(integrand::isUnboundedCode));
    if ((!bound.searchesAll() || hasCode) && !assumeProper) {
      throw new NoAnswerException(
          Message.of(
              "the tails of %s are not proved to be light enough, so %s may not exist; pass %s if"
                  + " you know that they do",
              Words.list(undecided), weights.subject(), Remedy.ASSUME_PROPER));
    }
    return bound;
  }
}
