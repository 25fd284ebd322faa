package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CumulativeWeights;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Carries a run's draws through its slices and its drawing steps, on one thread. */
final class BackwardSampler {
  /** Draws that face the same choice are brought together if it has more states than this. */
  private static final int MAX_UNSORTED_STATES = 4;

  private final int[] levels;
  private final SampleBuffer sampleBuffer;
  private final Workspace workspace;
  private final SplittableRandom random;

  /** The log of the sum of the slices so far. */
  private double logSum = Double.NEGATIVE_INFINITY;

  /** The draws that the current slice makes, ascending. */
  private int[] own = {};

  BackwardSampler(int[] levels, SampleBuffer sampleBuffer, Workspace workspace) {
    this.levels = levels;
    this.sampleBuffer = sampleBuffer;
    this.workspace = workspace;
    random = new SplittableRandom(sampleBuffer.seed());
  }

  /**
   * Gives each draw to this slice with the slice's share of the sum so far, which leaves it with
   * every slice in proportion to its weight after one pass. Returns whether the slice got any.
   */
  boolean assignDraws(double logWeight, int[] sliced, int[] state) {
    if (logWeight == Double.NEGATIVE_INFINITY) {
      return false;
    }
    double logMiss = -LogSumExp.log1pExp(logWeight - logSum);
    logSum = LogSumExp.add(logSum, logWeight);
    IntStream.Builder chosen = IntStream.builder();
    for (double draw = skip(logMiss); draw < sampleBuffer.count(); draw += 1 + skip(logMiss)) {
      chosen.add((int) draw);
    }
    own = chosen.build().toArray();
    for (int variable : sliced) {
      for (int draw : own) {
        sampleBuffer.columns()[variable][draw] = state[variable];
      }
    }
    return own.length > 0;
  }

  /** How many draws are passed over before the next is taken, which is geometric. */
  private double skip(double logMiss) {
    if (logMiss == Double.NEGATIVE_INFINITY) {
      return 0;
    }
    return logMiss == 0
        ? sampleBuffer.count()
        : Math.floor(StrictMath.log1p(-random.nextDouble()) / logMiss);
  }

  void draw(Step.Draw step, ScaledTable leftTable, ScaledTable rightTable) {
    int[] variables = step.variables();
    int states = Arrays.stream(variables).map(v -> levels[v]).reduce(1, Math::multiplyExact);
    TableProducts.ensureRange(leftTable, rightTable, states);
    Fibres left = fibres(leftTable, step.leftScope(), variables, states);
    Fibres right = fibres(rightTable, step.rightScope(), variables, states);
    double[] sums = new double[states];
    double[] others = new double[states];
    int[] picks = new int[own.length];
    int before = -1;
    int[] order = states > MAX_UNSORTED_STATES ? left.sorted(right.sorted(places())) : places();
    for (int place = 0; place < order.length; place++) {
      int i = order[place];
      if (before < 0 || !left.same(i, before) || !right.same(i, before)) {
        left.read(order, place, sums);
        right.read(order, place, others);
        accumulate(sums, others, leftTable.domain);
      }
      picks[i] = pick(sums);
      before = i;
    }
    for (int axis = variables.length - 1; axis >= 0; axis--) {
      int[] column = sampleBuffer.columns()[variables[axis]];
      int count = levels[variables[axis]];
      for (int i = 0; i < picks.length; i++) {
        int rest = count == 2 ? picks[i] >> 1 : picks[i] / count;
        column[own[i]] = picks[i] - rest * count;
        picks[i] = rest;
      }
    }
  }

  private int[] places() {
    int[] places = new int[own.length];
    Arrays.setAll(places, i -> i);
    return places;
  }

  private Fibres fibres(ScaledTable table, int[] scope, int[] variables, int states) {
    long[] strides = new long[variables.length];
    long[] starts = new long[own.length];
    long stride = 1;
    for (int axis = scope.length - 1; axis >= 0; stride *= levels[scope[axis--]]) {
      int open = variables.length - 1;
      while (open >= 0 && variables[open] != scope[axis]) {
        open--;
      }
      if (open >= 0) {
        strides[open] = stride;
        continue;
      }
      int[] column = sampleBuffer.columns()[scope[axis]];
      for (int i = 0; i < starts.length; i++) {
        starts[i] += stride * column[own[i]];
      }
    }
    long[] offsets = new long[states];
    for (int axis = variables.length - 1, filled = 1;
        axis >= 0;
        filled *= levels[variables[axis--]]) {
      for (int i = filled; i < filled * levels[variables[axis]]; i++) {
        offsets[i] = offsets[i - filled] + strides[axis];
      }
    }
    return new Fibres(workspace, table, starts, offsets);
  }

  /** Replaces the first factors by the running sums of the products. */
  private static void accumulate(double[] sums, double[] others, Domain domain) {
    double sum = 0;
    if (domain == Domain.LINEAR) {
      for (int s = 0; s < sums.length; s++) {
        sum += sums[s] * others[s];
        sums[s] = sum;
      }
      return;
    }
    for (int s = 0; s < sums.length; s++) {
      sums[s] += others[s];
    }
    CumulativeWeights.accumulate(sums);
  }

  private int pick(double[] sums) {
    return CumulativeWeights.locate(sums, random.nextDouble());
  }
}
