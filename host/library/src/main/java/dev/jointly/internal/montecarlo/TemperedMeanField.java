package dev.jointly.internal.montecarlo;

import dev.jointly.kernels.HeatBath;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Independent sites that are close to a two-valued model, from which annealing has less far to go.
 * They are the mean-field fit to the model, tempered until it has only one such fit, so that no
 * choice among modes is made here.
 */
final class TemperedMeanField {
  /** The fit is unique if no eigenvalue of the couplings is beyond ±4. This leaves a margin. */
  private static final double MAX_SPECTRAL_RADIUS = 3;

  private static final int ROUNDS = 40;

  private TemperedMeanField() {}

  /** Takes sites whose priors are 0. */
  static ProductDistribution of(HeatBath.Sites sites, Runnable checkLimits) {
    double[] biases = sites.biases();
    int[][] neighbours = sites.neighbours();
    double[][] couplings = sites.couplings();
    double beta =
        Math.min(1, MAX_SPECTRAL_RADIUS / spectralRadius(neighbours, couplings, checkLimits));
    double[] odds = new double[biases.length];
    double[] means = new double[biases.length];
    Arrays.fill(means, 0.5);
    for (int round = 0; round < ROUNDS; round++) {
      checkLimits.run();
      for (int site = 0; site < odds.length; site++) {
        odds[site] = beta * (biases[site] + dot(neighbours[site], couplings[site], means));
        means[site] = 1 / (1 + StrictMath.exp(-odds[site]));
      }
    }
    return ProductDistribution.of(
        Arrays.stream(odds).mapToObj(own -> new double[] {0, own}).toArray(double[][]::new));
  }

  /** The largest size of an eigenvalue, by the power method. */
  private static double spectralRadius(
      int[][] neighbours, double[][] couplings, Runnable checkLimits) {
    double[] vector = new SplittableRandom(1).doubles(neighbours.length).toArray();
    double length = 1;
    for (int round = 0; round < ROUNDS && length > 0; round++) {
      checkLimits.run();
      double[] next = new double[vector.length];
      double squares = 0;
      for (int site = 0; site < next.length; site++) {
        next[site] = dot(neighbours[site], couplings[site], vector) / length;
        squares += next[site] * next[site];
      }
      vector = next;
      length = Math.sqrt(squares);
    }
    return length;
  }

  private static double dot(int[] others, double[] couplings, double[] values) {
    double sum = 0;
    for (int k = 0; k < others.length; k++) {
      sum += couplings[k] * values[others[k]];
    }
    return sum;
  }
}
