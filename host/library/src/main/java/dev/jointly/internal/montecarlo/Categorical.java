package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.CumulativeWeights;
import java.util.SplittableRandom;

/** Categorical distributions that are given by log weights. */
public final class Categorical {

  private Categorical() {}

  /** Draws a category. The array is overwritten. */
  public static int draw(double[] logs, SplittableRandom random) {
    CumulativeWeights.accumulate(logs);
    return CumulativeWeights.locate(logs, random.nextDouble());
  }

  /** The first category of the greatest weight. */
  public static int argMax(double[] logs) {
    int best = 0;
    for (int i = 1; i < logs.length; i++) {
      best = logs[i] > logs[best] ? i : best;
    }
    return best;
  }
}
