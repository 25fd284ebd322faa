package dev.jointly.internal.engine.moments;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The monomials of a binary pairwise graph: xᵥ for each variable, in order, and then xᵤxᵥ for each
 * pair that shares a factor. The log weight and every statistic are linear combinations of them.
 */
final class Monomials {
  /** Coefficients are differences of log values, so a mask such as −1e30 would swamp the rest. */
  private static final double MAX_LOG_VALUE = 1e5;

  /** A variance under this share of the squared mean has lost too many digits to cancellation. */
  private static final double NEARLY_CONSTANT = 1e-6;

  private final GraphStructure structure;
  private final int variables;

  /** Each factor's scope, without the variables that have one level, which are not numbered. */
  private final int[][] factors;

  private final int[][] scopes;

  /** The monomial of each factor of two variables. */
  private final int[] pairOf;

  Monomials(GraphStructure structure) {
    this.structure = structure;
    int[] levels = structure.levels();
    int[] number = new int[levels.length + 1];
    for (int v = 0; v < levels.length; v++) {
      number[v + 1] = number[v] + levels[v] - 1;
    }
    variables = number[levels.length];
    factors = structure.scopes().clone();
    if (variables < levels.length) {
      Arrays.setAll(
          factors,
          f -> Arrays.stream(factors[f]).filter(v -> levels[v] > 1).map(v -> number[v]).toArray());
    }
    List<int[]> all = new ArrayList<>();
    for (int v = 0; v < variables; v++) {
      all.add(new int[] {v});
    }
    pairOf = new int[factors.length];
    Map<Long, Integer> known = new HashMap<>();
    for (int f = 0; f < factors.length; f++) {
      if (factors[f].length == 2) {
        int first = Math.min(factors[f][0], factors[f][1]);
        int second = Math.max(factors[f][0], factors[f][1]);
        pairOf[f] = known.computeIfAbsent((long) first * variables + second, _ -> all.size());
        if (pairOf[f] == all.size()) {
          all.add(new int[] {first, second});
        }
      }
    }
    scopes = all.toArray(int[][]::new);
  }

  /** Whether a graph is binary and pairwise, with no true zero and no huge log value. */
  static boolean span(GraphStructure structure, double[] logValues) {
    return Arrays.stream(structure.levels()).allMatch(levels -> levels <= 2)
        && Arrays.stream(structure.scopes()).allMatch(scope -> scope.length <= 2)
        && Arrays.stream(logValues).allMatch(value -> Math.abs(value) <= MAX_LOG_VALUE);
  }

  int variables() {
    return variables;
  }

  int[] levels() {
    int[] levels = new int[variables];
    Arrays.fill(levels, 2);
    return levels;
  }

  /** Each monomial's variables, ascending. */
  int[][] scopes() {
    return scopes;
  }

  /** The coefficients of a function that has a value for each table entry, less its constant. */
  double[] coefficients(double[] byEntry) {
    return coefficients(byEntry, new int[variables()]);
  }

  /** The same in other coordinates: xᵥ is 0 at the level {@code origin[v]}, and 1 at the other. */
  double[] coefficients(double[] byEntry, int[] origin) {
    double[] coefficients = new double[scopes.length];
    int[] tables = structure.tables();
    for (int f = 0; f < factors.length; f++) {
      int[] scope = factors[f];
      int at = structure.offset(tables[f]);
      if (scope.length == 1) {
        int zero = origin[scope[0]];
        coefficients[scope[0]] += byEntry[at + (zero ^ 1)] - byEntry[at + zero];
      } else if (scope.length == 2) {
        int zero = 2 * origin[scope[0]] + origin[scope[1]];
        double second = byEntry[at + (zero ^ 1)] - byEntry[at + zero];
        coefficients[scope[0]] += byEntry[at + (zero ^ 2)] - byEntry[at + zero];
        coefficients[scope[1]] += second;
        coefficients[pairOf[f]] += (byEntry[at + (zero ^ 3)] - byEntry[at + (zero ^ 2)]) - second;
      }
    }
    return coefficients;
  }

