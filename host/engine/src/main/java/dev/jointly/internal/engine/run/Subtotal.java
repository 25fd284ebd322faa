package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.ScaledLayout;
import dev.jointly.plan.Method;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * The sums over some of a job's slices. Slices and other subtotals are added in the order in which
 * they come, so a fixed order gives fixed bits.
 */
public final class Subtotal {
  /** Mass may be dropped if it is this far below Z: far less than Z's last bit. */
  private static final double NEGLIGIBLE = -45;

  private static final int SCALARS = 5;

  /** The sums are in units of exp(unit). */
  private double unit = Double.NEGATIVE_INFINITY;

  private CompensatedSum sum = CompensatedSum.ZERO;
  final double[][] marginals;
  final double[] margin;
  final double[] gradient;

  /** The log of a bound on the mass that would be dropped if every slice were like the worst. */
  private double loss = Double.NEGATIVE_INFINITY;

  private double rounding;

  /**
   * Whether terms cancel. A light slice may then have few digits, so the slices' relative errors
   * are averaged by their masses. Otherwise the greatest stands for all.
   */
  private final boolean signed;

  /** The subtotal of no slice. */
  public Subtotal(Job job) {
    signed = job.program().method() == Method.EVEN_ODD;
    int[] levels = job.graph().levels();
    marginals = new double[job.goal().marginals() ? levels.length : 0][];
    for (int v = 0; v < marginals.length; v++) {
      marginals[v] = new double[levels[v]];
    }
    int cells = 1;
    for (int variable : job.goal().kept()) {
      cells = Math.multiplyExact(cells, levels[variable]);
    }
    margin = new double[cells];
    gradient = new double[job.program().gradient().entries()];
  }

  /** The subtotal that gave these {@link #numbers}. */
  public Subtotal(Job job, double[] numbers) {
    this(job);
    DoubleBuffer in = DoubleBuffer.wrap(numbers);
    unit = in.get();
    sum = new CompensatedSum(in.get(), in.get());
    loss = in.get();
    rounding = in.get();
    for (double[] marginal : marginals) {
      in.get(marginal);
    }
    in.get(margin).get(gradient);
  }

  /** All that this holds, to be stored or sent. Checkpoints depend on the order. */
  public double[] numbers() {
    DoubleBuffer out = DoubleBuffer.allocate(size());
    out.put(unit).put(sum.high()).put(sum.low()).put(loss).put(rounding);
    for (double[] marginal : marginals) {
      out.put(marginal);
    }
    return out.put(margin).put(gradient).array();
  }

  /** How many {@link #numbers} there are. */
  public int size() {
    return SCALARS
        + margin.length
        + gradient.length
        + Arrays.stream(marginals).mapToInt(row -> row.length).sum();
  }

  /** Adds the subtotal of other slices. */
  public void add(Subtotal other) {
    note(other.loss, other.rounding, other.logSum());
    add(other.unit, other.sum, other.marginals, other.margin, other.gradient);
  }

  /** Adds the finished sums over other states of the same graph. */
  public void add(Sums other) {
    note(Double.NEGATIVE_INFINITY, other.rounding(), other.logZ());
    add(
        other.logZ(),
        new CompensatedSum(1, 0),
        other.marginals(),
        other.margin(),
        other.gradient());
  }

  private void add(
      double otherUnit,
      CompensatedSum otherSum,
      double[][] shares,
      double[] cells,
      double[] otherGradient) {
    if (otherUnit != Double.NEGATIVE_INFINITY) {
      double weight = add(otherUnit, otherSum, shares, otherGradient);
      for (int i = 0; i < margin.length; i++) {
        margin[i] += weight * cells[i];
      }
    }
  }

  /** Adds all but the margin, from finite units, and returns the weight that the margin needs. */
  double add(double otherUnit, CompensatedSum otherSum, double[][] shares, double[] otherGradient) {
    if (otherUnit > unit) {
      // The headroom makes this rare, whatever order the slices come in.
      double next =
          unit == Double.NEGATIVE_INFINITY || otherUnit > unit + 600 ? otherUnit : otherUnit + 30;
      rescale(StrictMath.exp(unit - next));
      unit = next;
    }
    double weight = StrictMath.exp(otherUnit - unit);
    sum = sum.plus(new CompensatedSum(weight * otherSum.high(), weight * otherSum.low()));
    for (int v = 0; v < marginals.length; v++) {
      for (int level = 0; level < marginals[v].length; level++) {
        marginals[v][level] += weight * shares[v][level];
      }
    }
    for (int i = 0; i < gradient.length; i++) {
      gradient[i] += weight * otherGradient[i];
    }
    return weight;
  }

  /** Notes the loss and the error of a mass that is about to be added. */
  void note(double logLoss, double relativeError, double logMass) {
    loss = Math.max(loss, logLoss);
    if (!signed) {
      rounding = Math.max(rounding, relativeError);
    } else if (logMass != Double.NEGATIVE_INFINITY) {
      double odds = StrictMath.exp(logSum() - logMass);
      rounding = rounding / (1 + 1 / odds) + relativeError / (1 + odds);
    }
  }

  private double logSum() {
    return unit + StrictMath.log(sum.value());
  }

  /** Marks the sums as worthless, since the weights were too far apart for the method. */
  void giveUp() {
    loss = Double.POSITIVE_INFINITY;
  }

  /** Whether some slice's method gave up, so that no further slice can help. */
  public boolean gaveUp() {
    return loss == Double.POSITIVE_INFINITY;
  }

  private void rescale(double factor) {
    sum = new CompensatedSum(sum.high() * factor, sum.low() * factor);
    for (double[] marginal : marginals) {
      scale(marginal, factor);
    }
    scale(margin, factor);
    scale(gradient, factor);
  }

  static void scale(double[] values, double factor) {
    for (int i = 0; i < values.length; i++) {
      values[i] *= factor;
    }
  }

  /**
   * The totals, or nothing if the mass that may have been dropped could show in them, or too much
   * has cancelled. This subtotal is used up.
   */
  public Optional<Sums> finish() {
    double logZ = logSum();
    if (loss > logZ + NEGLIGIBLE || (signed && rounding > 2 * ScaledLayout.MAX_ERROR)) {
      return Optional.empty();
    }
    if (logZ != Double.NEGATIVE_INFINITY) {
      rescale(1 / sum.value());
    }
    return Optional.of(new Sums(logZ, marginals, margin, gradient, rounding));
  }
}
