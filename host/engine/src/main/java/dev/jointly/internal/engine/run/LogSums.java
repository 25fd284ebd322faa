package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;

/**
 * Sums of logs, one for each entry of a small table. Evidence can leave thousands of factors on one
 * variable, and a plain sum of their logs would be wrong by the square of their number in ulps.
 */
final class LogSums {
  private final double[] high;
  private final double[] low;

  /** Starts this many sums at zero. */
  LogSums(int count) {
    high = new double[count];
    low = new double[count];
  }

  void add(int entry, double log) {
    CompensatedSum sum = new CompensatedSum(high[entry], low[entry]).plus(log);
    high[entry] = sum.high();
    low[entry] = sum.low();
  }

  double get(int entry) {
    return high[entry] + low[entry];
  }
}
