package dev.jointly.internal.engine.graph;

/** Chooses among weights from their running sums. */
public final class CumulativeWeights {
  /** A weight this far below the largest, in logs, is lost in rounding. */
  private static final double NEGLIGIBLE = -37;

  private CumulativeWeights() {}

  /**
   * Replaces log weights by the running sums of the weights, in units of the largest, and returns
   * their log-sum-exp.
   */
  public static double accumulate(double[] logs) {
    double max = LogSumExp.max(logs);
    double sum = 0;
    for (int i = 0; i < logs.length; i++) {
      sum += logs[i] == max ? 1 : logs[i] - max < NEGLIGIBLE ? 0 : StrictMath.exp(logs[i] - max);
      logs[i] = sum;
    }
    return max + StrictMath.log(sum);
  }

  /** The first index whose sum is above a share, below 1, of the total: never one of weight 0. */
  public static int locate(double[] sums, double share) {
    double target = share * sums[sums.length - 1];
    int first = 0;
    for (int count = sums.length; count > 1; count -= count >> 1) {
      first += sums[first + (count >> 1) - 1] > target ? 0 : count >> 1;
    }
    return first;
  }
}
