package dev.jointly.internal.bayes.probit;

import java.util.random.RandomGenerator;

/**
 * Albert and Chib's data augmentation: draws one binary outcome's latent values, given everything
 * else.
 */
record AlbertChibMove(int outcome) implements Move {
  /** From this mean up, at least 42% of plain normal draws are positive. */
  private static final double MIN_MEAN_FOR_NAIVE_REJECTION = -0.2;

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    ConditionalProbit probit = ConditionalProbit.of(state, outcome);
    double[] coefficients = probit.coefficients();
    double sd = Math.sqrt(probit.variance(coefficients));
    RowBlocks columns = probit.likelihood().columns();
    double[][] signs = probit.likelihood().signs();
    for (int b = 0; b < signs.length; b++) {
      double[] values = state.residuals.get(outcome)[b];
      columns.dense().times(columns.cells()[b], values.length, coefficients, values);
      for (int r = 0; r < values.length; r++) {
        values[r] = sd * signs[b][r] * truncatedNormal(signs[b][r] * values[r], random);
      }
    }
    state.refit(outcome);
  }

  /**
   * A draw from normal(mean, 1), given that it is positive. In the tail it is Robert's exponential
   * rejection, which gives the distance from 0 directly, and so loses no digits however far out.
   */
  static double truncatedNormal(double mean, RandomGenerator random) {
    if (mean >= MIN_MEAN_FOR_NAIVE_REJECTION) {
      while (true) {
        double x = mean + random.nextGaussian();
        if (x > 0) {
          return x;
        }
      }
    }
    double rate = (Math.sqrt(mean * mean + 4) - mean) / 2;
    if (!Double.isFinite(rate)) {
      throw new IllegalStateException("a latent value has the mean " + mean);
    }
    while (true) {
      // The best rate has rate + mean = 1/rate.
      double exponential = random.nextExponential();
      double distance = (exponential - 1) / rate;
      if (2 * random.nextExponential() > distance * distance) {
        return exponential / rate;
      }
    }
  }
}
