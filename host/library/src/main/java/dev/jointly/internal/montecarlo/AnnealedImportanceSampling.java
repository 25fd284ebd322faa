package dev.jointly.internal.montecarlo;

import dev.jointly.error.Message;
import dev.jointly.error.Remedy;
import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Neal's annealed importance sampling. Pilot runs choose the base and the ladder, and fresh
 * particles then give the answer, which stands if reverse annealing from the modes bears it out.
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
   * @param heaviest the log weight of the heaviest reverse path
   */
  record Run(Mixture base, TemperatureSchedule ladder, WeightedSums all, double heaviest) {}

  /**
   * When to stop.
   *
   * @param seconds the most to spend on reaching the error, of one core's predicted time
   */
  private record Aim(double error, double seconds) {}

  private static final int MAX_READINGS = 32;

  /** With no error asked for, this one is sought for about so many seconds of one core. */
  private static final double USUAL_ERROR = 0.005;

  private static final double USUAL_SECONDS = 4;

  /** There are at least so many particles for each unit of the heaviest reverse path's weight. */
  private static final double VISITS = 3;

  /** Further searches take about this share of the forward particles' time. */
  private static final double SEARCH_SHARE = 0.06;

  private static final int MAX_SEARCHES = 16;

  /** Once a mode has been missed, they get about this many sweeps in any case. */
  private static final int RECHECK_SWEEPS = 2048;

  private final PopulationRunner runner;
  private final PilotTuning tuning;
  private final int[] levels;
  private final Aim aim;
  private final boolean margins;

  private AnnealedImportanceSampling(
      PopulationRunner runner, Population.Source source, Aim aim, boolean margins) {
    this.runner = runner;
    this.aim = aim;
    this.margins = margins;
    levels = source.levels();
    tuning = new PilotTuning(runner, source);
  }

  /**
   * Estimates the log of a density's integral.
   *
   * @param wanted the standard error to reach, if any is asked for
   * @throws dev.jointly.error.NoAnswerException if the weights collapse, or modes are missed, on
   *     every ladder that the time limit allows
   */
  public static Estimate of(
      PopulationRunner runner, Population.Source source, OptionalDouble wanted, boolean margins) {
    List<Population.Part> parts = source.parts();
    int count = source.levels().length;
    double seconds =
        wanted.isPresent()
            ? Double.POSITIVE_INFINITY
            : Math.min(USUAL_SECONDS, runner.maxSeconds() / 4);
    double logMass = 0;
    double variance = 0;
    double effectiveSize = Double.POSITIVE_INFINITY;
    double[][] all = new double[margins ? count : 0][];
    for (Population.Part part : parts) {
      double share = parts.size() == 1 ? 1 : (double) part.variables().length / count;
      Aim aim = new Aim(wanted.orElse(USUAL_ERROR) * Math.sqrt(share), seconds * share);
      Run run = new AnnealedImportanceSampling(runner, part.source(), aim, margins).run();
      logMass += run.all.logMean();
      variance += Math.pow(run.all.error(run.heaviest), 2);
      effectiveSize = Math.min(effectiveSize, run.all.effectiveSize());
      double[][] own = run.all.margins(part.source().levels());
      for (int i = 0; i < own.length; i++) {
        all[part.variables()[i]] = own[i];
      }
    }
    return new Estimate(logMass, Math.sqrt(variance), effectiveSize, all);
  }

  /** A run that has passed its checks, with no more particles than they need. */
  static Run checked(PopulationRunner runner, Population.Source source) {
    return new AnnealedImportanceSampling(runner, source, new Aim(0.02, 1), false).run();
  }

  private Run run() {
    while (true) {
      tuning.admit(2);
      WeightedSums all = climb(2);
      ReverseAnnealing check = tuning.check(1, all);
      if (!tuning.accepts(all, check)) {
        continue;
      }
      all = extended(all, check.heaviest());
      int searches = searches(all);
      if (searches > 0 && PilotTuning.isSound(all)) {
        check = check.plus(tuning.check(searches, all));
      }
      if (!tuning.accepts(all, check)) {
        continue;
      }
      all = extended(all, check.heaviest());
      if (PilotTuning.isSound(all)) {
        return new Run(tuning.base(), tuning.ladder(), all, check.heaviest());
      }
      tuning.accepts(all, check);
    }
  }

  private int searches(WeightedSums all) {
    TemperatureSchedule ladder = tuning.ladder();
    double sweeps = SEARCH_SHARE * all.particles() / Population.SIZE * ladder.steps();
    double each = ReverseAnnealing.sweeps(ladder);
    double least = tuning.isMultimodal() ? Math.clamp(RECHECK_SWEEPS / each, 1, 4) : 0;
    return (int) Math.clamp(sweeps / each, least, MAX_SEARCHES);
  }

  /** Adds particles until the error is reached, or the weights collapse. */
  private WeightedSums extended(WeightedSums first, double heaviest) {
    WeightedSums all = first;
    for (int more = further(all, heaviest);
        more > 0 && PilotTuning.isSound(all);
        more = further(all, heaviest)) {
      runner.admit(
          tuning.base(),
          more,
          tuning.ladder().steps() + readings(),
          "the estimate needs about "
              + Words.count((long) more * Population.SIZE + all.particles(), "particle"),
          Double.isFinite(aim.seconds)
              ? Message.EMPTY
              : Message.of(" or %s", Remedy.RAISE_STANDARD_ERROR));
      all = all.plus(climb(more), levels);
    }
    return all;
  }

  /** How many more populations the error needs. */
  private int further(WeightedSums all, double heaviest) {
    double sweeps = tuning.ladder().steps() + readings();
    double affordable = aim.seconds / (sweeps * tuning.base().source().sweepSeconds());
    double needed =
        Math.max(
            Math.ceil(VISITS * all.unseen(heaviest) / Population.SIZE),
            Math.min(
                Math.ceil(all.particlesFor(aim.error, heaviest) / Population.SIZE), affordable));
    int done = all.particles() / Population.SIZE;
    return (int) Math.min(needed - done, Integer.MAX_VALUE);
  }

  private int readings() {
    return margins ? Math.min(tuning.ladder().steps(), MAX_READINGS) : 0;
  }

  private WeightedSums climb(int populations) {
    TemperatureSchedule ladder = tuning.ladder();
    return runner
        .run(
            tuning.base(),
            populations,
            (_, particles) ->
                WeightedSums.of(
                    particles, ladder.climb(particles.drawn()).logWeights(), levels, readings()))
        .stream()
        .reduce((a, b) -> a.plus(b, levels))
        .orElseThrow();
  }
}
