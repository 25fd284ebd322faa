package dev.jointly.internal.engine.graph;

/**
 * A sum carried in two doubles, so that adding up thousands of logs loses nothing.
 *
 * @param high the rounded sum
 * @param low what the rounding lost
 */
public record CompensatedSum(double high, double low) {
  /** The empty sum. */
  public static final CompensatedSum ZERO = new CompensatedSum(0, 0);

  /** Adds a number, by Knuth's two-sum. */
  public CompensatedSum plus(double term) {
    double sum = high + term;
    double part = sum - high;
    return new CompensatedSum(
        sum, Double.isFinite(sum) ? low + ((high - (sum - part)) + (term - part)) : 0);
  }

  /** Adds another sum. */
  public CompensatedSum plus(CompensatedSum other) {
    return new CompensatedSum(high, low + other.low).plus(other.high);
  }

  /** The sum, rounded once. */
  public double value() {
    return high + low;
  }
}
