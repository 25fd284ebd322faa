package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The distribution of each free variable, and of each two finite ones that share a term.
 *
 * @param pairs in model order
 * @param entropy −E log p(y) in nats, which is differential along continuous variables
 */
public record PairwiseMarginals(Marginals marginals, List<Pair> pairs, double entropy) {
  /**
   * The joint distribution of two variables.
   *
   * @param probabilities a row for each level of the first, and a column for each of the second
   */
  public record Pair(String first, String second, double[][] probabilities) {}

  /** From row-major tables, by the indices of their two variables. */
  static PairwiseMarginals of(
      Marginals marginals,
      IntFunction<Variable> variable,
      Map<int[], double[]> tables,
      double entropy) {
    List<Pair> pairs = new ArrayList<>();
    tables.forEach((pair, table) -> {
      Variable second = variable.apply(pair[1]);
      int columns = second.levelNames().size();
      double[][] rows = new double[table.length / columns][];
      Arrays.setAll(rows, i -> Arrays.copyOfRange(table, i * columns, (i + 1) * columns));
      pairs.add(new Pair(variable.apply(pair[0]).name(), second.name(), rows));
    });
    return new PairwiseMarginals(marginals, List.copyOf(pairs), entropy);
  }

  /** The table of two variables, with a row for each level of the one named first. */
  public double[][] of(String first, String second) {
    int rows = marginals.of(first).levels().size();
    int columns = marginals.of(second).levels().size();
    for (Pair pair : pairs) {
      if (pair.first.equals(first) && pair.second.equals(second)) {
        return pair.probabilities;
      }
      if (pair.first.equals(second) && pair.second.equals(first)) {
        double[][] transposed = new double[rows][columns];
        for (int i = 0; i < rows * columns; i++) {
          transposed[i / columns][i % columns] = pair.probabilities[i % columns][i / columns];
        }
        return transposed;
      }
    }
    throw new BadInputException(
        "%s and %s are not two finite variables that share a term; ask for their grid"
            .formatted(first, second));
  }
}
