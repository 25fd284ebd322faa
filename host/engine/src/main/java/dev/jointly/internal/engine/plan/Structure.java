package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that a plan depends on in a graph. Graphs with equal structures can share a plan. */
public final class Structure {
  private static final byte ODDS_RATIO = 1;
  private static final byte SYMMETRIC = 2;

  /** Larger tables are not compared, and count as all different. */
  private static final int COMPARED = 4;

  final int[] levels;
  final int[][] scopes;
  private final byte[] traits;

  /** For each factor, the first that has the same entries, or is declared to have them. */
  private final int[] firstEqual;

  /** Where each factor's table starts among a declared structure's entries; otherwise empty. */
  final int[] offsets;

  final int entries;
  private final int hash;

  /** Reads the structure of a graph whose variables all have two levels or more. */
  public Structure(FactorGraph graph) {
    levels = graph.levels();
    int count = graph.factors().size();
    scopes = new int[count][];
    traits = new byte[count];
    firstEqual = new int[count];
    GraphStructure declared = graph.declared();
    offsets = new int[declared == null ? 0 : count];
    entries = declared == null ? 0 : declared.entries();
    Map<Object, Integer> seen = new HashMap<>();
    for (int f = 0; f < count; f++) {
      Factor factor = graph.factors().get(f);
      double[] values = factor.logValues();
      scopes[f] = factor.variables();
      boolean pair = scopes[f].length == 2 && values.length == 4;
      if (pair && (declared != null || factor.hasOddsRatio())) {
        boolean symmetric =
            declared == null ? values[1] == values[2] : declared.isSymmetric(declared.tables()[f]);
        traits[f] = symmetric ? ODDS_RATIO | SYMMETRIC : ODDS_RATIO;
      }
      if (declared != null) {
        offsets[f] = declared.offset(declared.tables()[f]);
      }
      Object key = declared == null ? new Entries(values) : offsets[f];
      Integer first = values.length > COMPARED ? null : seen.putIfAbsent(key, f);
      firstEqual[f] = first == null ? f : first;
    }
    hash = 31 * Arrays.deepHashCode(scopes) + Arrays.hashCode(levels);
  }

  /**
   * Whether a factor joins two two-valued variables with a finite odds ratio. A declared one is
   * taken to have it, and a sweep gives up where it has not.
   */
  boolean hasOddsRatio(int factor) {
    return (traits[factor] & ODDS_RATIO) != 0;
  }

  /** Whether such a factor is the same with its variables swapped. */
  boolean isSymmetric(int factor) {
    return (traits[factor] & SYMMETRIC) != 0;
  }

  /** A number that only factors with the same entries share. */
  int kind(int factor) {
    return firstEqual[factor];
  }

  /** How many states some variables have together. */
  double states(int[] variables) {
    double states = 1;
    for (int variable : variables) {
      states *= levels[variable];
    }
    return states;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Structure that
        && Arrays.equals(levels, that.levels)
        && Arrays.equals(traits, that.traits)
        && Arrays.equals(firstEqual, that.firstEqual)
        && Arrays.equals(offsets, that.offsets)
        && Arrays.deepEquals(scopes, that.scopes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  private record Entries(double[] values) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Entries that && Arrays.equals(values, that.values);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(values);
    }
  }
}