  /** The coefficients of each statistic, in those coordinates. */
  double[][] coefficients(SufficientStatistics statistics, int[] origin) {
    double[][] coefficients = new double[statistics.parameters()][];
    double[] byEntry = new double[structure.entries()];
    for (int k = 0; k < coefficients.length; k++) {
      int[] entries = statistics.columnEntries(k);
      double[] values = statistics.columnValues(k);
      Arrays.fill(byEntry, 0);
      for (int i = 0; i < entries.length; i++) {
        byEntry[entries[i]] = values[i];
      }
      coefficients[k] = coefficients(byEntry, origin);
    }
    return coefficients;
  }

  /** The function with these coefficients, on few enough variables to be the bits of a state. */
  QuadraticForm form(double[] coefficients) {
    QuadraticForm form = new QuadraticForm(variables);
    for (int m = 0; m < scopes.length; m++) {
      form.set(scopes[m][0], scopes[m][scopes[m].length - 1], coefficients[m]);
    }
    return form;
  }

  /**
   * The statistics' covariance. E[T²] − E[T]² cancels if T is almost constant, so the rows of such
   * statistics come from a second pass, in which the variables that are almost always 1 are
   * flipped.
   *
   * @param moments from the log weight's coefficients, the {@linkplain MomentSums means of all
   *     monomials}, or nothing if it gives up
   */
  Optional<double[][]> covariance(
      double[] logValues,
      SufficientStatistics statistics,
      Function<double[], Optional<double[]>> moments) {
    return moments
        .apply(coefficients(logValues))
        .flatMap(means -> {
          double[] own = ownMeans(means);
          double[][] plain = coefficients(statistics, new int[variables]);
          double[][] covariance = covariance(means, plain);
          int[] origin = new int[variables];
          Arrays.setAll(origin, v -> own[v] > 1 - 2 * NEARLY_CONSTANT ? 1 : 0);
          if (Arrays.stream(origin).sum() == 0) {
            return Optional.of(covariance);
          }
          return moments
              .apply(coefficients(logValues, origin))
              .map(again -> {
                double[][] flipped = covariance(again, coefficients(statistics, origin));
                for (int k = 0; k < plain.length; k++) {
                  double size = 0;
                  for (int m = 0; m < own.length; m++) {
                    size += Math.abs(plain[k][m]) * own[m];
                  }
                  if (covariance[k][k] < NEARLY_CONSTANT * size * size) {
                    for (int l = 0; l < plain.length; l++) {
                      covariance[k][l] = flipped[k][l];
                      covariance[l][k] = flipped[k][l];
                    }
                  }
                }
                return covariance;
              });
        });
  }

  private long[] masks() {
    return Arrays.stream(scopes).mapToLong(s -> 1L << s[0] | 1L << s[s.length - 1]).toArray();
  }

  private double[] ownMeans(double[] means) {
    return Arrays.stream(masks()).mapToDouble(m -> means[MomentSums.rank(variables, m)]).toArray();
  }

  private double[][] covariance(double[] means, double[][] coefficients) {
    long[] masks = masks();
    double[] own = ownMeans(means);
    double[][] covariance = new double[masks.length][masks.length];
    for (int m = 0; m < masks.length; m++) {
      for (int n = 0; n <= m; n++) {
        covariance[m][n] = means[MomentSums.rank(variables, masks[m] | masks[n])] - own[m] * own[n];
        covariance[n][m] = covariance[m][n];
      }
    }
    double[][] half = times(coefficients, covariance, masks.length);
    double[][] transposed = new double[masks.length][half.length];
    for (int k = 0; k < half.length; k++) {
      for (int m = 0; m < masks.length; m++) {
        transposed[m][k] = half[k][m];
      }
    }
    return times(coefficients, transposed, half.length);
  }

  private static double[][] times(double[][] sparse, double[][] dense, int columns) {
    double[][] product = new double[sparse.length][columns];
    for (int i = 0; i < sparse.length; i++) {
      for (int k = 0; k < dense.length; k++) {
        for (int j = 0; sparse[i][k] != 0 && j < columns; j++) {
          product[i][j] += sparse[i][k] * dense[k][j];
        }
      }
    }
    return product;
  }
}
