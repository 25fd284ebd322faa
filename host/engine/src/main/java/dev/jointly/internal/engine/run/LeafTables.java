package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;

/** Reads the graph's factors, at the current slice, in the order of axes that a step wants. */
final class LeafTables {
  /** Large tables go to the workspace in runs of about this many entries. */
  private static final int RUN = 4096;

  /** A plain sum of no more logs than this loses too little to matter. */
  private static final int FEW = 16;

  private final FactorGraph graph;

  /** The level of each sliced variable, and zero for the others between calls. */
  private final int[] state;

  private double[] logs = new double[64];
  private int[] offsets = new int[64];

  LeafTables(FactorGraph graph, int[] state) {
    this.graph = graph;
    this.state = state;
  }

  /** Fills a table with the logs of the product of some factors. */
  void load(Workspace workspace, int[] variables, int[] factors, ScaledTable table) {
    int[] levels = graph.levels();
    int outer = variables.length;
    int run = 1;
    while (outer > 0 && (run == 1 || (long) run * levels[variables[outer - 1]] <= RUN)) {
      run *= levels[variables[--outer]];
    }
    double least = Double.POSITIVE_INFINITY;
    double greatest = Double.NEGATIVE_INFINITY;
    for (long at = 0; at < table.size; at += run) {
      double[] values = sum(variables, outer, run, factors);
      for (int i = 0; i < run; i++) {
        double value = values[i];
        least = value < least && value != Double.NEGATIVE_INFINITY ? value : least;
        greatest = value > greatest ? value : greatest;
      }
      workspace.write(table.start + at, values, run);
      Slices.advance(state, variables, outer, levels);
    }
    table.written(Domain.LOG, CompensatedSum.ZERO, 0, 0);
    table.measured(new Extent(least, greatest));
  }

  /**
   * The logs of a product over the variables from {@code first} on, which have {@code size} states,
   * in an array that the next call overwrites.
   */
  double[] sum(int[] variables, int first, int size, int... factors) {
    if (size > logs.length) {
      logs = new double[size];
    }
    if (factors.length <= FEW) {
      sumPlainly(variables, first, size, factors, 0);
      return logs;
    }
    LogSums sums = new LogSums(size);
    for (int from = 0; from < factors.length; from += FEW) {
      sumPlainly(variables, first, size, factors, from);
      for (int i = 0; i < size; i++) {
        sums.add(i, logs[i]);
      }
    }
    for (int i = 0; i < size; i++) {
      logs[i] = sums.get(i);
    }
    return logs;
  }

  /** Sets the logs to the sum of the next few factors. */
  private void sumPlainly(int[] variables, int first, int size, int[] factors, int from) {
    Arrays.fill(logs, 0, size, 0);
    for (int f = from; f < Math.min(from + FEW, factors.length); f++) {
      Factor factor = graph.factors().get(factors[f]);
      int[] scope = factor.variables();
      double[] values = factor.logValues();
      if (Arrays.equals(scope, 0, scope.length, variables, first, variables.length)) {
        for (int i = 0; i < size; i++) {
          logs[i] += values[i];
        }
        continue;
      }
      locate(scope, variables, first, variables.length, size);
      for (int i = 0; i < size; i++) {
        logs[i] += values[offsets[i]];
      }
    }
  }

  /**
   * Lists where each of the {@code size} states of the variables from {@code first} up to {@code
   * last} lies in a factor with this scope, in an array that the next call overwrites.
   */
  int[] locate(int[] scope, int[] variables, int first, int last, int size) {
    if (size > offsets.length) {
      offsets = new int[size];
    }
    int[] levels = graph.levels();
    int base = 0;
    for (int variable : scope) {
      base = base * levels[variable] + state[variable];
    }
    offsets[0] = base;
    for (int axis = last - 1, filled = 1; axis >= first; axis--) {
      int stride = 0;
      for (int variable : scope) {
        stride = variable == variables[axis] ? 1 : stride * levels[variable];
      }
      int end = filled * levels[variables[axis]];
      for (int i = filled; i < end; i++) {
        offsets[i] = offsets[i - filled] + stride;
      }
      filled = end;
    }
    return offsets;
  }
}
