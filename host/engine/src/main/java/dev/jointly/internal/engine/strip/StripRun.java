package dev.jointly.internal.engine.strip;

import static dev.jointly.internal.engine.strip.TransferMatrix.UNIT;

import dev.jointly.internal.engine.strip.StripSum.Value;
import java.util.Optional;

/**
 * One run along a strip. After m columns from each end, Z = xₘ′ D (K D)ᵖ xₘ, where xₘ = (K D)ᵐ x₀
 * and p = n − 1 − 2m. The run sweeps two columns at a time, since a cold antiferromagnet has period
 * 2, and looks for a bound whenever the growth of one entry seems to have settled. That guess only
 * chooses when to look. No result rests on it.
 */
final class StripRun {
  /** The bounds that a Gauss rule has to meet, in log Z and for each column of the strip. */
  private static final double TRUNCATION = 5e-13;

  private static final double ROUNDING = 2e-12;

  /** The bound on the largest eigenvalue, to the power p, may be e to this power too large. */
  private static final double MAX_SLACK = 4;

  private static final double MIN_SLACK = 0.25;

  /** The ratios xₘ₊₂/xₘ of all states spread up to about this many times as far as that of one. */
  private static final double SPREAD = 8;

  /** That of one state is typically this many times the norm of the residual. */
  private static final double NORM_RATIO = 100;

  /** A Lanczos step costs about three sweeps. It gains less where two contract by this much. */
  private static final double FAST_CONTRACTION = 0.05;

  /** With a smaller power left, sweeping to the middle is as quick as a Gauss rule. */
  private static final int MIN_POWER = 20;

  private static final double LN2 = 0.6931471805599453;

  /** The slots of xₘ, and of xₘ₊₂ when that is made beside it. */
  private static final int X = 4;

  private static final int NEXT = 3;

  /**
   * A proof that xⱼ₊₂/xⱼ is within a factor exp(±error) of exp(logGrowth), for every state and
   * every j from {@code columns} on.
   */
  record Stationary(int columns, double logGrowth, double error) {}

  private final Strip strip;
  private final TransferMatrix matrix;
  private final String backend;
  private int columns;

  /** The stored vector is xₘ over 2 to this power. */
  private long halvings;

  private double first = 1;

  /** The log of the first entry's latest growth, its latest change, and how that has shrunk. */
  private double logGrowth = Double.POSITIVE_INFINITY;

  private double change = Double.POSITIVE_INFINITY;
  private double contraction = 1;

  /** No bound is looked for before this column. Each failure puts it further off. */
  private int nextTry = 4;

  StripRun(Strip strip, TransferMatrix matrix, String backend) {
    this.backend = backend;
    this.strip = strip;
    this.matrix = matrix;
    matrix.boundary(X);
  }

  /** Log Z, unless it takes more than so many columns. */
  Optional<Value> logZ(double maxColumns) {
    for (; power() >= 4; advance()) {
      if (columns > maxColumns) {
        return Optional.empty();
      }
      int power = power() - 4;
      double deviation = change * contraction;
      double residual = deviation * contraction / NORM_RATIO;
      boolean sweepsGainMore =
          contraction < FAST_CONTRACTION
              && residual * power > Math.sqrt(TRUNCATION * strip.length());
      if (columns >= nextTry
          && power >= MIN_POWER
          && SPREAD * deviation * power <= 2 * MAX_SLACK
          && !sweepsGainMore) {
        double slack = Math.clamp(4 * SPREAD * deviation * power, MIN_SLACK, MAX_SLACK);
        Optional<Value> value = byLanczos(power, slack);
        if (value.isPresent()) {
          return value;
        }
      }
    }
    return Optional.of(meetInTheMiddle());
  }

  /** The first place found from which the vectors only grow, if there is one by so many columns. */
  Optional<Stationary> stationary(double maxColumns) {
    double tolerance = 2 * matrix.sweepError();
    for (; columns <= maxColumns; advance()) {
      if (columns >= nextTry
          && (SPREAD * change * contraction <= tolerance || change <= tolerance)) {
        double growth = lookAhead() / first;
        if (matrix.isAtMost(NEXT, growth * (1 + tolerance), X)
            && matrix.isAtMost(X, (1 + tolerance) / growth, NEXT)) {
          double log = StrictMath.log(Math.scalb(growth, Math.getExponent(first)));
          double rounding = 2 * (matrix.sweepError() + matrix.weightError() + Math.ulp(log));
          return Optional.of(new Stationary(columns, log, tolerance + rounding + 8 * UNIT));
        }
        nextTry = columns + columns / 4;
      }
    }
    return Optional.empty();
  }

