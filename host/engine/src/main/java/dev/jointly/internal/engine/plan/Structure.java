package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.Interaction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that a plan depends on in a graph. Graphs with equal structures can share a plan. */
public final class Structure {
  private static final byte ODDS_RATIO = 1;
  private static final byte SYMMETRIC = 2;
  private static final byte REVERSIBLE = 16;

  /** Analysing more than a few entries is lost in the sum only with so many states for each. */
  private static final double STATES_PER_ENTRY = 2048;

  private static final double FEW_ENTRIES = 4096;
  private static final double MIN_DENSE_STATES = 1 << 16;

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
  private final boolean dense;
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
    dense = hasManyPairs(graph) && analysePairs(graph);
    hash = 31 * Arrays.deepHashCode(scopes) + Arrays.hashCode(levels);
  }

  private boolean hasManyPairs(FactorGraph graph) {
    if (levels.length > Long.SIZE) {
      return false;
    }
    double states = 1;
    for (int count : levels) {
      states *= count;
    }
    int pairs = 0;
    double cells = 0;
    for (Factor factor : graph.factors()) {
      pairs += factor.variables().length == 2 ? 1 : 0;
      cells += factor.logValues().length;
    }
    return 4 * pairs >= levels.length * (levels.length - 1)
        && states >= (cells <= FEW_ENTRIES ? MIN_DENSE_STATES : STATES_PER_ENTRY * cells);
  }

  /**
   * Notes which pairs are reversible, and returns whether their interactions may be in range. About
   * half of them or more lie between groups.
   */
  private boolean analysePairs(FactorGraph graph) {
    double strength = 0;
    for (int f = 0; f < scopes.length; f++) {
      if (scopes[f].length == 2 && graph.declared() != null) {
        traits[f] |= REVERSIBLE;
      } else if (scopes[f].length == 2) {
        Interaction interaction = new Interaction(graph.factors().get(f), levels);
        traits[f] |= interaction.isReversible() ? REVERSIBLE : 0;
        strength += interaction.strength();
      }
    }
    return strength <= 2 * ScaledLayout.MAX_REACH;
  }

  /** Whether most pairs of variables share a factor, and those are of moderate strength. */
  boolean isDense() {
    return dense;
  }

  /**
   * Whether a factor of a dense graph joins two variables by an interaction that reversing the
   * levels of both leaves unchanged. A declared one is taken to, and a run gives up where it does
   * not.
   */
  boolean isReversible(int factor) {
    return (traits[factor] & REVERSIBLE) != 0;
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
        && dense == that.dense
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
