package dev.jointly.internal.engine.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The declared structure of a factor graph: its scopes, and which factors are tied to one table.
 * Immutable; the arrays are shared, not copied, and must not change.
 *
 * <p>The log values of a graph with this structure are one array: table 0, table 1 and so on, each
 * row-major over its scope. Negative infinity is a true zero.
 */
public final class GraphStructure {
  private final int[] levels;
  private final int[][] scopes;
  private final int[] tables;

  /** Where each table starts, and then where the last one ends. */
  private final int[] offsets;

  private final boolean[] symmetric;

  /**
   * Declares a structure.
   *
   * @param levels how many values each variable takes, at least 1
   * @param scopes each factor's distinct variables
   * @param tables the table that each factor reads, numbered from 0 with no gap; factors that share
   *     one are tied, and their scopes must have the same level counts
   */
  public GraphStructure(int[] levels, int[][] scopes, int[] tables) {
    this.levels = levels;
    this.scopes = scopes;
    this.tables = tables;
    offsets = offsets(levels, scopes, tables);
    symmetric = new boolean[offsets.length - 1];
  }

  private GraphStructure(
      int[] levels, int[][] scopes, int[] tables, int[] offsets, boolean[] symmetric) {
    this.levels = levels;
    this.scopes = scopes;
    this.tables = tables;
    this.offsets = offsets;
    this.symmetric = symmetric;
  }

  /** The structure in which each factor has a table of its own. */
  public static GraphStructure untied(int[] levels, int[][] scopes) {
    return new GraphStructure(levels, scopes, IntStream.range(0, scopes.length).toArray());
  }

  private static int[] offsets(int[] levels, int[][] scopes, int[] tables) {
    if (tables.length != scopes.length) {
      throw new IllegalArgumentException(
          "there are %d scopes and %d table numbers".formatted(scopes.length, tables.length));
    }
    int[][] shapes = new int[Arrays.stream(tables).max().orElse(-1) + 1][];
    for (int f = 0; f < scopes.length; f++) {
      int[] shape = new int[scopes[f].length];
      for (int axis = 0; axis < shape.length; axis++) {
        shape[axis] = levels[scopes[f][axis]];
      }
      if (shapes[tables[f]] != null && !Arrays.equals(shapes[tables[f]], shape)) {
        throw new IllegalArgumentException(
            "factor %d has the shape %s, and its table %d has the shape %s"
                .formatted(
                    f, Arrays.toString(shape), tables[f], Arrays.toString(shapes[tables[f]])));
      }
      shapes[tables[f]] = shape;
    }
    int[] offsets = new int[shapes.length + 1];
    for (int table = 0; table < shapes.length; table++) {
      if (shapes[table] == null) {
        throw new IllegalArgumentException("no factor reads table " + table);
      }
      int size = 1;
      for (int count : shapes[table]) {
        size = Math.multiplyExact(size, count);
      }
      offsets[table + 1] = Math.addExact(offsets[table], size);
    }
    return offsets;
  }

  /**
   * The same structure, with some 2 × 2 tables declared to equal their transposes. Declare this of
   * a homogeneous lattice's edge tables: its sweep then takes half the time.
   */
  public GraphStructure withSymmetric(int... symmetricTables) {
    boolean[] declared = symmetric.clone();
    for (int table : symmetricTables) {
      declared[table] = true;
    }
    for (int f = 0; f < scopes.length; f++) {
      int[] scope = scopes[f];
      if (declared[tables[f]]
          && (scope.length != 2 || levels[scope[0]] != 2 || levels[scope[1]] != 2)) {
        throw new IllegalArgumentException("table " + tables[f] + " is not 2 × 2");
      }
    }
    return new GraphStructure(levels, scopes, tables, offsets, declared);
  }

  /** How many values each variable takes. */
  public int[] levels() {
    return levels;
  }

  /** Each factor's variables. */
  public int[][] scopes() {
    return scopes;
  }

  /** The table that each factor reads. */
  public int[] tables() {
    return tables;
  }

  /** How many tables there are. */
  public int tableCount() {
    return symmetric.length;
  }

  /** How many log values the tables have together. */
  public int entries() {
    return offsets[tableCount()];
  }

  /** Where a table starts among the log values. */
  public int offset(int table) {
    return offsets[table];
  }

  /** How many entries a table has. */
  public int size(int table) {
    return offsets[table + 1] - offsets[table];
  }

  /** Whether a table is {@linkplain #withSymmetric declared symmetric}. */
  public boolean isSymmetric(int table) {
    return symmetric[table];
  }

  /**
   * The graph with these log values, which are copied.
   *
   * @throws IllegalArgumentException if their number is wrong, one is NaN or positive infinity, or
   *     a table that is declared symmetric is not
   */
  public FactorGraph with(double[] logValues) {
    return new FactorGraph(levels, factors(logValues), 0);
  }

  /** As {@link #with}, but to be planned from this structure and not from the values. */
  public FactorGraph declaring(double[] logValues) {
    return new FactorGraph(levels, factors(logValues), 0, this);
  }

  private List<Factor> factors(double[] logValues) {
    if (logValues.length != entries()) {
      throw new IllegalArgumentException(
          "the tables have %d entries, and there are %d log values"
              .formatted(entries(), logValues.length));
    }
    for (int entry = 0; entry < logValues.length; entry++) {
      if (!(logValues[entry] < Double.POSITIVE_INFINITY)) {
        throw new IllegalArgumentException("log value " + entry + " is " + logValues[entry]);
      }
    }
    double[][] values = new double[tableCount()][];
    for (int table = 0; table < values.length; table++) {
      values[table] = Arrays.copyOfRange(logValues, offsets[table], offsets[table + 1]);
      if (symmetric[table] && values[table][1] != values[table][2]) {
        throw new IllegalArgumentException("table " + table + " is declared symmetric, and is not");
      }
    }
    List<Factor> factors = new ArrayList<>(scopes.length);
    for (int f = 0; f < scopes.length; f++) {
      factors.add(new Factor(scopes[f], values[tables[f]]));
    }
    return factors;
  }

  /**
   * The structure of some of the factors, which a component holds with its variables renumbered.
   */
  GraphStructure of(FactorGraph component, int[] factors) {
    if (factors.length == scopes.length && component.levels().length == levels.length) {
      return this;
    }
    Map<Integer, Integer> numbers = new HashMap<>();
    int[] own = new int[factors.length];
    int[][] ownScopes = new int[factors.length][];
    for (int f = 0; f < factors.length; f++) {
      own[f] = numbers.computeIfAbsent(tables[factors[f]], _ -> numbers.size());
      ownScopes[f] = component.factors().get(f).variables();
    }
    boolean[] ownSymmetric = new boolean[numbers.size()];
    numbers.forEach((table, number) -> ownSymmetric[number] = symmetric[table]);
    int[] ownLevels = component.levels();
    return new GraphStructure(
        ownLevels, ownScopes, own, offsets(ownLevels, ownScopes, own), ownSymmetric);
  }
}
