package dev.jointly.internal.integrability;

/**
 * A rate of growth as t → ∞: exp(exponent) · t^power · (log t)^logs · (log log t)^logLogs.
 *
 * @param exponent has exact coefficients, and only parts that outgrow log t
 */
record GrowthRate(AsymptoticSeries exponent, double power, double logs, double logLogs) {
  static final GrowthRate ONE = of(0, 0, 0);
  static final GrowthRate T = of(1, 0, 0);
  static final GrowthRate LOG = of(0, 1, 0);
  static final GrowthRate LOG_LOG = of(0, 0, 1);

  /** Exponents this close are one number, computed in two ways. */
  static final double ROUNDING = 1e-13;

  static GrowthRate of(double power, double logs, double logLogs) {
    return new GrowthRate(AsymptoticSeries.ZERO, power, logs, logLogs);
  }

  GrowthRate times(GrowthRate other) {
    return new GrowthRate(
        exponent.plus(other.exponent),
        AsymptoticSeries.add(power, other.power),
        AsymptoticSeries.add(logs, other.logs),
        AsymptoticSeries.add(logLogs, other.logLogs));
  }

  GrowthRate to(double p) {
    return new GrowthRate(exponent.times(p), power * p, logs * p, logLogs * p);
  }

  /** 1, 0 or −1 as this grows faster than another, as fast, or more slowly. */
  int versus(GrowthRate other) {
    if (!exponent.isZero() || !other.exponent.isZero()) {
      AsymptoticSeries gap = exponent.plus(other.exponent.times(-1));
      if (!gap.isZero()) {
        return gap.sign();
      }
    }
    double gap = AsymptoticSeries.add(power, -other.power);
    gap = gap != 0 ? gap : AsymptoticSeries.add(logs, -other.logs);
    return (int) Math.signum(gap != 0 ? gap : AsymptoticSeries.add(logLogs, -other.logLogs));
  }

  /** Whether it tends to infinity. */
  boolean grows() {
    return versus(ONE) > 0;
  }

  AsymptoticSeries log() {
    return logLogs != 0
        ? AsymptoticSeries.unknown()
        : exponent.plus(AsymptoticSeries.of(power, LOG)).plus(AsymptoticSeries.of(logs, LOG_LOG));
  }
}
