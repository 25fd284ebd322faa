package dev.jointly.internal.engine.graph;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Sufficient statistics by rows.
 *
 * @param present for each entry, the statistics that are not zero there, ascending
 * @param values their values
 */
public record StatisticRows(int[][] present, double[][] values) {
  /** Transposes the compressed columns. */
  public static StatisticRows of(SufficientStatistics statistics) {
    int[][] columns = new int[statistics.parameters()][];
    Arrays.setAll(columns, statistics::columnEntries);
    int[][] present = Incidence.invert(statistics.entries(), columns);
    double[][] values = new double[present.length][];
    Arrays.setAll(values, entry -> new double[present[entry].length]);
    int[] filled = new int[present.length];
    for (int k = 0; k < columns.length; k++) {
      double[] column = statistics.columnValues(k);
      for (int i = 0; i < column.length; i++) {
        values[columns[k][i]][filled[columns[k][i]]++] = column[i];
      }
    }
    return new StatisticRows(present, values);
  }

  /** One element. */
  public double value(int entry, int statistic) {
    int found = Arrays.binarySearch(present[entry], statistic);
    return found < 0 ? 0 : values[entry][found];
  }

  /** The statistics that are not zero at any of some entries, ascending. */
  public int[] presentAt(int[] entries) {
    BitSet found = new BitSet();
    for (int entry : entries) {
      for (int statistic : present[entry]) {
        found.set(statistic);
      }
    }
    return found.stream().toArray();
  }
}
