package dev.jointly.internal.compiled.family;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows of coordinates of some variables, each with a count. Immutable: views share the cells. */
public final class WeightedRows {
  /** A new value for a variable's cell in a row. */
  @FunctionalInterface
  public interface CellMap {
    /** The value, from the old one. */
    double apply(int variable, int row, double cell);
  }

  private final int[] variables;
  private final double[][] columns;
  private final int size;

  /** Each row's place in the columns, and its count. Null stands for every place, once. */
  private final int @Nullable [] places;

  private final double @Nullable [] weights;

  private WeightedRows(
      int[] variables,
      double[][] columns,
      int size,
      int @Nullable [] places,
      double @Nullable [] weights) {
    this.variables = variables;
    this.columns = columns;
    this.size = size;
    this.places = places;
    this.weights = weights;
  }

  /** Rows that count once each, from a column for each of some ascending variables. */
  public static WeightedRows of(int[] variables, double[][] columns, int size) {
    return new WeightedRows(variables, columns, size, null, null);
  }

  /** One row, with a point's coordinates of some variables. */
  static WeightedRows of(int[] variables, double[] point) {
    return of(
        variables,
        IntStream.of(variables).mapToObj(v -> new double[] {point[v]}).toArray(double[][]::new),
        1);
  }

  /** How many rows there are, whatever their counts. */
  public int size() {
    return size;
  }

  /** A row's count. */
  public double weight(int row) {
    return weights == null ? 1 : weights[row];
  }

  /** The sum of the counts. */
  public double totalWeight() {
    return weights == null ? size : DoubleStream.of(weights).sum();
  }

  /** A row's first place in the columns that it was made from. */
  public int place(int row) {
    return places == null ? row : places[row];
  }

  /** A variable's cell in each row. */
  public double[] column(int variable) {
    double[] all = columns[Arrays.binarySearch(variables, variable)];
    double[] cells = new double[size];
    for (int row = 0; row < size; row++) {
      cells[row] = all[place(row)];
    }
    return cells;
  }

  /** Writes a row's cells into a point. */
  public void load(int row, double[] point) {
    int place = place(row);
    for (int c = 0; c < variables.length; c++) {
      point[variables[c]] = columns[c][place];
    }
  }

  /** Some of the rows. */
  public WeightedRows select(int[] rows) {
    return new WeightedRows(
        variables,
        columns,
        rows.length,
        IntStream.of(rows).map(this::place).toArray(),
        IntStream.of(rows).mapToDouble(this::weight).toArray());
  }

  /** At most so many rows, evenly spaced. */
  public WeightedRows sample(int limit) {
    return size <= limit
        ? this
        : select(IntStream.range(0, limit).map(r -> (int) ((long) r * size / limit)).toArray());
  }

  /** The same rows with new cells, which are computed column by column. */
  public WeightedRows map(CellMap change) {
    double[][] changed = new double[variables.length][];
    for (int c = 0; c < variables.length; c++) {
      changed[c] = column(variables[c]);
      for (int row = 0; row < size; row++) {
        changed[c][row] = change.apply(variables[c], row, changed[c][row]);
      }
    }
    return new WeightedRows(variables, changed, size, null, weights);
  }

  /** Merges rows that agree on these variables into the first of them, and adds their counts. */
  public WeightedRows distinct(int[] keys) {
    double[][] compared =
        IntStream.of(keys)
            .map(v -> Arrays.binarySearch(variables, v))
            .filter(c -> c >= 0)
            .mapToObj(c -> columns[c])
            .toArray(double[][]::new);
    int[] firsts = new int[16];
    double[] counts = new double[firsts.length];
    // Open addressing, at most half full. A bucket holds 1 + the index of a distinct row.
    int[] buckets = new int[2 * firsts.length];
    int count = 0;
    for (int row = 0; row < size; row++) {
      if (count == firsts.length) {
        firsts = Arrays.copyOf(firsts, 2 * count);
        counts = Arrays.copyOf(counts, 2 * count);
        buckets = new int[4 * count];
        for (int known = 0; known < count; known++) {
          buckets[find(compared, firsts[known], buckets, firsts)] = known + 1;
        }
      }
      int bucket = find(compared, place(row), buckets, firsts);
      if (buckets[bucket] == 0) {
        firsts[count] = place(row);
        buckets[bucket] = ++count;
      }
      counts[buckets[bucket] - 1] += weight(row);
    }
    return new WeightedRows(
        variables, columns, count, Arrays.copyOf(firsts, count), Arrays.copyOf(counts, count));
  }

  /** The bucket that holds a row like this one, or else the empty one where it belongs. */
  private static int find(double[][] compared, int place, int[] buckets, int[] firsts) {
    long hash = 0;
    for (double[] column : compared) {
      long bits = Double.doubleToLongBits(column[place]);
      hash = (Long.rotateLeft(hash, 23) ^ bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L;
    }
    int bucket = (int) (hash >>> 33) & (buckets.length - 1);
    while (buckets[bucket] != 0 && !agree(compared, place, firsts[buckets[bucket] - 1])) {
      bucket = (bucket + 1) & (buckets.length - 1);
    }
    return bucket;
  }

  private static boolean agree(double[][] compared, int a, int b) {
    for (double[] column : compared) {
      if (Double.doubleToLongBits(column[a]) != Double.doubleToLongBits(column[b])) {
        return false;
      }
    }
    return true;
  }
}
