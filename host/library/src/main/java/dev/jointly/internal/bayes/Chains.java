package dev.jointly.internal.bayes;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.SplittableRandom;

/**
 * Chains that advance in lockstep, each on its own random stream. The clock sets the number of
 * iterations between synchronisations, which changes no draw.
 */
final class Chains {
  private static final double BATCH_SECONDS = 0.1;
  private static final int MAX_BATCH_GROWTH = 8;

  /** Until then, timings are those of code that the JIT has not compiled. */
  private static final double JIT_WARMUP_SECONDS = 5;

  private final ExecutionContext context;
  private final Chain[] chains;
  private final ChainDraws traces;
  private final int warmUp;
  private final double startSeconds;
  private int warmUpDone;
  private int batchSize = 1;
  private double minSecondsPerIteration = Double.POSITIVE_INFINITY;

  Chains(PosteriorSampler sampler, int count, SplittableRandom random, ExecutionContext context) {
    this.context = context;
    SplittableRandom[] own = random.splits(count).toArray(SplittableRandom[]::new);
    Chain[] started = new Chain[count];
    context.forEach(count, chain -> started[chain] = sampler.start(own[chain]));
    chains = started;
    traces = new ChainDraws(sampler.names(), count);
    warmUp = sampler.warmUp();
    startSeconds = context.deadline().elapsedSeconds();
  }

  ChainDraws traces() {
    return traces;
  }

  /** Warms up, unless that and so many draws are clearly past the time limit. */
  void warmUp(int minDraws) {
    reportProgress(minDraws);
    while (warmUpDone < warmUp) {
      context.checkLimits("the work");
      warmUpDone += runBatch(warmUp - warmUpDone, false);
      checkPredictedTime(minDraws);
      reportProgress(minDraws);
    }
    for (Chain chain : chains) {
      chain.endWarmUp();
    }
  }

  /**
   * Goes on to this many draws in each chain, and says whether there was time.
   *
   * @param expected how many the whole run is thought to need
   */
  boolean extend(int length, double expected) {
    boolean first = traces.length() == 0;
    traces.reserve(length);
    while (traces.length() < length) {
      if (context.deadline().remainingSeconds() < 0) {
        return false;
      }
      traces.grow(runBatch(length - traces.length(), true));
      if (first) {
        checkPredictedTime(length);
      }
      reportProgress(expected);
    }
    return true;
  }

  /** The mean over the chains, which have kept equally many iterations. */
  double[] latentMeans() {
    double[] means = chains[0].latentMeans().clone();
    for (int chain = 1; chain < chains.length; chain++) {
      double[] own = chains[chain].latentMeans();
      for (int i = 0; i < means.length; i++) {
        means[i] += (own[i] - means[i]) / (chain + 1);
      }
    }
    return means;
  }

  private int runBatch(int maxIterations, boolean keep) {
    int count = Math.min(batchSize, maxIterations);
    double before = context.deadline().elapsedSeconds();
    context.forEach(chains.length, chain -> advance(chain, count, keep));
    double secondsPerIteration = (context.deadline().elapsedSeconds() - before) / count;
    minSecondsPerIteration = Math.min(minSecondsPerIteration, secondsPerIteration);
    double seconds = Math.min(BATCH_SECONDS, context.deadline().maxSeconds() / 10);
    batchSize =
        (int) Math.clamp(seconds / secondsPerIteration, 1, (double) MAX_BATCH_GROWTH * batchSize);
    return count;
  }

  private void advance(int chain, int count, boolean keep) {
    double[] draw = new double[traces.names().size()];
    for (int i = 0; i < count; i++) {
      chains[chain].advance(draw);
      if (keep) {
        traces.put(chain, i, draw);
      }
    }
  }

  private void checkPredictedTime(int minDraws) {
    double seconds = minSecondsPerIteration * ((double) warmUp + minDraws);
    if (context.deadline().elapsedSeconds() - startSeconds > JIT_WARMUP_SECONDS
        && seconds > 1.5 * context.deadline().maxSeconds()) {
      throw new NoAnswerException(
          context
              .deadline()
              .exceeded(
                  "warming up and making %s draws in each chain would take about %s"
                      .formatted(minDraws, Amounts.time(seconds))));
    }
  }

  private void reportProgress(double expected) {
    context.progress((warmUpDone + traces.length()) / (warmUp + expected));
  }
}
