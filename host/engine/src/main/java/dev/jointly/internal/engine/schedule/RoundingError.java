package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.Factor;

/** Estimates the rounding error in log Z. */
final class RoundingError {
  private RoundingError() {}

  /**
   * Nothing cancels in a sum of weights, so relative errors only add up. Each factor brings the
   * rounding of its largest log and of an exp and a product, and each variable that of a sum.
   */
  static double error(Plan plan) {
    double units = 4.0 * plan.graph().levels().length;
    for (Factor factor : plan.graph().factors()) {
      double largest = 0;
      for (double log : factor.logValues()) {
        double size = Math.abs(log);
        largest = size > largest && log != Double.NEGATIVE_INFINITY ? size : largest;
      }
      units += 2 * largest + 4;
    }
    // The constant covers the logs of tables that sit at an end of the range.
    return 4 * units * 0x1p-55 + 0x1p-42;
  }
}
