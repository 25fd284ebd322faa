package dev.jointly.internal.engine.schedule;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.text.Words;
import java.util.Arrays;

/** Estimates the rounding error in log Z. */
public final class RoundingError {
  /** Past this size, doubles are over 1e-6 apart. */
  private static final double MAX_LOG_Z = 1e10;

  private RoundingError() {}

  /**
   * A probability is the exp of a difference of logs of about the size of log Z. An answer that
   * states no error is refused if those have too few decimals.
   */
  public static void requireProbabilities(double logZ) {
    if (Math.abs(logZ) > MAX_LOG_Z && logZ != Double.NEGATIVE_INFINITY) {
      throw new NoAnswerException(
          "a total log weight of %s leaves the probabilities too few digits; the limit is ±%s, so use smaller coefficients"
              .formatted(Words.number(logZ), Amounts.count(MAX_LOG_Z)));
    }
  }

  /** Whether that could happen with these log values. */
  public static boolean canLoseProbabilities(GraphStructure structure, double[] logValues) {
    double largest =
        Arrays.stream(logValues).filter(Double::isFinite).map(Math::abs).max().orElse(0);
    return largest * structure.scopes().length > MAX_LOG_Z;
  }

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
