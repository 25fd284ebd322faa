package dev.jointly.internal.engine.plan;

import java.util.List;

/**
 * One column of a sweep. The table has an axis for each <em>track</em>, a chain of variables that
 * take turns in it. A <em>link</em> is a factor between two variables in a row on one track; it is
 * applied as its odds ratio, in the mixing, and a term in each variable alone, in the weighing on
 * either side.
 *
 * @param heads the variable in each axis, lowest bit first
 * @param factors the factors to weigh by
 * @param incoming the links that led to these variables
 * @param outgoing the links that lead on from them
 * @param mixed the axes that pass to their next variable
 */
public record SweepColumn(int[] heads, int[] factors, int[] incoming, int[] outgoing, long mixed) {
  /**
   * Whether columns are a lattice taken along its longer side: nearly every column links every
   * track to its next variable and ties it to another track.
   */
  static boolean formLattice(List<SweepColumn> columns, Structure structure) {
    int tracks = columns.getFirst().heads().length;
    long links = 0;
    long ties = 0;
    for (SweepColumn column : columns) {
      links += column.outgoing().length;
      for (int factor : column.factors()) {
        ties += structure.scopes[factor].length > 1 ? 1 : 0;
      }
    }
    double places = (double) tracks * columns.size();
    return columns.size() >= tracks && links > 0.9 * places && ties > 0.8 * places;
  }

  /** The same column, with one axis left unmixed. */
  public SweepColumn without(int axis) {
    return new SweepColumn(heads, factors, incoming, outgoing, mixed & ~(1L << axis));
  }

  /** The same weighing, with no mixing. */
  public SweepColumn withoutMixing() {
    return new SweepColumn(heads, factors, incoming, outgoing, 0);
  }
}
