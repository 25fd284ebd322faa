package dev.jointly.internal.bayes;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Calibration;
import dev.jointly.mcmc.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Repeats simulate-and-fit, each time on its own random numbers. */
public final class Calibrator {
  /** With fewer, the tests could find almost nothing. */
  public static final int MIN_REPLICATIONS = 20;

  /** The ranks of more would crowd the memory. */
  public static final int MAX_REPLICATIONS = 100_000;

  /** Less than a single fit's, so that one awkward data set does not hold up the rest. */
  public static final int PATIENCE = 10;

  /** So many fits share the memory cap, so that their lengths do not depend on the threads. */
  private static final int MEMORY_SHARES = 16;

  private static final double SETTLING_SECONDS = 10;

  private record Trial(Map<String, Double> ranks, boolean converged, Optional<String> failure) {}

  private final Problem problem;
  private final StoppingRule sampling;
  private final boolean vectors;
  private final Crew crew;

  /** Takes a problem whose prior is proper. */
  public Calibrator(Problem problem, StoppingRule sampling, boolean vectors, Crew crew) {
    this.problem = problem;
    this.sampling = sampling;
    this.vectors = vectors;
    this.crew = crew;
  }

  /** On two threads with no limits, from two chains of a fixed length. */
  public static Calibration run(Problem problem, int replications, int draws, long seed) {
    try (Crew crew = new Crew(2, Double.POSITIVE_INFINITY, Long.MAX_VALUE, _ -> {})) {
      StoppingRule sampling = new StoppingRule(2, 1, OptionalInt.of(draws), PATIENCE);
      return new Calibrator(problem, sampling, true, crew).run(replications, seed);
    }
  }

  /** Fits so many simulated data sets, and tests the ranks of the truth. */
  public Calibration run(int replications, long seed) {
    if (replications < MIN_REPLICATIONS || replications > MAX_REPLICATIONS) {
      throw new BadInputException(
          "the number of replications must be from %s to %s, not %s"
              .formatted(MIN_REPLICATIONS, MAX_REPLICATIONS, replications));
    }
    SplittableRandom[] random =
        new SplittableRandom(seed).splits(replications).toArray(SplittableRandom[]::new);
    Trial[] trials = new Trial[replications];
    AtomicInteger next = new AtomicInteger();
    AtomicInteger finished = new AtomicInteger();
    crew.each(
        Math.min(crew.threads(), MEMORY_SHARES),
        _ -> {
          for (int i = next.getAndIncrement(); i < replications; i = next.getAndIncrement()) {
            trials[i] = trial(random[i]);
            admit(finished.incrementAndGet(), replications);
          }
        });
    List<Map<String, Double>> ranks =
        Arrays.stream(trials).filter(trial -> trial.failure.isEmpty()).map(Trial::ranks).toList();
    List<String> notes = notes(trials, ranks.size());
    return new RankTests(ranks).calibration(crew.seconds(), notes);
  }

  private void admit(int finished, int replications) {
    double share = (double) finished / replications;
    double seconds = crew.seconds() / share;
    if (crew.seconds() > SETTLING_SECONDS
        && finished >= MIN_REPLICATIONS
        && seconds > 2 * crew.maxSeconds()) {
      throw new NoAnswerException(
          "%s replications would take about %s, and the limit is %s; raise --max-time, or ask for fewer"
              .formatted(replications, Amounts.time(seconds), Amounts.time(crew.maxSeconds())));
    }
    crew.reached(share);
  }

  private Trial trial(SplittableRandom random) {
    crew.timedPulse();
    Problem.Simulation simulation = problem.simulate(random);
    Target target;
    try {
      target = simulation.problem().target(new Problem.Means(vectors, crew::timedPulse));
    } catch (Crew.Late e) {
      throw e;
    } catch (JointlyException e) {
      // Leaving out a data set for what it holds does not change the ranks of the others.
      return new Trial(Map.of(), true, Optional.of(String.valueOf(e.getMessage())));
    }
    long bytes = crew.maxBytes() / MEMORY_SHARES;
    try (Crew alone = new Crew(1, Double.POSITIVE_INFINITY, bytes, _ -> crew.timedPulse())) {
      StoppingRule.Result result = sampling.run(target, random, alone);
      Map<String, Double> ranks = new LinkedHashMap<>();
      List<String> names = result.traces().names();
      for (int quantity = 0; quantity < names.size(); quantity++) {
        Double truth = simulation.truth().get(names.get(quantity));
        Summary summary = result.summaries().get(quantity);
        if (truth != null && (summary.sd() > 0 || summary.mean() != truth)) {
          ranks.put(names.get(quantity), rank(result.traces(), quantity, truth, random));
        }
      }
      return new Trial(ranks, result.limit().isEmpty(), Optional.empty());
    }
  }

  /** Ties and the gap between two draws are split at random, so that the rank is continuous. */
  private static double rank(
      ChainDraws traces, int quantity, double truth, SplittableRandom random) {
    int below = 0;
    int equal = 0;
    for (int chain = 0; chain < traces.chains(); chain++) {
      for (int i = 0; i < traces.length(); i++) {
        below += traces.get(chain, quantity, i) < truth ? 1 : 0;
        equal += traces.get(chain, quantity, i) == truth ? 1 : 0;
      }
    }
    return (below + random.nextDouble(equal + 1)) / (traces.chains() * traces.length() + 1);
  }

  private static List<String> notes(Trial[] trials, int fitted) {
    List<String> notes = new ArrayList<>();
    if (fitted < trials.length) {
      String reason =
          Arrays.stream(trials).flatMap(trial -> trial.failure.stream()).findFirst().orElseThrow();
      String failed =
          "%s of the %s simulated data sets could not be fitted (the first: %s)"
              .formatted(trials.length - fitted, trials.length, reason);
      if (2 * fitted < trials.length) {
        throw new NoAnswerException(failed + "; try a larger design or firmer priors");
      }
      notes.add(failed + ", and are left out.");
    }
    long unconverged = Arrays.stream(trials).filter(trial -> !trial.converged).count();
    if (unconverged > 0) {
      notes.add(
          "The chains stopped short of the stopping rule in %s, whose ranks are counted."
              .formatted(Words.count(unconverged, "fit")));
    }
    return notes;
  }
}
