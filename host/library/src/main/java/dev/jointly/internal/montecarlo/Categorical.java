package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.CumulativeWeights;
import java.util.SplittableRandom;

/** Categorical distributions that are given by log weights. */
public final class Categorical {
  /** A weight this far below the largest, in logs, is lost in rounding. */
  private static final double NEGLIGIBLE = -37;

  private Categorical() {}

  /** Draws a category. The array is overwritten. */
  public static int draw(double[] logs, SplittableRandom random) {
    accumulate(logs);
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

  /** The log probabilities. */
  public static double[] normalised(double[] logs) {
    double[] result = logs.clone();
    double total = accumulate(result) + StrictMath.log(result[result.length - 1]);
    for (int i = 0; i < logs.length; i++) {
      result[i] = logs[i] - total;
    }
    return result;
  }

  /** Turns the logs into running sums, in units of the largest weight, whose log is returned. */
  static double accumulate(double[] logs) {
    double top = Double.NEGATIVE_INFINITY;
    for (double log : logs) {
      top = Math.max(top, log);
    }
    double sum = 0;
    for (int i = 0; i < logs.length; i++) {
      sum += logs[i] == top ? 1 : logs[i] - top < NEGLIGIBLE ? 0 : StrictMath.exp(logs[i] - top);
      logs[i] = sum;
    }
    return top;
  }
}
