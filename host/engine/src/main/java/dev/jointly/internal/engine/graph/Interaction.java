package dev.jointly.internal.engine.graph;

/**
 * The two-way analysis of variance of a factor on two variables: {@code f[k, l] = mean + rows[k] +
 * columns[l] + J[k, l]}. A factor with a zero has no main effects, and its top for the mean.
 */
public final class Interaction {
  /** A few roundings of the largest log, which is all that a symmetric table can be off by. */
  private static final double TOLERANCE = 0x1p-47;

  private final double[] logs;
  private final double[] rows;
  private final double[] columns;
  private final double mean;
  private double strength;
  private double asymmetry;
  private double largest;

  /** Analyses a factor, in a graph with these level counts. */
  public Interaction(Factor factor, int[] levels) {
    logs = factor.logValues();
    rows = new double[levels[factor.variables()[0]]];
    columns = new double[levels[factor.variables()[1]]];
    boolean zeros = factor.hasZero();
    mean = zeros ? top() : fitMainEffects();
    for (int k = 0; k < rows.length; k++) {
      for (int l = 0; l < columns.length; l++) {
        double own = at(k, l);
        if (own != Double.NEGATIVE_INFINITY) {
          strength = Math.max(strength, Math.abs(own));
          largest = Math.max(largest, Math.abs(logs[k * columns.length + l]));
          asymmetry = Math.max(asymmetry, own - at(rows.length - 1 - k, columns.length - 1 - l));
        }
      }
    }
    asymmetry = zeros ? Double.POSITIVE_INFINITY : asymmetry;
  }

  private double top() {
    double top = Double.NEGATIVE_INFINITY;
    for (double log : logs) {
      top = Math.max(top, log);
    }
    return top == Double.NEGATIVE_INFINITY ? 0 : top;
  }

  private double fitMainEffects() {
    double grand = 0;
    for (int k = 0; k < rows.length; k++) {
      for (int l = 0; l < columns.length; l++) {
        rows[k] += logs[k * columns.length + l];
        columns[l] += logs[k * columns.length + l];
      }
      rows[k] /= columns.length;
      grand += rows[k] / rows.length;
    }
    for (int k = 0; k < rows.length; k++) {
      rows[k] -= grand;
    }
    for (int l = 0; l < columns.length; l++) {
      columns[l] = columns[l] / rows.length - grand;
    }
    return grand;
  }

  /** J[k, l]. */
  public double at(int k, int l) {
    return logs[k * columns.length + l] - mean - rows[k] - columns[l];
  }

  /** The constant term. */
  public double mean() {
    return mean;
  }

  /** The main effect of the factor's first or second variable, by level. */
  public double[] mainEffect(int axis) {
    return axis == 0 ? rows : columns;
  }

  /** The largest finite |J|. */
  public double strength() {
    return strength;
  }

  /** The most that reversing the levels of both variables changes J. */
  public double asymmetry() {
    return asymmetry;
  }

  /** Whether that is no more than rounding. */
  public boolean isReversible() {
    return asymmetry <= TOLERANCE * Math.max(largest, 1);
  }

  /** A bound on how far the four terms may be from adding up to the factor. */
  public double rounding() {
    return 3 * Math.ulp(largest);
  }
}
