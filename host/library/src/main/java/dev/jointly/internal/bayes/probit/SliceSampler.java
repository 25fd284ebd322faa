package dev.jointly.internal.bayes.probit;

import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/** Neal's slice sampler, which shrinks an interval towards the last value. It needs no tuning. */
final class SliceSampler {
  /** By then the interval has shrunk to the last value, but for rounding. */
  private static final int MAX_TRIES = 100;

  private SliceSampler() {}

  /** From 0, in an interval of this width that is placed at random around it. */
  static double around(double width, DoubleUnaryOperator logDensity, RandomGenerator random) {
    double low = -width * random.nextDouble();
    return next(0, low, low + width, logDensity, random);
  }

  /** In an interval that holds the last value, and says nothing else about it. */
  static double next(
      double last,
      double low,
      double high,
      DoubleUnaryOperator logDensity,
      RandomGenerator random) {
    double level = logDensity.applyAsDouble(last) - random.nextExponential();
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      double next = low + (high - low) * random.nextDouble();
      if (logDensity.applyAsDouble(next) > level) {
        return next;
      }
      if (next < last) {
        low = next;
      } else {
        high = next;
      }
    }
    return last;
  }
}
