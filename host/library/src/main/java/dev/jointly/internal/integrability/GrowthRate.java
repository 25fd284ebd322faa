package dev.jointly.internal.integrability;

/**
 * A rate of growth as t → ∞: exp(exponent) · t^power · (log t)^logs · (log log t)^logLogs.
 *
 * @param exponent has exact coefficients, and only summands that outgrow log t
 */
record GrowthRate(AsymptoticSeries exponent, double power, double logPower, double logLogPower) {
  static final GrowthRate ONE = of(0, 0, 0);
  static final GrowthRate T = of(1, 0, 0);
  static final GrowthRate LOG = of(0, 1, 0);
  static final GrowthRate LOG_LOG = of(0, 0, 1);

  /** Exponents this close are one number, computed in two ways. */
  static final double ROUNDING = 1e-13;

  static GrowthRate of(double power, double logPower, double logLogPower) {
    return new GrowthRate(AsymptoticSeries.ZERO, power, logPower, logLogPower);
  }

  GrowthRate times(GrowthRate other) {
    return new GrowthRate(
        exponent.plus(other.exponent),
        AsymptoticSeries.add(power, other.power),
        AsymptoticSeries.add(logPower, other.logPower),
        AsymptoticSeries.add(logLogPower, other.logLogPower));
  }

  GrowthRate pow(double p) {
    return new GrowthRate(exponent.times(p), power * p, logPower * p, logLogPower * p);
  }

  /** 1, 0 or −1 as this grows faster than another, as fast, or more slowly. */
  int compare(GrowthRate other) {
    if (!exponent.isZero() || !other.exponent.isZero()) {
      AsymptoticSeries gap = exponent.plus(other.exponent.times(-1));
      if (!gap.isZero()) {
        return gap.sign();
      }
    }
    double gap = AsymptoticSeries.add(power, -other.power);
    gap = gap != 0 ? gap : AsymptoticSeries.add(logPower, -other.logPower);
    return (int)
        Math.signum(gap != 0 ? gap : AsymptoticSeries.add(logLogPower, -other.logLogPower));
  }

  /** Whether it tends to infinity. */
  boolean grows() {
    return compare(ONE) > 0;
  }

  AsymptoticSeries log() {
    return logLogPower != 0
        ? AsymptoticSeries.unknown()
        : exponent
            .plus(AsymptoticSeries.of(power, LOG))
            .plus(AsymptoticSeries.of(logPower, LOG_LOG));
  }
}
