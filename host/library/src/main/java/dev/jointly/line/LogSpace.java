package dev.jointly.line;

/** Sums of numbers that are held as their logs. */
public final class LogSpace {
  private LogSpace() {}

  /** log(exp(a) + exp(b)). */
  public static double add(double a, double b) {
    double most = Math.max(a, b);
    double gap = Math.abs(a - b);
    return gap < 40 ? most + Math.log1p(Math.exp(-gap)) : most + (gap < 750 ? Math.exp(-gap) : 0);
  }
}
