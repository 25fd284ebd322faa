package dev.jointly.internal.engine.graph;

/** Chooses among weights from their running sums. */
public final class CumulativeWeights {
  private CumulativeWeights() {}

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
