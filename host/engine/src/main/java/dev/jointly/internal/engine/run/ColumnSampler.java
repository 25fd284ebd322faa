package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.plan.Step;
import dev.jointly.internal.engine.plan.SweepColumn;

/**
 * Draws a column u of a sweep, given the next column y, from p(u | y) ∝ W(u)·Π K(uᵢ, yᵢ), where W
 * is the weighed table. The axes are drawn in groups, the highest first. Mixing only the lower
 * groups sums them out for every y at once, so a draw reads just the entries of its own group.
 */
record ColumnSampler(ScaledTable[] tables, SweepRunner sweeps, BackwardSampler sampler) {
  private static final int MAX_GROUP_AXES = 14;

  /** What a draw spends on each state of a group, in entries of a partial sweep. */
  private static final double READ_COST = 8;

  /** Returns false if the weights are too far apart for a sweep. */
  boolean draw(Step.DrawColumn step) {
    SweepColumn column = step.column();
    ScaledTable weighed = tables[step.before()];
    if (!sweeps.advance(column.withoutMixing(), false, weighed, weighed)) {
      return false;
    }
    int axes = column.heads().length;
    int mixed = Long.bitCount(column.mixed());
    int groups = groups(mixed, weighed.size);
    double[] logRatios = sweeps.logOddsRatios(column);
    long open = column.mixed();
    for (int group = groups - 1; group >= 0; group--) {
      long lower = Long.expand((1L << (mixed * group / groups)) - 1, column.mixed());
      ScaledTable table = lower == 0 ? weighed : tables[step.spare()];
      if (lower != 0 && !sweeps.mix(column, lower, weighed, table)) {
        return false;
      }
      sweeps.flush();
      int[] scope = new int[axes];
      int[] variables = new int[Long.bitCount(open & ~lower)];
      int[] next = new int[variables.length];
      double[] links = new double[variables.length];
      for (int place = 0, count = 0; place < axes; place++) {
        int axis = axes - 1 - place;
        scope[place] = (lower >> axis & 1) == 0 ? column.heads()[axis] : step.next()[place];
        if (((open & ~lower) >> axis & 1) != 0) {
          variables[count] = scope[place];
          next[count] = step.next()[place];
          links[count++] = logRatios[axis];
        }
      }
      sampler.drawLinked(variables, table, scope, next, links);
      open = lower;
    }
    return true;
  }

  /** Each group costs a partial sweep, and shortens what every draw has to read. */
  private int groups(int mixed, long size) {
    int groups = Math.ceilDiv(mixed, MAX_GROUP_AXES);
    while (groups < mixed && cost(groups + 1, mixed, size) < cost(groups, mixed, size)) {
      groups++;
    }
    return groups;
  }

  private double cost(int groups, int mixed, long size) {
    double reads = mixed / 2.0 + StrictMath.pow(2, (double) mixed / groups);
    return groups * ((double) size + READ_COST * sampler.count() * reads);
  }
}
