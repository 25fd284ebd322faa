package dev.jointly;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.AnnealedImportanceSampling;
import dev.jointly.internal.montecarlo.GibbsDraws;
import dev.jointly.internal.montecarlo.ImpossibleStatesException;
import dev.jointly.internal.montecarlo.Population;
import dev.jointly.internal.montecarlo.Team;
import java.util.OptionalDouble;

/** A joint whose questions are answered by Monte Carlo. */
record EstimatedDistribution(Distribution exact, Estimation estimation) implements Distribution {

  private record Estimated(Normalised normalised, double[][] margins) {}

  /** How to end the refusal of an exact answer: with --estimate, unless that is known to refuse. */
  static String advice(Distribution refused, Settings settings, ContractionEngine engine) {
    if (refused instanceof EstimatedDistribution || !canStart(refused, engine)) {
      return "";
    }
    return "; logz, marginals and sample can also --estimate"
        + (Estimation.runsOn(settings.backend()) ? "" : ", with --backend auto")
        + (settings.checkpoint().isEmpty() ? "" : ", without --checkpoint");
  }

  private static boolean canStart(Distribution exact, ContractionEngine engine) {
    return Team.hasRoom(exact.given().free().length, engine.maxBytes())
        && exact.suitsParticles(engine);
  }

  @Override
  public Variables variables() {
    return exact.variables();
  }

  @Override
  public Given given() {
    return exact.given();
  }

  @Override
  public Normalised normalise(ContractionEngine engine) {
    return estimate(false, engine).normalised;
  }

  @Override
  public Marginals marginals(ContractionEngine engine) {
    exact.requireMoments(engine);
    Estimated estimated = estimate(true, engine);
    return Marginals.of(
        variables(), given().free(), estimated.margins, estimated.normalised.logZ());
  }

  @Override
  public Grid grid(int[] kept, int points, ContractionEngine engine) {
    throw new NoAnswerException(
        "a grid cannot be estimated"
            + (canStart(exact, engine) ? "; tabulate the draws of sample --estimate instead" : ""));
  }

  @Override
  public double logKernel(double[] point, ContractionEngine engine) {
    return exact.logKernel(point, engine);
  }

  @Override
  public Draws sample(int count, long seed, ContractionEngine engine) {
    try (Team team = team(seed, engine)) {
      Population.Source source = source(Goal.DRAWS, engine);
      return Draws.ofValues(
          free(), GibbsDraws.of(team, source, count), count, Draws.Method.GIBBS, Double.NaN);
    }
  }

  @Override
  public Population.Source particles(boolean vectors, ContractionEngine engine) {
    return exact.particles(vectors, engine);
  }

  @Override
  public Normalised normalised(double logMass, ContractionEngine engine) {
    return exact.normalised(logMass, engine);
  }

  @Override
  public PlanReport plan(Goal goal, ContractionEngine engine) {
    return exact.plan(goal, engine);
  }

  private Population.Source source(Goal goal, ContractionEngine engine) {
    try {
      return particles(estimation.vectors(), engine);
    } catch (ImpossibleStatesException e) {
      throw new NoAnswerException(e.getMessage() + exactAdvice(goal, engine));
    }
  }

  /** Points to the exact answer only if its plan is within the limits. */
  private String exactAdvice(Goal goal, ContractionEngine engine) {
    try {
      return exact.plan(goal, engine).withinTimeLimit()
          ? "; leave the flag out for the exact answer"
          : "; the exact answer needs a greater --max-time, or some variables fixed with --given";
    } catch (NoAnswerException refusal) {
      return "; and " + refusal.getMessage();
    }
  }

  private Team team(long seed, ContractionEngine engine) {
    return new Team(
        given().free().length, seed, estimation.threads(), engine.maxSeconds(), engine.maxBytes());
  }

  private Estimated estimate(boolean margins, ContractionEngine engine) {
    long start = System.nanoTime();
    Population.Source source;
    AnnealedImportanceSampling.Estimate estimate;
    try (Team team = team(estimation.seed(), engine)) {
      source = source(margins ? Goal.MARGINALS : Goal.LOG_Z, engine);
      estimate = AnnealedImportanceSampling.of(team, source, estimation.error(), margins);
    }
    Normalised plain = normalised(estimate.logMass(), engine);
    LogZ logZ = plain.logZ();
    return new Estimated(
        new Normalised(
            new LogZ(
                logZ.value(),
                estimate.error() + logZ.error(),
                LogZ.Method.ESTIMATE,
                logZ.logDenominator(),
                logZ.reference(),
                logZ.assembledAt(),
                source.onVectors() ? "simd" : "scalar",
                Units.secondsSince(start),
                OptionalDouble.of(estimate.effectiveSize())),
            plain.logMass()),
        estimate.margins());
  }
}
