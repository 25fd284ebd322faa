package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.VectorOperators.GT;

import dev.jointly.kernels.DensePass;
import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;

/**
 * The dense passes with a row in each lane, and four columns at a time. Where fewer are left, the
 * last column stands in for the others. Rows after the last whole vector are taken one by one.
 */
final class SimdDensePass implements DensePass {
  /** A Gram matrix reads each column many times, so it takes as many rows as stay in the cache. */
  private static final int BLOCK = 512;

  /** Where a thread stores vectors, to add up their lanes. */
  private static final ThreadLocal<double[]> LANES =
      ThreadLocal.withInitial(() -> new double[8 * COUNT]);

  @Override
  public void times(double[][] columns, int rows, double[] v, double[] out) {
    int whole = rows & -COUNT;
    if (columns.length == 0) {
      Arrays.fill(out, 0, rows, 0);
      return;
    }
    setFive(columns, whole, v, out);
    for (int c = 5; c < columns.length; c += 4) {
      addFour(columns, c, whole, v, out);
    }
    for (int r = whole; r < rows; r++) {
      out[r] = 0;
      for (int c = 0; c < columns.length; c++) {
        out[r] += v[c] * columns[c][r];
      }
    }
  }

  /** The first pass need not read the output, and so has a load to spare for a fifth column. */
  private static void setFive(double[][] columns, int rows, double[] v, double[] out) {
    int last = columns.length - 1;
    double[] x0 = columns[0];
    double[] x1 = columns[Math.min(1, last)];
    double[] x2 = columns[Math.min(2, last)];
    double[] x3 = columns[Math.min(3, last)];
    double[] x4 = columns[Math.min(4, last)];
    DoubleVector v0 = broadcast(SPECIES, v[0]);
    DoubleVector v1 = broadcast(SPECIES, last < 1 ? 0 : v[1]);
    DoubleVector v2 = broadcast(SPECIES, last < 2 ? 0 : v[2]);
    DoubleVector v3 = broadcast(SPECIES, last < 3 ? 0 : v[3]);
    DoubleVector v4 = broadcast(SPECIES, last < 4 ? 0 : v[4]);
    for (int r = 0; r < rows; r += COUNT) {
      DoubleVector sum = fromArray(SPECIES, x0, r).mul(v0);
      sum = fromArray(SPECIES, x1, r).fma(v1, sum);
      sum = fromArray(SPECIES, x2, r).fma(v2, sum);
      sum = fromArray(SPECIES, x3, r).fma(v3, sum);
      fromArray(SPECIES, x4, r).fma(v4, sum).intoArray(out, r);
    }
  }

  private static void addFour(double[][] columns, int c, int rows, double[] v, double[] out) {
    int last = columns.length - 1;
    double[] x0 = columns[c];
    double[] x1 = columns[Math.min(c + 1, last)];
    double[] x2 = columns[Math.min(c + 2, last)];
    double[] x3 = columns[Math.min(c + 3, last)];
    DoubleVector v0 = broadcast(SPECIES, v[c]);
    DoubleVector v1 = broadcast(SPECIES, c + 1 > last ? 0 : v[c + 1]);
    DoubleVector v2 = broadcast(SPECIES, c + 2 > last ? 0 : v[c + 2]);
    DoubleVector v3 = broadcast(SPECIES, c + 3 > last ? 0 : v[c + 3]);
    for (int r = 0; r < rows; r += COUNT) {
      DoubleVector sum = fromArray(SPECIES, x0, r).fma(v0, fromArray(SPECIES, out, r));
      sum = fromArray(SPECIES, x1, r).fma(v1, sum);
      sum = fromArray(SPECIES, x2, r).fma(v2, sum);
      fromArray(SPECIES, x3, r).fma(v3, sum).intoArray(out, r);
    }
  }

  @Override
  public void addDots(double[][] columns, int rows, double[] u, double[] sums) {
    int whole = rows & -COUNT;
    double[] lanes = LANES.get();
    for (int c = 0; c < columns.length; c += 4) {
      fourDots(columns, c, whole, u, lanes);
      for (int k = c; k < Math.min(c + 4, columns.length); k++) {
        double sum = total(lanes, k - c);
        for (int r = whole; r < rows; r++) {
          sum += columns[k][r] * u[r];
        }
        sums[k] += sum;
      }
    }
  }

  private static void fourDots(double[][] columns, int c, int rows, double[] u, double[] lanes) {
    int last = columns.length - 1;
    double[] x0 = columns[c];
    double[] x1 = columns[Math.min(c + 1, last)];
    double[] x2 = columns[Math.min(c + 2, last)];
    double[] x3 = columns[Math.min(c + 3, last)];
    DoubleVector s0 = broadcast(SPECIES, 0.0);
    DoubleVector s1 = s0;
    DoubleVector s2 = s0;
    DoubleVector s3 = s0;
    for (int r = 0; r < rows; r += COUNT) {
      DoubleVector factor = fromArray(SPECIES, u, r);
      s0 = fromArray(SPECIES, x0, r).fma(factor, s0);
      s1 = fromArray(SPECIES, x1, r).fma(factor, s1);
      s2 = fromArray(SPECIES, x2, r).fma(factor, s2);
      s3 = fromArray(SPECIES, x3, r).fma(factor, s3);
    }
    s0.intoArray(lanes, 0);
    s1.intoArray(lanes, COUNT);
    s2.intoArray(lanes, 2 * COUNT);
    s3.intoArray(lanes, 3 * COUNT);
  }

