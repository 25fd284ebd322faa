package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.kernels.Domain;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/** Collects what a slice outputs, and adds it to a subtotal when the slice ends. */
final class SliceAccumulator {
  private static final CompensatedSum ONE = new CompensatedSum(1, 0);

  private final int[] levels;
  private final int[] state;
  private final Program program;
  private final int[] kept;
  private final Subtotal subtotal;

  /** The log of the slice's three-group sum, and of all its other factors. */
  private double truncated;

  private CompensatedSum rest = CompensatedSum.ZERO;
  private double loss = Double.NEGATIVE_INFINITY;
  private double rounding;
  final double[][] beliefs;

  /** The factors' marginals within the slice. */
  final double[] gradient;

  private int[] resultVariables = {};
  private double[] result = {1};

  SliceAccumulator(Job job, int[] state, Subtotal subtotal) {
    this.state = state;
    this.subtotal = subtotal;
    levels = job.graph().levels();
    program = job.program();
    kept = job.goal().kept().stream().mapToInt(Integer::intValue).toArray();
    gradient = new double[subtotal.gradient.length];
    beliefs = new double[subtotal.marginals.length][];
    for (int v = 0; v < beliefs.length; v++) {
      beliefs[v] = new double[levels[v]];
    }
  }

  void addRounding(double relativeError) {
    rounding += relativeError;
  }

  void boundLoss(double logMass) {
    loss = Math.max(loss, logMass);
  }

  void result(Step.Result step, ScaledTable table) {
    double[] shares = table.read();
    CompensatedSum log = table.scale.plus(normalise(shares, table));
    if (step.truncated()) {
      truncated = log.value();
    } else {
      rest = rest.plus(log);
    }
    if (step.variables().length > 0) {
      resultVariables = step.variables();
      result = shares;
    }
  }

  /** Sums out the slowest variable again and again, reading its margin on the way. */
  void belief(int[] variables, ScaledTable table) {
    double[] shares = table.read();
    normalise(shares, table);
    int size = shares.length;
    for (int variable : variables) {
      size /= levels[variable];
      for (int level = 0; level < levels[variable]; level++) {
        double share = 0;
        for (int i = 0; i < size; i++) {
          share += shares[level * size + i];
          shares[i] += level == 0 ? 0 : shares[level * size + i];
        }
        beliefs[variable][level] = share;
      }
    }
  }

  /** Turns a table's entries into shares of their sum, and returns the log of that sum. */
  private static double normalise(double[] entries, ScaledTable table) {
    double top = table.domain.zero();
    for (double entry : entries) {
      top = entry > top ? entry : top;
    }
    if (top == table.domain.zero()) {
      Arrays.fill(entries, 0);
      return Double.NEGATIVE_INFINITY;
    }
    CompensatedSum total = CompensatedSum.ZERO;
    for (int i = 0; i < entries.length; i++) {
      entries[i] = table.domain == Domain.LOG ? StrictMath.exp(entries[i] - top) : entries[i] / top;
      total = total.plus(entries[i]);
    }
    Subtotal.scale(entries, 1 / total.value());
    return table.logOf(top) + StrictMath.log(total.value());
  }

  /** The log of the current slice's sum, once its results are in. */
  double sliceLog() {
    return rest.plus(truncated).value();
  }

  void endSlice() {
    double log = sliceLog();
    if (loss != Double.NEGATIVE_INFINITY) {
      loss += rest.value() + StrictMath.log(program.slices());
    }
    subtotal.note(loss, rounding, log);
    if (log != Double.NEGATIVE_INFINITY) {
      add(log);
    }
    Arrays.fill(gradient, 0);
    truncated = 0;
    rest = CompensatedSum.ZERO;
    loss = Double.NEGATIVE_INFINITY;
    rounding = 0;
  }

  private void add(double log) {
    if (beliefs.length > 0) {
      for (int variable : program.sliced()) {
        Arrays.fill(beliefs[variable], 0);
        beliefs[variable][state[variable]] = 1;
      }
      program.mirrorImages().forEach((variable, image) -> beliefs[variable] = beliefs[image]);
    }
    double weight = subtotal.add(log, ONE, beliefs, gradient);
    for (double share : result) {
      int index = 0;
      for (int variable : kept) {
        index = index * levels[variable] + state[variable];
      }
      subtotal.margin[index] += weight * share;
      Slices.advance(state, resultVariables, resultVariables.length, levels);
    }
  }

  /** Writes what the slice has output so far. */
  void save(DataOutput out) throws IOException {
    ArrayCodec.write(out, truncated, rest.high(), rest.low(), loss, rounding);
    for (double[] belief : beliefs) {
      ArrayCodec.write(out, belief);
    }
    ArrayCodec.write(out, resultVariables);
    ArrayCodec.write(out, result);
    ArrayCodec.write(out, gradient);
  }

  void restore(DataInput in) throws IOException {
    double[] logs = ArrayCodec.doubles(in);
    truncated = logs[0];
    rest = new CompensatedSum(logs[1], logs[2]);
    loss = logs[3];
    rounding = logs[4];
    for (int v = 0; v < beliefs.length; v++) {
      beliefs[v] = ArrayCodec.doubles(in);
    }
    resultVariables = ArrayCodec.ints(in);
    result = ArrayCodec.doubles(in);
    System.arraycopy(ArrayCodec.doubles(in), 0, gradient, 0, gradient.length);
  }
}
