package dev.jointly.internal.montecarlo;

import dev.jointly.error.Message;
import dev.jointly.error.Remedy;
import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Annealed importance sampling (AIS). Pilot runs choose the base distribution and the temperature
 * schedule, and fresh particles then give the estimate, which is returned only if reverse AIS from
 * the modes agrees with it.
 */
public final class AnnealedImportanceSampling {
  /**
   * An estimate.
   *
   * @param error the standard error of {@code logMass}
   * @param effectiveSize the least among the independent parts
   * @param margins if wanted, each variable's probabilities, or its mean and standard deviation
   */
  public record Estimate(double logMass, double error, double effectiveSize, double[][] margins) {}

  /**
   * The particles of one part.
   *
   * @param maxLogWeight the greatest log weight of a reverse path
   */
  record Run(Mixture base, TemperatureSchedule schedule, WeightedSums all, double maxLogWeight) {}

  /**
   * When to stop.
   *
   * @param seconds the most to spend on reaching the error, of one core's predicted time
   */
  private record StoppingCriterion(double error, double seconds) {}

  private static final int MAX_DRAWS_PER_PARTICLE = 32;

  /** With no error asked for, this one is sought for about so many seconds of one core. */
  private static final double DEFAULT_ERROR = 0.005;

  private static final double DEFAULT_SECONDS = 4;

  /** There are at least so many particles for each unit of the heaviest reverse path's weight. */
  private static final double MIN_EXPECTED_VISITS = 3;

  /** Further searches take about this share of the forward particles' time. */
  private static final double SEARCH_SHARE = 0.06;

  private static final int MAX_SEARCHES = 16;

  /** Once a mode has been missed, they get about this many sweeps in any case. */
  private static final int RECHECK_SWEEPS = 2048;

  private final PopulationRunner runner;
  private final PilotTuning tuning;
  private final int[] levels;
  private final StoppingCriterion criterion;
  private final boolean margins;

  private AnnealedImportanceSampling(
      PopulationRunner runner, TargetDensity target, StoppingCriterion criterion, boolean margins) {
    this.runner = runner;
    this.criterion = criterion;
    this.margins = margins;
    levels = target.levels();
    tuning = new PilotTuning(runner, target);
  }

  /**
   * Estimates the log of a density's integral.
   *
   * @param wanted the standard error to reach, if any is asked for
   * @throws dev.jointly.error.NoAnswerException if the weights collapse, or modes are missed, on
   *     every schedule that the time limit allows
   */
  public static Estimate of(
      PopulationRunner runner, TargetDensity target, OptionalDouble wanted, boolean margins) {
    List<TargetDensity.Part> parts = target.parts();
    int count = target.levels().length;
    double seconds =
        wanted.isPresent()
            ? Double.POSITIVE_INFINITY
            : Math.min(DEFAULT_SECONDS, runner.maxSeconds() / 4);
    double logMass = 0;
    double variance = 0;
    double effectiveSize = Double.POSITIVE_INFINITY;
    double[][] all = new double[margins ? count : 0][];
    for (TargetDensity.Part part : parts) {
      double share = parts.size() == 1 ? 1 : (double) part.variables().length / count;
      StoppingCriterion criterion =
          new StoppingCriterion(wanted.orElse(DEFAULT_ERROR) * Math.sqrt(share), seconds * share);
      Run run = new AnnealedImportanceSampling(runner, part.target(), criterion, margins).run();
      logMass += run.all.logMean();
      variance += Math.pow(run.all.error(run.maxLogWeight), 2);
      effectiveSize = Math.min(effectiveSize, run.all.effectiveSize());
      double[][] own = run.all.margins(part.target().levels());
      for (int i = 0; i < own.length; i++) {
        all[part.variables()[i]] = own[i];
      }
    }
    return new Estimate(logMass, Math.sqrt(variance), effectiveSize, all);
  }

  /** A run that has passed its checks, with no more particles than they need. */
  static Run checked(PopulationRunner runner, TargetDensity target) {
    return new AnnealedImportanceSampling(runner, target, new StoppingCriterion(0.02, 1), false)
        .run();
  }

  private Run run() {
    while (true) {
      tuning.admit(2);
      WeightedSums all = anneal(2);
      ReverseAnnealing check = tuning.check(1, all);
      if (!tuning.accepts(all, check)) {
        continue;
      }
      all = extended(all, check.maxLogWeight());
      int searches = searches(all);
      if (searches > 0 && PilotTuning.hasAdequateEss(all)) {
        check = check.plus(tuning.check(searches, all));
      }
      if (!tuning.accepts(all, check)) {
        continue;
      }
      all = extended(all, check.maxLogWeight());
      if (PilotTuning.hasAdequateEss(all)) {
        return new Run(tuning.base(), tuning.schedule(), all, check.maxLogWeight());
      }
      tuning.accepts(all, check);
    }
  }

  private int searches(WeightedSums all) {
    TemperatureSchedule schedule = tuning.schedule();
    double sweeps = SEARCH_SHARE * all.particles() / Population.SIZE * schedule.steps();
    double each = ReverseAnnealing.sweeps(schedule);
    double least = tuning.isMultimodal() ? Math.clamp(RECHECK_SWEEPS / each, 1, 4) : 0;
    return (int) Math.clamp(sweeps / each, least, MAX_SEARCHES);
  }

  /** Adds particles until the error is reached, or the weights collapse. */
  private WeightedSums extended(WeightedSums first, double maxLogWeight) {
    WeightedSums all = first;
    for (int more = populationsNeeded(all, maxLogWeight);
        more > 0 && PilotTuning.hasAdequateEss(all);
        more = populationsNeeded(all, maxLogWeight)) {
      runner.admit(
          tuning.base(),
          more,
          tuning.schedule().steps() + drawsPerParticle(),
          "the estimate needs about "
              + Words.count((long) more * Population.SIZE + all.particles(), "particle"),
          Double.isFinite(criterion.seconds)
              ? Message.EMPTY
              : Message.of(" or %s", Remedy.RAISE_STANDARD_ERROR));
      all = all.plus(anneal(more), levels);
    }
    return all;
  }

  /** How many more populations the error needs. */
  private int populationsNeeded(WeightedSums all, double maxLogWeight) {
    double sweeps = tuning.schedule().steps() + drawsPerParticle();
    double affordable = criterion.seconds / (sweeps * tuning.base().target().sweepSeconds());
    double needed =
        Math.max(
            Math.ceil(MIN_EXPECTED_VISITS * all.maxWeightRatio(maxLogWeight) / Population.SIZE),
            Math.min(
                Math.ceil(all.particlesFor(criterion.error, maxLogWeight) / Population.SIZE),
                affordable));
    int done = all.particles() / Population.SIZE;
    return (int) Math.min(needed - done, Integer.MAX_VALUE);
  }

  private int drawsPerParticle() {
    return margins ? Math.min(tuning.schedule().steps(), MAX_DRAWS_PER_PARTICLE) : 0;
  }

  private WeightedSums anneal(int populations) {
    TemperatureSchedule schedule = tuning.schedule();
    return runner
        .run(
            tuning.base(),
            populations,
            (_, particles) ->
                WeightedSums.of(
                    particles,
                    schedule.anneal(particles.drawn()).logWeights(),
                    levels,
                    drawsPerParticle()))
        .stream()
        .reduce((a, b) -> a.plus(b, levels))
        .orElseThrow();
  }
}
