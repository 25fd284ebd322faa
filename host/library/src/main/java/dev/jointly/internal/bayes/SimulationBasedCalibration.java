package dev.jointly.internal.bayes;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.Deadline;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.cpu.Workers;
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

/**
 * Simulation-based calibration: draws parameters from the prior and data given them, fits the data,
 * and ranks each true value among its draws. Each replication has its own random stream.
 */
public final class SimulationBasedCalibration {
  /** With fewer, the tests would have almost no power. */
  public static final int MIN_REPLICATIONS = 20;

  /** The ranks of more would crowd the memory. */
  public static final int MAX_REPLICATIONS = 100_000;

  /** Less than a single fit's, so that one slowly mixing data set does not hold up the rest. */
  public static final int MAX_DRAWS_PER_ESS = 10;

  /** So many fits share the memory cap, so that their lengths do not depend on the threads. */
  private static final int MAX_CONCURRENT_FITS = 16;

  private static final double JIT_WARMUP_SECONDS = 10;

  private record Replication(
      Map<String, Double> ranks, boolean converged, Optional<String> failure) {}

  private final Problem problem;
  private final StoppingRule stoppingRule;
  private final HostKernels kernels;
  private final ExecutionContext context;

  /** Takes a problem whose prior is proper. */
  public SimulationBasedCalibration(
      Problem problem, StoppingRule stoppingRule, HostKernels kernels, ExecutionContext context) {
    this.problem = problem;
    this.stoppingRule = stoppingRule;
    this.kernels = kernels;
    this.context = context;
  }

  /** On two threads with no limits, from two chains of a fixed length. */
  public static Calibration run(Problem problem, int replications, int draws, long seed) {
    try (Workers workers = new Workers(2)) {
      ExecutionContext context =
          new ExecutionContext(
                  workers, Scheduler.AUTO, false, Long.MAX_VALUE, Double.POSITIVE_INFINITY)
              .started();
      StoppingRule stoppingRule = new StoppingRule(2, 1, OptionalInt.of(draws), MAX_DRAWS_PER_ESS);
      return new SimulationBasedCalibration(
              problem, stoppingRule, context.hostKernels(true), context)
          .run(replications, seed);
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
    Replication[] results = new Replication[replications];

    AtomicInteger finished = new AtomicInteger();
    context
        .withThreads(MAX_CONCURRENT_FITS)
        .forEach(
            replications,
            i -> {
              results[i] = replicate(random[i]);
              checkPredictedTime(finished.incrementAndGet(), replications);
            });
    List<Map<String, Double>> ranks =
        Arrays.stream(results)
            .filter(replication -> replication.failure.isEmpty())
            .map(Replication::ranks)
            .toList();
    List<String> notes = notes(results, ranks.size());
    return new RankTests(ranks).calibration(context.deadline().elapsedSeconds(), notes);
  }

  private void checkPredictedTime(int finished, int replications) {
    double share = (double) finished / replications;
    double seconds = context.deadline().elapsedSeconds() / share;
    if (context.deadline().elapsedSeconds() > JIT_WARMUP_SECONDS
        && finished >= MIN_REPLICATIONS
        && seconds > 2 * context.deadline().maxSeconds()) {
      throw new TooCostlyException(
          context
              .deadline()
              .exceeded(replications + " replications would take about " + Amounts.time(seconds))
              .append(", or ask for fewer"));
    }
    context.progress(share);
  }

  private Replication replicate(SplittableRandom random) {
    context.checkLimits("the work");
    Problem.Simulation simulation = problem.simulate(random);
    PosteriorSampler sampler;
    try {
      sampler =
          simulation
              .problem()
              .sampler(new Problem.Resources(kernels, () -> context.checkLimits("the work")));
    } catch (TooCostlyException e) {
      throw e;
    } catch (JointlyException e) {
      // Selecting on the data alone leaves the ranks uniform.
      return new Replication(Map.of(), true, Optional.of(String.valueOf(e.getMessage())));
    }
    long bytes = context.maxHeapBytes() / MAX_CONCURRENT_FITS;
    ExecutionContext alone =
        context
            .withThreads(1)
            .withLimits(bytes, Deadline.of(Double.POSITIVE_INFINITY).started())
            .withProgress(_ -> context.checkLimits("the work"));
    StoppingRule.Result result = stoppingRule.run(sampler, random, alone);
    Map<String, Double> ranks = new LinkedHashMap<>();
    List<String> names = result.samples().names();
    for (int quantity = 0; quantity < names.size(); quantity++) {
      Double truth = simulation.truth().get(names.get(quantity));
      Summary summary = result.summaries().get(quantity);
      if (truth != null && (summary.sd() > 0 || summary.mean() != truth)) {
        ranks.put(names.get(quantity), rank(result.samples(), quantity, truth, random));
      }
    }
    return new Replication(ranks, result.limit().isEmpty(), Optional.empty());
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

  private static List<String> notes(Replication[] results, int fitted) {
    List<String> notes = new ArrayList<>();
    if (fitted < results.length) {
      String reason =
          Arrays.stream(results)
              .flatMap(replication -> replication.failure.stream())
              .findFirst()
              .orElseThrow();
      String failed =
          "%s of the %s simulated data sets could not be fitted (the first: %s)"
              .formatted(results.length - fitted, results.length, reason);
      if (2 * fitted < results.length) {
        throw new NoAnswerException(failed + "; try a larger design or firmer priors");
      }
      notes.add(failed + ", and are left out.");
    }
    long unconverged = Arrays.stream(results).filter(replication -> !replication.converged).count();
    if (unconverged > 0) {
      notes.add(
          "The chains stopped short of the stopping rule in %s, whose ranks are counted."
              .formatted(Words.count(unconverged, "fit")));
    }
    return notes;
  }
}
