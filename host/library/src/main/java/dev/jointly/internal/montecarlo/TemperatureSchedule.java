package dev.jointly.internal.montecarlo;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The inverse temperatures 0 = β₀ < … < β_K = 1 of AIS. */
record TemperatureSchedule(double[] betas) {
  private static final double MAX_LENGTH = 30;

  /**
   * One population's run from β = 0 to 1.
   *
   * @param incrementSds the standard deviation of what each step adds to the log weights
   */
  record ForwardRun(double[] logWeights, double[] incrementSds) {
    /** The variance of the log weights, over what independent steps would give. */
    double autocorrelationTime() {
      return Math.pow(standardDeviation(logWeights), 2)
          / Arrays.stream(incrementSds).map(s -> s * s).sum();
    }
  }

  /** Closer together near 0, where the log ratios spread most. */
  static TemperatureSchedule first(int steps) {
    return new TemperatureSchedule(
        IntStream.rangeClosed(0, steps).mapToDouble(k -> (double) k * k / steps / steps).toArray());
  }

  int steps() {
    return betas.length - 1;
  }

  /** Anneals particles from the base to the density. */
  ForwardRun anneal(Particles particles) {
    double[] logWeights = new double[Population.SIZE];
    double[] incrementSds = new double[steps()];
    for (int k = 0; k < steps(); k++) {
      double[] logIncrements = step(particles, k, logWeights);
      incrementSds[k] = standardDeviation(logIncrements);
      // A sweep at β = 1 would change no weight.
      particles.sweep(betas[k + 1], k + 1 < steps() ? 1 : 0);
    }
    return new ForwardRun(logWeights, incrementSds);
  }

  /** Reverse AIS: gives the log weight that a forward run along each path would have. */
  double[] annealInReverse(Particles particles) {
    double[] logWeights = new double[Population.SIZE];
    for (int k = steps() - 1; k >= 0; k--) {
      step(particles, k, logWeights);
      particles.sweep(betas[k], k > 0 ? 1 : 0);
    }
    return logWeights;
  }

  private double[] step(Particles particles, int k, double[] logWeights) {
    double[] logIncrements = particles.logIncrements(betas[k], betas[k + 1]);
    for (int p = 0; p < Population.SIZE; p++) {
      logWeights[p] += logIncrements[p];
    }
    return logIncrements;
  }

  /** The standard deviation of the finite values; 0 if there are none. */
  static double standardDeviation(double[] values) {
    double mean = 0;
    int count = 0;
    for (double value : values) {
      mean += Double.isFinite(value) ? value : 0;
      count += Double.isFinite(value) ? 1 : 0;
    }
    mean /= Math.max(count, 1);
    double squares = 0;
    for (double value : values) {
      squares += Double.isFinite(value) ? (value - mean) * (value - mean) : 0;
    }
    return Math.sqrt(squares / Math.max(count, 1));
  }

  /**
   * A schedule whose steps each add about the same variance to the log weights, which makes their
   * sum least. A tenth of the steps stay as they were, in case the estimates were unlucky.
   *
   * <p>A standard deviation far above 1 shrinks within its step, as 1/β does. So a step counts for
   * log(1 + sd), and is divided geometrically.
   */
  TemperatureSchedule respaced(int steps, double[] incrementSds) {
    double[] lengths = new double[steps()];
    Arrays.setAll(lengths, k -> Math.min(StrictMath.log1p(incrementSds[k]), MAX_LENGTH));
    double floor = 0.1 * Arrays.stream(lengths).average().orElseThrow() + 1e-9;
    Arrays.setAll(lengths, k -> lengths[k] + floor);
    double each = Arrays.stream(lengths).sum() / steps;
    double[] next = new double[steps + 1];
    double passed = 0;
    for (int i = 1, k = 0; i < steps; i++) {
      while (passed + lengths[k] < i * each) {
        passed += lengths[k++];
      }
      double share = StrictMath.expm1(i * each - passed) / StrictMath.expm1(lengths[k]);
      next[i] = betas[k] + (betas[k + 1] - betas[k]) * share;
    }
    next[steps] = 1;
    return new TemperatureSchedule(next);
  }
}
