package dev.jointly.internal.montecarlo;

import java.util.Arrays;

/**
 * Sums over weighted particles, in units of exp(unit).
 *
 * @param moments for each variable, the weight at each level, or else the weighted mean and
 *     variance; empty unless margins were wanted
 */
record WeightedSums(int particles, double unit, double sum, double squares, double[][] moments) {
  static WeightedSums of(double[] logWeights) {
    double unit =
        Arrays.stream(logWeights).filter(Double::isFinite).max().orElse(-Double.MAX_VALUE);
    double[] weights = weights(logWeights, unit);
    return new WeightedSums(
        weights.length,
        unit,
        Arrays.stream(weights).sum(),
        Arrays.stream(weights).map(w -> w * w).sum(),
        new double[0][]);
  }

  static double[] weights(double[] logs, double unit) {
    return Arrays.stream(logs)
        .map(log -> Double.isFinite(log) ? StrictMath.exp(log - unit) : 0)
        .toArray();
  }

  /** Takes the particles' state so many times, a sweep apart, which leaves their weights valid. */
  static WeightedSums of(Particles particles, double[] logWeights, int[] levels, int readings) {
    WeightedSums sums = of(logWeights);
    double[] weights = weights(logWeights, sums.unit);
    double[][] moments = new double[readings == 0 ? 0 : levels.length][];
    Arrays.setAll(moments, v -> new double[levels[v] == 0 ? 2 : levels[v]]);
    double seen = 0;
    for (int reading = 0; reading < readings; reading++) {
      particles.sweep(1, 1);
      for (int p = 0; p < weights.length; p++) {
        if (weights[p] > 0) {
          seen += weights[p];
          double[] point = particles.population.read(p);
          for (int v = 0; v < moments.length; v++) {
            if (levels[v] == 0) {
              blend(moments[v], point[v], 0, weights[p] / seen);
            } else {
              moments[v][(int) point[v]] += weights[p] / readings;
            }
          }
        }
      }
    }
    return new WeightedSums(weights.length, sums.unit, sums.sum, sums.squares, moments);
  }

  /** Mixes a share of another distribution into a mean and a variance. */
  private static void blend(double[] moments, double mean, double variance, double share) {
    double gap = mean - moments[0];
    moments[0] += share * gap;
    moments[1] += share * (variance - moments[1] + (1 - share) * gap * gap);
  }

  WeightedSums plus(WeightedSums other, int[] levels) {
    if (other.unit > unit) {
      return other.plus(this, levels);
    }
    double scale = StrictMath.exp(other.unit - unit);
    double total = sum + scale * other.sum;
    double[][] both = Arrays.stream(moments).map(double[]::clone).toArray(double[][]::new);
    for (int v = 0; v < both.length; v++) {
      if (levels[v] == 0) {
        blend(both[v], other.moments[v][0], other.moments[v][1], scale * other.sum / total);
      }
      for (int level = 0; level < levels[v]; level++) {
        both[v][level] += scale * other.moments[v][level];
      }
    }
    return new WeightedSums(
        particles + other.particles, unit, total, squares + scale * scale * other.squares, both);
  }

  double logMean() {
    return unit + StrictMath.log(sum / particles);
  }

  double effectiveSize() {
    return sum == 0 ? 0 : sum * sum / squares;
  }

  /** The variance of one particle's weight, over its squared mean. */
  double relativeVariance() {
    return Math.max(0, particles / effectiveSize() - 1);
  }

  /** The greatest weight that a particle is known to be able to have, over the mean weight. */
  double unseen(double heaviest) {
    return StrictMath.exp(Math.max(0, heaviest - logMean()));
  }

  /**
   * The standard error of the log of the mean weight, by the delta method. It allows for one more
   * particle with the log weight of the heaviest reverse path, which chance may have left out.
   */
  double error(double heaviest) {
    return StrictMath.hypot(
        Math.sqrt(relativeVariance() / particles), unseen(heaviest) / particles);
  }

  /** How many particles give a standard error. */
  double particlesFor(double error, double heaviest) {
    double variance = relativeVariance();
    return (variance + StrictMath.hypot(variance, 2 * error * unseen(heaviest)))
        / (2 * error * error);
  }

  /** Each variable's probabilities, or its mean and standard deviation. */
  double[][] margins(int[] levels) {
    double[][] margins = new double[moments.length][];
    Arrays.setAll(
        margins,
        v ->
            levels[v] == 0
                ? new double[] {moments[v][0], Math.sqrt(moments[v][1])}
                : Arrays.stream(moments[v]).map(weight -> weight / sum).toArray());
    return margins;
  }
}
