package dev.jointly;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Summer;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.Annealing;
import dev.jointly.internal.montecarlo.GibbsDraws;
import dev.jointly.internal.montecarlo.ImpossibleStatesException;
import dev.jointly.internal.montecarlo.Population;
import dev.jointly.internal.montecarlo.Team;
import java.util.OptionalDouble;

/** A joint whose questions are answered by Monte Carlo. */
record EstimatedDistribution(Distribution exact, Estimation estimation) implements Distribution {

  private record Estimated(Normalised normalised, double[][] margins) {}

  /** How to end the refusal of an exact answer: with --estimate, unless that is known to refuse. */
  static String advice(Distribution refused, Settings settings, Summer summer) {
    if (refused instanceof EstimatedDistribution || !canStart(refused, summer)) {
      return "";
    }
    return "; logz, marginals and sample can also --estimate"
        + (Estimation.runsOn(settings.backend()) ? "" : ", with --backend auto")
        + (settings.checkpoint().isEmpty() ? "" : ", without --checkpoint");
  }

  private static boolean canStart(Distribution exact, Summer summer) {
    return Team.hasRoom(exact.given().free().length, summer.maxBytes())
        && exact.suitsParticles(summer);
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
  public Normalised normalise(Summer summer) {
    return estimate(false, summer).normalised;
  }

  @Override
  public Marginals marginals(Summer summer) {
    exact.requireMoments(summer);
    Estimated estimated = estimate(true, summer);
    return Marginals.of(
        variables(), given().free(), estimated.margins, estimated.normalised.logZ());
  }

  @Override
  public Grid grid(int[] kept, int points, Summer summer) {
    throw new NoAnswerException(
        "a grid cannot be estimated"
            + (canStart(exact, summer) ? "; tabulate the draws of sample --estimate instead" : ""));
  }

  @Override
  public double logKernel(double[] point, Summer summer) {
    return exact.logKernel(point, summer);
  }

  @Override
  public Draws sample(int count, long seed, Summer summer) {
    try (Team team = team(seed, summer)) {
      Population.Source source = source(Goal.DRAWS, summer);
      return Draws.ofValues(
          free(), GibbsDraws.of(team, source, count), count, Draws.Method.GIBBS, Double.NaN);
    }
  }

  @Override
  public Population.Source particles(boolean vectors, Summer summer) {
    return exact.particles(vectors, summer);
  }

  @Override
  public Normalised normalised(double logMass, Summer summer) {
    return exact.normalised(logMass, summer);
  }

  @Override
  public PlanReport plan(Goal goal, Summer summer) {
    return exact.plan(goal, summer);
  }

  private Population.Source source(Goal goal, Summer summer) {
    try {
      return particles(estimation.vectors(), summer);
    } catch (ImpossibleStatesException e) {
      throw new NoAnswerException(e.getMessage() + exactAdvice(goal, summer));
    }
  }

  /** Points to the exact answer only if its plan is within the limits. */
  private String exactAdvice(Goal goal, Summer summer) {
    try {
      return exact.plan(goal, summer).withinTimeLimit()
          ? "; leave the flag out for the exact answer"
          : "; the exact answer needs a greater --max-time, or some variables fixed with --given";
    } catch (NoAnswerException refusal) {
      return "; and " + refusal.getMessage();
    }
  }

  private Team team(long seed, Summer summer) {
    return new Team(
        given().free().length, seed, estimation.threads(), summer.maxSeconds(), summer.maxBytes());
  }

  private Estimated estimate(boolean margins, Summer summer) {
    long start = System.nanoTime();
    Population.Source source;
    Annealing.Estimate estimate;
    try (Team team = team(estimation.seed(), summer)) {
      source = source(margins ? Goal.MARGINALS : Goal.LOG_Z, summer);
      estimate = Annealing.of(team, source, estimation.error(), margins);
    }
    Normalised plain = normalised(estimate.logMass(), summer);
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
