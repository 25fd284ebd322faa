package dev.jointly.internal.montecarlo;

import java.util.Arrays;

/**
 * Sums over weighted particles, in units of exp(logScale).
 *
 * @param moments for each variable, the weight at each level, or else the weighted mean and
 *     variance; empty unless margins were wanted
 */
record WeightedSums(
    int particles, double logScale, double sum, double squares, double[][] moments) {
  static WeightedSums of(double[] logWeights) {
    double logScale =
        Arrays.stream(logWeights).filter(Double::isFinite).max().orElse(-Double.MAX_VALUE);
    double[] weights = weights(logWeights, logScale);
    return new WeightedSums(
        weights.length,
        logScale,
        Arrays.stream(weights).sum(),
        Arrays.stream(weights).map(w -> w * w).sum(),
        new double[0][]);
  }

  static double[] weights(double[] logs, double logScale) {
    return Arrays.stream(logs)
        .map(log -> Double.isFinite(log) ? StrictMath.exp(log - logScale) : 0)
        .toArray();
  }

  /** Takes the particles' state so many times, a sweep apart, which leaves their weights valid. */
  static WeightedSums of(
      Particles particles, double[] logWeights, int[] levels, int drawsPerParticle) {
    WeightedSums sums = of(logWeights);
    double[] weights = weights(logWeights, sums.logScale);
    double[][] moments = new double[drawsPerParticle == 0 ? 0 : levels.length][];
    Arrays.setAll(moments, v -> new double[levels[v] == 0 ? 2 : levels[v]]);
    double seen = 0;
    for (int draw = 0; draw < drawsPerParticle; draw++) {
      particles.sweep(1, 1);
      for (int p = 0; p < weights.length; p++) {
        if (weights[p] > 0) {
          seen += weights[p];
          double[] point = particles.population.read(p);
          for (int v = 0; v < moments.length; v++) {
            if (levels[v] == 0) {
              pool(moments[v], point[v], 0, weights[p] / seen);
            } else {
              moments[v][(int) point[v]] += weights[p] / drawsPerParticle;
            }
          }
        }
      }
    }
    return new WeightedSums(weights.length, sums.logScale, sums.sum, sums.squares, moments);
  }

  /** Updates a mean and a variance to those of a mixture with a share of another distribution. */
  private static void pool(double[] moments, double mean, double variance, double share) {
    double gap = mean - moments[0];
    moments[0] += share * gap;
    moments[1] += share * (variance - moments[1] + (1 - share) * gap * gap);
  }

  WeightedSums plus(WeightedSums other, int[] levels) {
    if (other.logScale > logScale) {
      return other.plus(this, levels);
    }
    double scale = StrictMath.exp(other.logScale - logScale);
    double total = sum + scale * other.sum;
    double[][] both = Arrays.stream(moments).map(double[]::clone).toArray(double[][]::new);
    for (int v = 0; v < both.length; v++) {
      if (levels[v] == 0) {
        pool(both[v], other.moments[v][0], other.moments[v][1], scale * other.sum / total);
      }
      for (int level = 0; level < levels[v]; level++) {
        both[v][level] += scale * other.moments[v][level];
      }
    }
    return new WeightedSums(
        particles + other.particles,
        logScale,
        total,
        squares + scale * scale * other.squares,
        both);
  }

  double logMean() {
    return logScale + StrictMath.log(sum / particles);
  }

  double effectiveSize() {
    return sum == 0 ? 0 : sum * sum / squares;
  }

  /** The variance of one particle's weight, over its squared mean. */
  double relativeVariance() {
    return Math.max(0, particles / effectiveSize() - 1);
  }

  /** The greatest weight that a particle is known to be able to have, over the mean weight. */
  double maxWeightRatio(double maxLogWeight) {
    return StrictMath.exp(Math.max(0, maxLogWeight - logMean()));
  }

  /**
   * The standard error of the log of the mean weight, by the delta method. It allows for one more
   * particle with the log weight of the heaviest reverse path, which chance may have left out.
   */
  double error(double maxLogWeight) {
    return StrictMath.hypot(
        Math.sqrt(relativeVariance() / particles), maxWeightRatio(maxLogWeight) / particles);
  }

  /** How many particles give a standard error. */
  double particlesFor(double error, double maxLogWeight) {
    double variance = relativeVariance();
    return (variance + StrictMath.hypot(variance, 2 * error * maxWeightRatio(maxLogWeight)))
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
