package dev.jointly.internal.engine.graph;

import java.util.Arrays;
import java.util.Objects;

/**
 * The sparse matrix X, entries by parameters, of a log-linear model: log values = offset + Xθ.
 * Column j is the sufficient statistic of θⱼ, so the gradient of log Z is X′ times the entries'
 * marginals. Immutable, and stored by compressed columns.
 */
public final class SufficientStatistics {
  private final int entries;

  /** Where each column starts in the two arrays below, and then where the last one ends. */
  private final int[] starts;

  private final int[] rows;
  private final double[] values;

  /** Whether X is the identity, whose products are plain copies. */
  private final boolean identity;

  private SufficientStatistics(
      int entries, int[] starts, int[] rows, double[] values, boolean identity) {
    this.identity = identity;
    this.entries = entries;
    this.starts = starts;
    this.rows = rows;
    this.values = values;
  }

  /** Starts a matrix of zeros. */
  public static Builder builder(int entries, int parameters) {
    return new Builder(entries, parameters);
  }

  /** The matrix of a model whose parameters are its log values. */
  public static SufficientStatistics identity(int entries) {
    int[] indices = new int[entries + 1];
    Arrays.setAll(indices, i -> i);
    double[] ones = new double[entries];
    Arrays.fill(ones, 1);
    return new SufficientStatistics(entries, indices, indices, ones, true);
  }

  /** How many rows there are. */
  public int entries() {
    return entries;
  }

  /** How many columns there are. */
  public int parameters() {
    return starts.length - 1;
  }

  /** Whether the parameters are the log values themselves. */
  public boolean isIdentity() {
    boolean identity = parameters() == entries && starts[entries] == entries;
    for (int i = 0; identity && i < entries; i++) {
      identity = starts[i] == i && rows[i] == i && values[i] == 1;
    }
    return identity;
  }

  /** The entries at which a parameter's column is not zero, ascending, in a new array. */
  public int[] columnEntries(int parameter) {
    return Arrays.copyOfRange(rows, starts[parameter], starts[parameter + 1]);
  }

  /** The column's values at those entries, in a new array. */
  public double[] columnValues(int parameter) {
    return Arrays.copyOfRange(values, starts[parameter], starts[parameter + 1]);
  }

  /** Adds Xθ to some log values. */
  public void addLogValues(double[] theta, double[] logValues) {
    if (identity) {
      for (int i = 0; i < entries; i++) {
        logValues[i] += theta[i];
      }
      return;
    }
    for (int parameter = 0, i = 0; parameter < parameters(); parameter++) {
      for (int end = starts[parameter + 1]; i < end; i++) {
        logValues[rows[i]] += values[i] * theta[parameter];
      }
    }
  }

  /** X′ times the entries' marginals: the mean of each statistic. */
  public double[] means(double[] marginals) {
    if (identity) {
      return Arrays.copyOf(marginals, entries);
    }
    double[] means = new double[parameters()];
    for (int parameter = 0, i = 0; parameter < means.length; parameter++) {
      double sum = 0;
      for (int end = starts[parameter + 1]; i < end; i++) {
        sum += values[i] * marginals[rows[i]];
      }
      means[parameter] = sum;
    }
    return means;
  }

  /** Collects a matrix's elements, in any order. */
  public static final class Builder {
    private final int entries;
    private final int parameters;

    /** Each element's place in the matrix, column by column. */
    private long[] places = new long[16];

    private double[] values = new double[16];
    private int count;

    private Builder(int entries, int parameters) {
      this.entries = entries;
      this.parameters = parameters;
    }

    /** Adds a value to one element. */
    public Builder add(int entry, int parameter, double value) {
      if (count == places.length) {
        places = Arrays.copyOf(places, 2 * count);
        values = Arrays.copyOf(values, 2 * count);
      }
      places[count] =
          (long) Objects.checkIndex(parameter, parameters) * entries
              + Objects.checkIndex(entry, entries);
      values[count] = value;
      count += value == 0 ? 0 : 1;
      return this;
    }

    /** The matrix so far. */
    public SufficientStatistics build() {
      long[] sorted = Arrays.copyOf(places, count);
      Arrays.sort(sorted);
      int distinct = 0;
      for (long place : sorted) {
        if (distinct == 0 || place != sorted[distinct - 1]) {
          sorted[distinct++] = place;
        }
      }
      double[] sums = new double[distinct];
      for (int i = 0; i < count; i++) {
        sums[Arrays.binarySearch(sorted, 0, distinct, places[i])] += values[i];
      }
      int[] starts = new int[parameters + 1];
      int[] rows = new int[distinct];
      for (int i = 0; i < distinct; i++) {
        rows[i] = (int) (sorted[i] % entries);
        starts[(int) (sorted[i] / entries) + 1]++;
      }
      for (int parameter = 0; parameter < parameters; parameter++) {
        starts[parameter + 1] += starts[parameter];
      }
      return new SufficientStatistics(entries, starts, rows, sums, false);
    }
  }
}