  private int power() {
    return strip.length() - 1 - 2 * columns;
  }

  private void advance() {
    int exponent = Math.getExponent(first);
    matrix.advance(2, -exponent, X, X);
    double before = Math.scalb(first, -exponent);
    first = matrix.first(X);
    halvings += exponent;
    columns += 2;
    double log = StrictMath.log(first / before);
    double latest = Math.abs(log - logGrowth);
    contraction = latest < change && Double.isFinite(change) ? latest / change : 1;
    change = latest;
    logGrowth = log;
  }

  /** Makes xₘ₊₂ beside xₘ, rescaled as {@link #advance} would, and returns its first entry. */
  private double lookAhead() {
    matrix.advance(2, -Math.getExponent(first), X, NEXT);
    return matrix.first(NEXT);
  }

  /**
   * Collatz and Wielandt: if x > 0 and (K D)² x ≤ b² x in every entry, no eigenvalue is larger than
   * b in size. A phase that is still too faint to show in Z, but is gaining, breaks this test.
   */
  private Optional<Value> byLanczos(int power, double slack) {
    int exponent = Math.getExponent(first);
    double ahead = lookAhead();
    double growth = ahead / first * StrictMath.exp(2 * slack / power);
    if (!matrix.isAtMost(NEXT, growth, X)) {
      nextTry = columns + columns / 4;
      return Optional.empty();
    }
    nextTry = 2 * columns + GaussRule.MAX_STEPS;
    double bound = Math.sqrt(Math.scalb(growth, exponent)) * (1 + 2 * matrix.sweepError());
    int scale = Math.getExponent(bound);
    double unit = Math.scalb(bound, -scale);

    // The slots of a vector and the one before it are 1 and 2, each with a spare one beside it.
    int current = 2;
    matrix.symmetrise(-Math.getExponent(ahead), NEXT, current);
    double start = matrix.dot(current, current);
    double squaredNorm = start;
    double squaredBeta = 0;
    GaussRule rule = new GaussRule(matrix.sweepError(), matrix.dotError());
    for (int step = 1; rule.canGrow() && (step == 1 || 6 * step < power); step++) {
      int previous = 3 - current;
      int beside = current == 2 ? 3 : 0;
      matrix.apply(-scale, current, step == 1 ? beside : 3 - beside);
      if (step > 1) {
        matrix.addMultiple(3 - beside, -squaredBeta, previous, beside);
      }
      double alpha = matrix.dot(beside, current) / squaredNorm;
      matrix.addMultiple(beside, -alpha, current, previous);
      current = previous;
      double next = matrix.dot(current, current);
      squaredBeta = next / squaredNorm;
      squaredNorm = next;
      rule.add(alpha / unit, Math.sqrt(squaredBeta) / unit);
      GaussRule.Estimate estimate = rule.estimate(power);
      double allowed = estimate.value() * strip.length();
      if (estimate.truncation() <= TRUNCATION * allowed
          && estimate.rounding() <= ROUNDING * allowed) {
        double relative = (estimate.truncation() + estimate.rounding()) / estimate.value();
        long twos = 2 * (halvings + exponent + Math.getExponent(ahead)) + (long) power * scale;
        double log = StrictMath.log(start * estimate.value()) + power * StrictMath.log(unit);
        return Optional.of(value(twos, log, -StrictMath.log1p(-relative), columns + 2, step));
      }
    }
    return Optional.empty();
  }

  private Value meetInTheMiddle() {
    if (power() >= 2) {
      matrix.advance(1, -Math.getExponent(first), X, X);
      halvings += Math.getExponent(first);
      first = matrix.first(X);
      columns++;
    }
    int exponent = Math.getExponent(first);
    matrix.symmetrise(-exponent, X, X);
    if (power() == 1) {
      matrix.apply(0, X, NEXT);
    }
    double sum = matrix.dot(X, power() == 1 ? NEXT : X);
    return value(2 * (halvings + exponent), StrictMath.log(sum), 0, columns, 0);
  }

  /** The value twos·log 2 + log, with the rounding of the sweeps and weights added to its error. */
  private Value value(long twos, double log, double error, int swept, int steps) {
    double logZ = (double) twos * LN2 + log;
    double rounding =
        (2.0 * swept + 3) * matrix.sweepError()
            + (strip.length() + 2.0) * matrix.weightError()
            + matrix.dotError()
            + 4 * Math.ulp(Math.abs(logZ) + Math.abs(log) + MAX_SLACK);
    return new Value(logZ, error + rounding, backend, swept, steps);
  }
}
