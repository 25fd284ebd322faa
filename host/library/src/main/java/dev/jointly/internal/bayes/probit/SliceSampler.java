package dev.jointly.internal.bayes.probit;

import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Neal's slice sampler, which shrinks an interval towards the current value. It needs no tuning.
 */
final class SliceSampler {
  /** By then the interval has shrunk to the current value, but for rounding. */
  private static final int MAX_SHRINKS = 100;

  private SliceSampler() {}

  /** From 0, in an interval of this width that is placed at random around it. */
  static double around(double width, DoubleUnaryOperator logDensity, RandomGenerator random) {
    double low = -width * random.nextDouble();
    return next(0, low, low + width, logDensity, random);
  }

  /** In an interval that holds the current value, and says nothing else about it. */
  static double next(
      double current,
      double low,
      double high,
      DoubleUnaryOperator logDensity,
      RandomGenerator random) {
    double level = logDensity.applyAsDouble(current) - random.nextExponential();
    for (int tries = 0; tries < MAX_SHRINKS; tries++) {
      double next = low + (high - low) * random.nextDouble();
      if (logDensity.applyAsDouble(next) > level) {
        return next;
      }
      if (next < current) {
        low = next;
      } else {
        high = next;
      }
    }
    return current;
  }
}
