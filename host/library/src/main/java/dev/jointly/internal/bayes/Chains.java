package dev.jointly.internal.bayes;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.SplittableRandom;

/**
 * Chains that advance in step, each on its own random numbers. The clock sets how far they go
 * between meetings, which changes no draw.
 */
final class Chains {
  private static final double STRIDE_SECONDS = 0.1;
  private static final int MAX_GROWTH = 8;

  /** Until then, the pace is that of code which has not been compiled. */
  private static final double SETTLING_SECONDS = 5;

  private final ExecutionContext context;
  private final Chain[] chains;
  private final ChainDraws traces;
  private final int warmUp;
  private final double began;
  private int warmed;
  private int stride = 1;
  private double bestPace = Double.POSITIVE_INFINITY;

  Chains(Target target, int count, SplittableRandom random, ExecutionContext context) {
    this.context = context;
    SplittableRandom[] own = random.splits(count).toArray(SplittableRandom[]::new);
    Chain[] started = new Chain[count];
    context.forEach(count, chain -> started[chain] = target.start(own[chain]));
    chains = started;
    traces = new ChainDraws(target.names(), count);
    warmUp = target.warmUp();
    began = context.deadline().elapsedSeconds();
  }

  ChainDraws traces() {
    return traces;
  }

  /** Warms up, unless that and so many draws are clearly past the time limit. */
  void warmUp(int least) {
    report(least);
    while (warmed < warmUp) {
      context.checkLimits("the work");
      warmed += stride(warmUp - warmed, false);
      admit(least);
      report(least);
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
      traces.grow(stride(length - traces.length(), true));
      if (first) {
        admit(length);
      }
      report(expected);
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

  private int stride(int most, boolean keep) {
    int count = Math.min(stride, most);
    double before = context.deadline().elapsedSeconds();
    context.forEach(chains.length, chain -> advance(chain, count, keep));
    double pace = (context.deadline().elapsedSeconds() - before) / count;
    bestPace = Math.min(bestPace, pace);
    double seconds = Math.min(STRIDE_SECONDS, context.deadline().maxSeconds() / 10);
    stride = (int) Math.clamp(seconds / pace, 1, (double) MAX_GROWTH * stride);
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

  private void admit(int least) {
    double seconds = bestPace * ((double) warmUp + least);
    if (context.deadline().elapsedSeconds() - began > SETTLING_SECONDS
        && seconds > 1.5 * context.deadline().maxSeconds()) {
      throw new NoAnswerException(
          context
              .deadline()
              .exceeded(
                  "warming up and making %s draws in each chain would take about %s"
                      .formatted(least, Amounts.time(seconds))));
    }
  }

  private void report(double expected) {
    context.progress((warmed + traces.length()) / (warmUp + expected));
  }
}
