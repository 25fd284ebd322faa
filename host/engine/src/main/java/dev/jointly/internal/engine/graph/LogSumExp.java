package dev.jointly.internal.engine.graph;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Sums of numbers that are held as their logs. Each sum is shifted by its largest term, so nothing
 * overflows. −∞ is a true zero, NaN spreads, and the bits are the same on every machine.
 */
public final class LogSumExp {
  /** The exponential of anything below this is 0. */
  private static final double UNDERFLOW = -750;

  /** Below this, log(1 + exp(x)) equals exp(x) to the last bit. */
  private static final double NEGLIGIBLE = -40;

  private LogSumExp() {}

  /** log Σ exp(logs[i]), which is −∞ for no terms. */
  public static double of(double... logs) {
    double max = max(logs);
    return Double.isFinite(max) ? max + StrictMath.log(shiftedSum(logs, max)) : max;
  }

  /** log(exp(a) + exp(b)). */
  public static double add(double a, double b) {
    double max = Math.max(a, b);
    double gap = -Math.abs(a - b);
    return gap > NEGLIGIBLE
        ? max + StrictMath.log1p(StrictMath.exp(gap))
        : max + (gap > UNDERFLOW ? StrictMath.exp(gap) : 0);
  }

  /** log(1 + exp(x)), the softplus function. */
  public static double log1pExp(double x) {
    return add(0, x);
  }

  /** The log probabilities that are proportional to some log weights. */
  public static double[] logSoftmax(double[] logs) {
    double max = max(logs);
    double logSum = StrictMath.log(shiftedSum(logs, max));
    double[] normalised = new double[logs.length];
    // The two are subtracted in turn, since a large maximum would round the log of the sum away.
    Arrays.setAll(normalised, i -> logs[i] - max - logSum);
    return normalised;
  }

  /** The probabilities that are proportional to some log weights. */
  public static double[] softmax(double[] logs) {
    double max = max(logs);
    double sum = shiftedSum(logs, max);
    double[] probabilities = new double[logs.length];
    Arrays.setAll(probabilities, i -> StrictMath.exp(logs[i] - max) / sum);
    return probabilities;
  }

  /** The log-sum-exp of each group, in one pass. An index whose group is negative is left out. */
  public static double[] byGroup(double[] logs, IntUnaryOperator groupOf, int groups) {
    double[] maxima = new double[groups];
    double[] sums = new double[groups];
    Arrays.fill(maxima, Double.NEGATIVE_INFINITY);
    for (int i = 0; i < logs.length; i++) {
      int g = logs[i] == Double.NEGATIVE_INFINITY ? -1 : groupOf.applyAsInt(i);
      if (g < 0) {
        continue;
      }
      if (logs[i] > maxima[g]) {
        sums[g] = sums[g] == 0 ? 1 : 1 + sums[g] * StrictMath.exp(maxima[g] - logs[i]);
        maxima[g] = logs[i];
      } else {
        sums[g] += StrictMath.exp(logs[i] - maxima[g]);
      }
    }
    Arrays.setAll(maxima, g -> sums[g] == 1 ? maxima[g] : maxima[g] + StrictMath.log(sums[g]));
    return maxima;
  }

  static double max(double[] logs) {
    double max = Double.NEGATIVE_INFINITY;
    for (double log : logs) {
      max = Math.max(max, log);
    }
    return max;
  }

  private static double shiftedSum(double[] logs, double max) {
    CompensatedSum sum = CompensatedSum.ZERO;
    for (double log : logs) {
      sum = sum.plus(StrictMath.exp(log - max));
    }
    return sum.value();
  }
}
