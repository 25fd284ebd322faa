package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.LogSumExp;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A distribution under which finite variables are independent, and no level is impossible.
 *
 * @param logs by variable, the log probability of each level
 */
public record ProductDistribution(double[][] logs) implements BaseComponent {
  /** A level is kept within this of the likeliest, in logs, where a uniform number can reach it. */
  private static final double MAX_LOG_RANGE = 30;

  /** From each variable's log weights. */
  public static ProductDistribution of(double[][] weights) {
    return new ProductDistribution(
        Arrays.stream(weights).map(ProductDistribution::floored).toArray(double[][]::new));
  }

  /** Over variables with so many levels. */
  public static ProductDistribution uniform(int[] levels) {
    return of(Arrays.stream(levels).mapToObj(double[]::new).toArray(double[][]::new));
  }

  private static double[] floored(double[] weights) {
    double floor = Arrays.stream(weights).max().orElseThrow() - MAX_LOG_RANGE;
    return LogSumExp.logSoftmax(Arrays.stream(weights).map(w -> Math.max(w, floor)).toArray());
  }

  @Override
  public double[] draw(SplittableRandom random) {
    return Arrays.stream(logs).mapToDouble(own -> Categorical.draw(own.clone(), random)).toArray();
  }

  /** The log probability of the levels with which a state begins. */
  @Override
  public double logDensity(double[] state) {
    double sum = 0;
    for (int v = 0; v < logs.length; v++) {
      sum += logs[v][(int) state[v]];
    }
    return sum;
  }

  /** Turns a variable's conditional log weights into those at β, on the path from here. */
  public double[] temper(int variable, double[] conditional, double beta) {
    double[] tempered = new double[conditional.length];
    for (int level = 0; level < tempered.length; level++) {
      tempered[level] = (1 - beta) * logs[variable][level] + beta * conditional[level];
    }
    return tempered;
  }
}
