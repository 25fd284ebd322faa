package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.BitSet;

/** Arithmetic on vectors of parameters. */
public final class Vectors {
  private Vectors() {}

  /** The sum of products, over the length of {@code a}. */
  public static double dot(double[] a, double[] b) {
    double sum = 0;
    for (int k = 0; k < a.length; k++) {
      sum += a[k] * b[k];
    }
    return sum;
  }

  /** Adds {@code times · b} to {@code a}, and returns {@code a}. */
  public static double[] add(double[] a, double times, double[] b) {
    for (int k = 0; k < a.length; k++) {
      a[k] += times * b[k];
    }
    return a;
  }

  /** Adds {@code times · a·b′} to a matrix. */
  public static void addOuter(double[][] matrix, double times, double[] a, double[] b) {
    for (int k = 0; k < a.length; k++) {
      if (a[k] != 0) {
        add(matrix[k], times * a[k], b);
      }
    }
  }

  /** The Euclidean norm. */
  public static double norm(double[] a) {
    return Math.sqrt(dot(a, a));
  }

  /** A copy that is multiplied by a factor. */
  public static double[] scaled(double[] a, double factor) {
    return add(new double[a.length], factor, a);
  }

  /** A matrix times a vector. */
  public static double[] times(double[][] matrix, double[] vector) {
    return Arrays.stream(matrix).mapToDouble(row -> dot(row, vector)).toArray();
  }

  /** 1 at k, and 0 elsewhere. */
  public static double[] unit(int length, int k) {
    double[] unit = new double[length];
    unit[k] = 1;
    return unit;
  }

  /** A copy with 0 outside some coordinates. */
  static double[] restricted(double[] a, BitSet kept) {
    double[] copy = a.clone();
    for (int k = kept.nextClearBit(0); k < a.length; k = kept.nextClearBit(k + 1)) {
      copy[k] = 0;
    }
    return copy;
  }

  /** The largest absolute value. */
  public static double largest(double[] a) {
    double largest = 0;
    for (double value : a) {
      largest = Math.max(largest, Math.abs(value));
    }
    return largest;
  }
}
