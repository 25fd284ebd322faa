package dev.jointly.internal.engine.strip;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.LogSumExp;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * A lattice of 0/1 sites whose columns are all alike. With D the diagonal matrix of a column's own
 * weights, K the weights between two columns, and x₀ those of the boundary at either end, Z = x₀′ D
 * (K D)ⁿ⁻¹ x₀.
 *
 * @param length how many columns there are
 * @param byRows whether the model numbers its sites along the rows, or else along the columns
 * @param fields the intercept of each row
 * @param across the coupling of neighbours within a column
 * @param ring whether the first and last rows are neighbours
 * @param along the coupling of neighbours within a row
 * @param ends what is added to the intercepts of the first and last columns
 */
public record Strip(
    int length,
    boolean byRows,
    double[] fields,
    double across,
    boolean ring,
    double along,
    double ends) {
  /** How many rows there are. */
  public int width() {
    return fields.length;
  }

  /**
   * The model's number for a place in the order of a sweep, which goes down each column in turn.
   */
  public int site(int place) {
    return byRows ? place % width() * length + place / width() : place;
  }

  /** The sum over the sites of log p(0 | all others are 0). It needs two columns or more. */
  public double logConditionalsAtZero() {
    double sum = 0;
    for (double field : fields) {
      sum -= (length - 2) * LogSumExp.log1pExp(field) + 2 * LogSumExp.log1pExp(field + ends);
    }
    return sum;
  }

  /** A graph that holds the strip's numbers, by which a checkpoint knows it. */
  FactorGraph name() {
    double[] numbers =
        DoubleStream.concat(
                DoubleStream.of(length, ring ? 1 : 0, across, along, ends), Arrays.stream(fields))
            .toArray();
    return new FactorGraph(
        new int[] {numbers.length}, List.of(new Factor(new int[] {0}, numbers)), 0);
  }

  /** How many pairs of neighbours a column has. The pair i joins row i to the next. */
  int pairs() {
    return ring ? width() : width() - 1;
  }

  /** The log weights of a pair, with the fields of the rows that no earlier pair has had. */
  double[] logWeights(int pair) {
    double lower = pair == 0 ? fields[0] : 0;
    double upper = pair + 1 < width() ? fields[pair + 1] : 0;
    return new double[] {0, lower, upper, lower + upper + across};
  }

  /**
   * A bound on the size of the log of any number in a run. The entries of a vector differ from its
   * first by a column's links at most, and it goes through three columns before it is rescaled.
   */
  double logRange() {
    double links = width() * Math.max(Math.abs(along), Math.abs(ends));
    double range = links + 0.7 * width();
    for (int pair = 0; pair < pairs(); pair++) {
      double[] logs = logWeights(pair);
      range += Math.max(Math.max(Math.abs(logs[1]), Math.abs(logs[2])), Math.abs(logs[3]));
    }
    return links + 3 * range;
  }
}
