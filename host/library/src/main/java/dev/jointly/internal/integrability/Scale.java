package dev.jointly.internal.integrability;

/**
 * A rate of growth as t → ∞: exp(exponent) · t^power · (log t)^logs · (log log t)^logLogs.
 *
 * @param exponent has exact coefficients, and only parts that outgrow log t
 */
record Scale(Series exponent, double power, double logs, double logLogs) {
  static final Scale ONE = of(0, 0, 0);
  static final Scale T = of(1, 0, 0);
  static final Scale LOG = of(0, 1, 0);
  static final Scale LOG_LOG = of(0, 0, 1);

  /** Exponents this close are one number, computed in two ways. */
  static final double ROUNDING = 1e-13;

  static Scale of(double power, double logs, double logLogs) {
    return new Scale(Series.ZERO, power, logs, logLogs);
  }

  Scale times(Scale other) {
    return new Scale(
        exponent.plus(other.exponent),
        Series.add(power, other.power),
        Series.add(logs, other.logs),
        Series.add(logLogs, other.logLogs));
  }

  Scale to(double p) {
    return new Scale(exponent.times(p), power * p, logs * p, logLogs * p);
  }

  /** 1, 0 or −1 as this grows faster than another, as fast, or more slowly. */
  int versus(Scale other) {
    if (!exponent.isZero() || !other.exponent.isZero()) {
      Series gap = exponent.plus(other.exponent.times(-1));
      if (!gap.isZero()) {
        return gap.sign();
      }
    }
    double gap = Series.add(power, -other.power);
    gap = gap != 0 ? gap : Series.add(logs, -other.logs);
    return (int) Math.signum(gap != 0 ? gap : Series.add(logLogs, -other.logLogs));
  }

  /** Whether it tends to infinity. */
  boolean grows() {
    return versus(ONE) > 0;
  }

  Series log() {
    return logLogs != 0
        ? Series.unknown()
        : exponent.plus(Series.of(power, LOG)).plus(Series.of(logs, LOG_LOG));
  }
}
