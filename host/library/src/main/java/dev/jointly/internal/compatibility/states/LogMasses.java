package dev.jointly.internal.compatibility.states;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Sums weights that are held as logs. */
public final class LogMasses {
  private LogMasses() {}

  /** The log of the total weight in each bin. An index whose bin is negative is left out. */
  public static double[] of(double[] logs, IntUnaryOperator binOf, int bins) {
    double[] largest = new double[bins];
    double[] sums = new double[bins];
    Arrays.fill(largest, Double.NEGATIVE_INFINITY);
    for (int i = 0; i < logs.length; i++) {
      int bin = logs[i] == Double.NEGATIVE_INFINITY ? -1 : binOf.applyAsInt(i);
      if (bin < 0) {
        continue;
      }
      if (logs[i] > largest[bin]) {
        sums[bin] = sums[bin] == 0 ? 1 : 1 + sums[bin] * Math.exp(largest[bin] - logs[i]);
        largest[bin] = logs[i];
      } else {
        sums[bin] += Math.exp(logs[i] - largest[bin]);
      }
    }
    Arrays.setAll(
        largest, bin -> sums[bin] == 1 ? largest[bin] : largest[bin] + Math.log(sums[bin]));
    return largest;
  }
}
