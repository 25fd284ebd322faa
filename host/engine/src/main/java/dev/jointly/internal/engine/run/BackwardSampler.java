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

  /** Products of links' ratios are normal doubles if their logs span no more than this. */
  private static final double MAX_LINK_RANGE = 700;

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
    store(variables, picks);
  }

  /** How many draws the current slice makes. */
  int count() {
    return own.length;
  }

  /**
   * Draws two-valued variables from a linear table, each linked by [1, 1; 1, r] to a variable that
   * has been drawn.
   */
  void drawLinked(
      int[] variables, ScaledTable table, int[] scope, int[] linked, double[] logRatios) {
    int states = 1 << variables.length;
    Fibres fibres = fibres(table, scope, variables, states);
    int[] ones = new int[own.length];
    for (int variable : linked) {
      int[] column = sampleBuffer.columns()[variable];
      for (int i = 0; i < ones.length; i++) {
        ones[i] = 2 * ones[i] + column[own[i]];
      }
    }
    // The links' weight depends on the places where both ends are 1.
    double[] logs = new double[states];
    double top = 0;
    for (int s = 1; s < states; s++) {
      logs[s] = logs[s & (s - 1)] + logRatios[linked.length - 1 - Integer.numberOfTrailingZeros(s)];
      top = Math.max(top, logs[s]);
    }
    double[] ratios = Arrays.stream(logRatios).map(StrictMath::exp).toArray();
    double[] weights = new double[states];
    weights[0] = 1;
    for (int s = 1; s < states; s++) {
      weights[s] =
          weights[s & (s - 1)] * ratios[linked.length - 1 - Integer.numberOfTrailingZeros(s)];
    }
    double fall =
        -Arrays.stream(logRatios).filter(log -> log < 0 && log > Double.NEGATIVE_INFINITY).sum();
    boolean linear = top + fall <= MAX_LINK_RANGE;
    double[] sums = new double[states];
    int[] order = places();
    int[] picks = new int[own.length];
    for (int i : order) {
      fibres.read(order, i, sums);
      if (!linear || !accumulateLinked(sums, weights, ones[i])) {
        fibres.read(order, i, sums);
        for (int s = 0; s < states; s++) {
          sums[s] = StrictMath.log(sums[s]) + logs[s & ones[i]];
        }
        CumulativeWeights.accumulate(sums);
      }
      picks[i] = pick(sums);
    }
    store(variables, picks);
  }

  /** Makes running sums, and returns whether their total shows that none has left the range. */
  private static boolean accumulateLinked(double[] sums, double[] weights, int ones) {
    double sum = 0;
    for (int s = 0; s < sums.length; s++) {
      sum += sums[s] * weights[s & ones];
      sums[s] = sum;
    }
    return sum > 0x1p-950 && sum < Double.POSITIVE_INFINITY;
  }

  private void store(int[] variables, int[] picks) {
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