  @Override
  public void addGram(double[][] columns, int rows, double[] weights, double[] sums) {
    int n = columns.length;
    int whole = rows & -COUNT;
    double[] lanes = LANES.get();
    for (int from = 0; from < whole; from += BLOCK) {
      for (int i = 0; i < n; i += 2) {
        for (int j = 0; j <= i; j += 4) {
          tile(columns, i, j, from, Math.min(from + BLOCK, whole), weights, lanes);
          for (int a = i; a < Math.min(i + 2, n); a++) {
            for (int b = j; b < Math.min(j + 4, a + 1); b++) {
              sums[a * n + b] += total(lanes, 4 * (a - i) + b - j);
            }
          }
        }
      }
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        for (int r = whole; r < rows; r++) {
          sums[i * n + j] += weights[r] * columns[i][r] * columns[j][r];
        }
        sums[j * n + i] = sums[i * n + j];
      }
    }
  }

  /** The products of two columns from i with four from j. */
  private static void tile(
      double[][] columns, int i, int j, int from, int to, double[] weights, double[] lanes) {
    int last = columns.length - 1;
    double[] upper = columns[i];
    double[] lower = columns[Math.min(i + 1, last)];
    double[] x0 = columns[j];
    double[] x1 = columns[Math.min(j + 1, last)];
    double[] x2 = columns[Math.min(j + 2, last)];
    double[] x3 = columns[Math.min(j + 3, last)];
    DoubleVector s0 = broadcast(SPECIES, 0.0);
    DoubleVector s1 = s0;
    DoubleVector s2 = s0;
    DoubleVector s3 = s0;
    DoubleVector s4 = s0;
    DoubleVector s5 = s0;
    DoubleVector s6 = s0;
    DoubleVector s7 = s0;
    for (int r = from; r < to; r += COUNT) {
      DoubleVector weight = fromArray(SPECIES, weights, r);
      DoubleVector a = fromArray(SPECIES, upper, r).mul(weight);
      DoubleVector b = fromArray(SPECIES, lower, r).mul(weight);
      DoubleVector x = fromArray(SPECIES, x0, r);
      s0 = x.fma(a, s0);
      s4 = x.fma(b, s4);
      x = fromArray(SPECIES, x1, r);
      s1 = x.fma(a, s1);
      s5 = x.fma(b, s5);
      x = fromArray(SPECIES, x2, r);
      s2 = x.fma(a, s2);
      s6 = x.fma(b, s6);
      x = fromArray(SPECIES, x3, r);
      s3 = x.fma(a, s3);
      s7 = x.fma(b, s7);
    }
    s0.intoArray(lanes, 0);
    s1.intoArray(lanes, COUNT);
    s2.intoArray(lanes, 2 * COUNT);
    s3.intoArray(lanes, 3 * COUNT);
    s4.intoArray(lanes, 4 * COUNT);
    s5.intoArray(lanes, 5 * COUNT);
    s6.intoArray(lanes, 6 * COUNT);
    s7.intoArray(lanes, 7 * COUNT);
  }

  /** The sum of one stored vector's lanes, in a fixed order. */
  private static double total(double[] lanes, int vector) {
    double sum = 0;
    for (int lane = 0; lane < COUNT; lane++) {
      sum += lanes[vector * COUNT + lane];
    }
    return sum;
  }

  @Override
  public void addLagged(double[] factors, double[] x, int lag, int rows, double[] out) {
    int r = lag;
    for (; r <= rows - COUNT; r += COUNT) {
      fromArray(SPECIES, factors, r)
          .fma(fromArray(SPECIES, x, r - lag), fromArray(SPECIES, out, r))
          .intoArray(out, r);
    }
    for (; r < rows; r++) {
      out[r] += factors[r] * x[r - lag];
    }
  }

  @Override
  public void exp(double[] x, int rows, double factor, double[] out) {
    int whole = rows & -COUNT;
    wholeExp(x, whole, factor, out);
    for (int r = whole; r < rows; r++) {
      out[r] = Math.exp(Math.clamp(factor * x[r], -MAX_ARGUMENT, MAX_ARGUMENT));
    }
  }

  private static void wholeExp(double[] values, int rows, double factor, double[] out) {
    for (int at = 0; at < rows; at += COUNT) {
      DoubleVector x = fromArray(SPECIES, values, at).mul(factor);
      x.blend(-MAX_ARGUMENT, x.lt(-MAX_ARGUMENT))
          .blend(MAX_ARGUMENT, x.compare(GT, MAX_ARGUMENT))
          .intoArray(out, at);
    }
    for (int at = 0; at < rows; at += COUNT) {
      Entrywise.exp(fromArray(SPECIES, out, at)).intoArray(out, at);
    }
  }
}
