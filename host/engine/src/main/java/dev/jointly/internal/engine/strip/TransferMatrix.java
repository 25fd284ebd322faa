package dev.jointly.internal.engine.strip;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A strip's transfer matrix, and the algebra of vectors over a column's states, from a workspace's
 * kernels. The vectors lie side by side in numbered slots. T = D^½ K D^½ is the symmetric form.
 */
final class TransferMatrix {
  static final int SLOTS = 5;

  /** The unit roundoff. */
  static final double UNIT = 0x1p-53;

  /** The largest {@link Strip#logRange} that stays within the normal doubles. */
  static final double MAX_LOG_RANGE = 700;

  /** One stage of an inner product adds so many terms, which keeps its rounding error small. */
  private static final int DEPTH = 16;

  /** The stages end at this many partial sums. */
  private static final int PARTIAL_SUMS = 256;

  private final Strip strip;
  private final Workspace workspace;
  private final Runnable afterSweep;
  private final long size;
  private final double[] ratios;

  /** The small tables whose products are D^½ and D. */
  private final List<Sweep.Weights> halves = new ArrayList<>();

  private final List<Sweep.Weights> wholes = new ArrayList<>();

  /** Where the coefficients of a combination lie. The partial sums come after them. */
  private final long coefficients;

  /** Calls {@code afterSweep} for each column that it sweeps. */
  TransferMatrix(Strip strip, Workspace workspace, Runnable afterSweep) {
    this.strip = strip;
    this.workspace = workspace;
    this.afterSweep = afterSweep;
    int width = strip.width();
    size = 1L << width;
    coefficients = SLOTS * size;
    ratios = new double[width];
    Arrays.fill(ratios, StrictMath.exp(strip.along()));
    for (int pair = 0; pair < strip.pairs(); pair++) {
      double[] half = strip.logWeights(pair);
      double[] whole = new double[half.length];
      for (int i = 0; i < half.length; i++) {
        half[i] = StrictMath.exp(half[i] / 2);
        whole[i] = half[i] * half[i];
      }
      long axes = 1L << pair | 1L << (pair + 1) % width;
      halves.add(new Sweep.Weights(axes, half));
      wholes.add(new Sweep.Weights(axes, whole));
    }
  }

  /** The size of the workspace. */
  static long entries(int width) {
    long size = 1L << width;
    return SLOTS * size + Workspace.ALIGNMENT + Workspace.padded(2 * size / DEPTH);
  }

  /** A bound γ on a sweep's rounding: |fl(Tx) − Tx| ≤ γ·T|x| in every entry. */
  double sweepError() {
    return (2.0 * strip.width() + 4.0 * strip.pairs() + 2) * UNIT;
  }

  /** A bound on what rounding the weights themselves does to log Z, for each column. */
  double weightError() {
    double logs = strip.pairs() * Math.abs(strip.across());
    for (double field : strip.fields()) {
      logs += Math.abs(field);
    }
    return (3 * logs + 4.0 * strip.pairs() + 2.0 * strip.width()) * UNIT;
  }

  /** A bound η on an inner product's rounding: |fl(x′y) − x′y| ≤ η·|x|′|y|. */
  double dotError() {
    double roundings = 8;
    for (long terms = size; terms > PARTIAL_SUMS; terms /= DEPTH) {
      roundings += DEPTH;
    }
    return roundings * UNIT;
  }

  /** Writes x₀ into a slot other than the first two, which are overwritten. */
  void boundary(int slot) {
    int low = strip.width() / 2;
    double[] half = new double[1 << (strip.width() - low)];
    double weight = StrictMath.exp(strip.ends());
    half[0] = 1;
    for (int i = 1; i < half.length; i++) {
      half[i] = half[i & (i - 1)] * weight;
    }
    workspace.write(0, half, half.length);
    workspace.write(size, half, 1 << low);
    Product outer =
        new Product(new long[] {half.length, 1L << low}, new int[] {LEFT | OUT, RIGHT | OUT});
    workspace.product(outer, Domain.LINEAR, 0, size, slot * size);
  }

  /** Multiplies by 2^exponent·(K D)^columns. */
  void advance(int columns, int exponent, int from, int to) {
    List<Sweep> sweeps = new ArrayList<>();
    for (int column = 0; column < columns; column++) {
      sweeps.add(sweep(wholes, column == 0 ? exponent : 0, size - 1));
    }
    workspace.sweep(sweeps, from * size, to * size);
    sweeps.forEach(_ -> afterSweep.run());
  }

  /** Multiplies by 2^exponent·D^½. */
  void symmetrise(int exponent, int from, int to) {
    workspace.sweep(sweep(halves, exponent, 0), from * size, to * size);
  }

  /** Multiplies by 2^exponent·T. */
  void apply(int exponent, int from, int to) {
    workspace.sweep(
        List.of(sweep(halves, exponent, size - 1), sweep(halves, 0, 0)), from * size, to * size);
    afterSweep.run();
  }

  private Sweep sweep(List<Sweep.Weights> tables, int exponent, long mixed) {
    List<Sweep.Weights> scaled = new ArrayList<>(tables);
    double[] values = tables.getFirst().values().clone();
    for (int i = 0; i < values.length; i++) {
      values[i] = Math.scalb(values[i], exponent);
    }
    scaled.set(0, new Sweep.Weights(tables.getFirst().axes(), values));
    return new Sweep(ratios.length, scaled, mixed, ratios, true);
  }

  /** The entry of the column of zeros. */
  double first(int slot) {
    double[] entry = new double[1];
    workspace.read(slot * size, entry, 1);
    return entry[0];
  }

  /** Writes x + factor·y, where the slots of x and y are neighbours. */
  void addMultiple(int x, double factor, int y, int to) {
    workspace.write(coefficients, x < y ? new double[] {1, factor} : new double[] {factor, 1}, 2);
    Product shape = new Product(new long[] {2, size}, new int[] {LEFT | RIGHT, LEFT | OUT});
    workspace.product(shape, Domain.LINEAR, Math.min(x, y) * size, coefficients, to * size);
  }

  /** Whether fl(x − factor·y) ≤ 0 in every entry. The middle slot is overwritten. */
  boolean isAtMost(int x, double factor, int y) {
    addMultiple(x, -factor, y, SLOTS / 2);
    return workspace.extent(SLOTS / 2 * size, size, Domain.LINEAR).greatest() <= 0;
  }

  /** The inner product of two vectors. */
  double dot(int x, int y) {
    long terms = size;
    long left = x * size;
    long right = y * size;
    long out = coefficients + Workspace.ALIGNMENT;
    workspace.write(coefficients, new double[] {1}, 1);
    for (int both = LEFT | RIGHT; terms > PARTIAL_SUMS; both = LEFT) {
      long run = Math.min(terms / DEPTH, 32);
      long[] sizes = {terms / DEPTH / run, DEPTH, run};
      Product shape = new Product(sizes, new int[] {both | OUT, both, both | OUT}).joined();
      workspace.product(shape, Domain.LINEAR, left, right, out);
      terms /= DEPTH;
      left = out;
      right = coefficients;
      out += terms;
    }
    double[] partial = new double[(int) terms];
    double[] factors = new double[partial.length];
    workspace.read(left, partial, partial.length);
    if (terms == size) {
      workspace.read(right, factors, factors.length);
    } else {
      Arrays.fill(factors, 1);
    }
    CompensatedSum sum = CompensatedSum.ZERO;
    for (int i = 0; i < partial.length; i++) {
      sum = sum.plus(partial[i] * factors[i]);
    }
    return sum.value();
  }
}
