package dev.jointly.internal.engine.moments;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.StatisticRows;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A log-linear model with a table for each factor, so that one factor at a time can be changed. */
final class UntiedModel {
  final GraphStructure structure;
  final double[] logValues;
  private final SufficientStatistics statistics;

  /** For each entry, the entry of the tied tables that it copies. */
  private final int[] source;

  private final StatisticRows rows;

  UntiedModel(GraphStructure tied, double[] tiedLogValues, SufficientStatistics statistics) {
    this.statistics = statistics;
    structure = GraphStructure.untied(tied.levels(), tied.scopes());
    source = new int[structure.entries()];
    for (int f = 0; f < tied.scopes().length; f++) {
      for (int i = 0; i < structure.size(f); i++) {
        source[structure.offset(f) + i] = tied.offset(tied.tables()[f]) + i;
      }
    }
    logValues = IntStream.of(source).mapToDouble(entry -> tiedLogValues[entry]).toArray();
    rows = StatisticRows.of(statistics);
  }

  int factors() {
    return structure.scopes().length;
  }

  int statistics() {
    return statistics.parameters();
  }

  /** The statistics that have a part in a factor, ascending. */
  int[] statistics(int factor) {
    return rows.presentAt(
        Arrays.copyOfRange(source, structure.offset(factor), structure.offset(factor + 1)));
  }

  /** A statistic's value at one entry. */
  double value(int statistic, int entry) {
    return rows.value(source[entry], statistic);
  }

  /**
   * A statistic's part in a factor, less its least value, which changes no covariance. Entries that
   * are true zeros get 0.
   */
  double[] excess(int statistic, int factor) {
    int at = structure.offset(factor);
    double[] part = new double[structure.size(factor)];
    double least = Double.POSITIVE_INFINITY;
    for (int i = 0; i < part.length; i++) {
      part[i] = value(statistic, at + i);
      least = Double.isFinite(logValues[at + i]) ? Math.min(least, part[i]) : least;
    }
    for (int i = 0; i < part.length; i++) {
      part[i] = Double.isFinite(logValues[at + i]) ? part[i] - least : 0;
    }
    return part;
  }

  /** The mean of a function of one factor's variables. */
  double mean(double[] part, int factor, double[] marginals) {
    double mean = 0;
    for (int i = 0; i < part.length; i++) {
      mean += part[i] * marginals[structure.offset(factor) + i];
    }
    return mean;
  }

  /** A factor's likeliest entry. */
  int mode(int factor, double[] marginals) {
    int mode = structure.offset(factor);
    for (int entry = mode + 1; entry < structure.offset(factor + 1); entry++) {
      mode = marginals[entry] > marginals[mode] ? entry : mode;
    }
    return mode;
  }

  /**
   * Each covariance is found twice, once from the shift of either mean. The shift of the statistic
   * with the smaller variance has the smaller rounding error, so that one is kept.
   */
  static double[][] symmetric(double[][] covariance) {
    for (int k = 0; k < covariance.length; k++) {
      for (int l = 0; l < k; l++) {
        covariance[k][l] =
            covariance[l][l] < covariance[k][k] ? covariance[k][l] : covariance[l][k];
        covariance[l][k] = covariance[k][l];
      }
    }
    return covariance;
  }

  /**
   * How far each statistic's mean moves between two sets of marginals. A factor's likeliest entry
   * loses what the others gain, since a probability near 1 cannot show a small change.
   */
  double[] shift(double[] from, double[] to) {
    double[] tied = new double[statistics.entries()];
    for (int factor = 0; factor < factors(); factor++) {
      int mode = mode(factor, from);
      for (int entry = structure.offset(factor); entry < structure.offset(factor + 1); entry++) {
        if (entry != mode) {
          tied[source[entry]] += to[entry] - from[entry];
          tied[source[mode]] -= to[entry] - from[entry];
        }
      }
    }
    return statistics.means(tied);
  }
}
