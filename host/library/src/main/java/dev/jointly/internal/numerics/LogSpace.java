package dev.jointly.internal.numerics;

import java.util.Arrays;

/** Sums of numbers that are held as their logs. */
public final class LogSpace {
  private LogSpace() {}

  /** log Σ exp(log), of at least one. */
  public static double sum(double... logs) {
    double most = Arrays.stream(logs).max().orElseThrow();
    return Double.isInfinite(most)
        ? most
        : most + Math.log(Arrays.stream(logs).map(log -> Math.exp(log - most)).sum());
  }

  /** log(exp(a) + exp(b)). */
  public static double add(double a, double b) {
    double most = Math.max(a, b);
    double gap = Math.abs(a - b);
    return gap < 40 ? most + Math.log1p(Math.exp(-gap)) : most + (gap < 750 ? Math.exp(-gap) : 0);
  }
}
