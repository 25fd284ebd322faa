package dev.jointly;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.AnnealedImportanceSampling;
import dev.jointly.internal.montecarlo.GibbsDraws;
import dev.jointly.internal.montecarlo.ImpossibleStatesException;
import dev.jointly.internal.montecarlo.PopulationRunner;
import dev.jointly.internal.montecarlo.TargetDensity;
import java.util.OptionalDouble;
import java.util.function.IntFunction;

/** A joint whose questions are answered by Monte Carlo. */
record EstimatedDistribution(Distribution exact, Estimation estimation) implements Distribution {

  private record Estimated(Normalised normalised, double[][] margins) {}

  /** How to end the refusal of an exact answer: with --estimate, unless that is known to refuse. */
  static Message advice(Distribution refused, Settings settings, ContractionEngine engine) {
    if (refused instanceof EstimatedDistribution || !canStart(refused, engine)) {
      return Message.EMPTY;
    }
    return Message.of(
        "; logz, marginals and sample can also %s%s%s",
        Message.naming(Remedy.ESTIMATE, "be asked of Joint.estimated"),
        Estimation.runsOn(settings.backend())
            ? ""
            : Message.of(", with %s", Remedy.AUTOMATIC_BACKEND),
        settings.checkpoint().isEmpty() ? "" : Message.of(", without %s", Remedy.DROP_CHECKPOINT));
  }

  private static boolean canStart(Distribution exact, ContractionEngine engine) {
    return PopulationRunner.fitsInMemory(exact.given().free().length, engine.context())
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
        Message.of(
            "a grid cannot be estimated%s",
            canStart(exact, engine)
                ? Message.of(
                    "; tabulate the draws of sample %s instead",
                    Message.naming(Remedy.ESTIMATE, "on Joint.estimated"))
                : ""));
  }

  @Override
  public double logKernel(double[] point, ContractionEngine engine) {
    return exact.logKernel(point, engine);
  }

  @Override
  public double[] logMarginalKernels(
      double[][] points, double logMass, IntFunction<String> place, ContractionEngine engine) {
    return exact.logMarginalKernels(points, logMass, place, engine);
  }

  @Override
  public double[][][] conditionalMargins(
      double[][] points, IntFunction<String> place, ContractionEngine engine) {
    return exact.conditionalMargins(points, place, engine);
  }

  @Override
  public PairwiseMarginals pairwiseMarginals(ContractionEngine engine) {
    throw new NoAnswerException("the margins of pairs and the entropy cannot be estimated");
  }

  @Override
  public Draws sample(int count, long seed, ContractionEngine engine) {
    ContractionEngine timed = start(engine);
    PopulationRunner runner = runner(seed, timed);
    TargetDensity target = target(Goal.DRAWS, timed);
    return Draws.ofValues(
        free(), GibbsDraws.of(runner, target, count), count, Draws.Method.GIBBS, Double.NaN);
  }

  @Override
  public TargetDensity particles(ContractionEngine engine) {
    return exact.particles(engine);
  }

  @Override
  public Normalised normalised(double logMass, ContractionEngine engine) {
    return exact.normalised(logMass, engine);
  }

  @Override
  public PlanReport plan(Goal goal, ContractionEngine engine) {
    return exact.plan(goal, engine);
  }

  private TargetDensity target(Goal goal, ContractionEngine engine) {
    try {
      return particles(engine);
    } catch (ImpossibleStatesException e) {
      throw new NoAnswerException(e.message().append("%s", exactAdvice(goal, engine)));
    }
  }

  /** Points to the exact answer only if its plan is within the limits. */
  private Message exactAdvice(Goal goal, ContractionEngine engine) {
    try {
      return exact.plan(goal, engine).withinTimeLimit()
          ? Message.plain("; leave the flag out for the exact answer")
          : Message.of(
              "; the exact answer needs a greater %s, or some variables fixed with %s",
              Remedy.RAISE_TIME_LIMIT, Remedy.FIX_VARIABLES);
    } catch (NoAnswerException refusal) {
      return Message.of("; and %s", refusal.message());
    }
  }

  /** The set-up and the particles share one clock, on the estimation's threads and kernels. */
  private ContractionEngine start(ContractionEngine engine) {
    ExecutionContext context = engine.context().started().withThreads(estimation.threads());
    return engine.with(estimation.vectors() ? context : context.withScalarKernels());
  }

  private PopulationRunner runner(long seed, ContractionEngine timed) {
    return new PopulationRunner(given().free().length, seed, timed.context());
  }

  private Estimated estimate(boolean margins, ContractionEngine engine) {
    long start = System.nanoTime();
    ContractionEngine timed = start(engine);
    PopulationRunner runner = runner(estimation.seed(), timed);
    TargetDensity target = target(margins ? Goal.MARGINALS : Goal.LOG_Z, timed);
    AnnealedImportanceSampling.Estimate estimate =
        AnnealedImportanceSampling.of(runner, target, estimation.error(), margins);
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
                target.onVectors() ? "simd" : "scalar",
                Units.secondsSince(start),
                OptionalDouble.of(estimate.effectiveSize())),
            plain.logMass()),
        estimate.margins());
  }
}
