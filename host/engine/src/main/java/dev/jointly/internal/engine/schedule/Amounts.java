package dev.jointly.internal.engine.schedule;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Times, sizes and counts as a person would say them. */
public final class Amounts {
  private static final String[] TIME_UNITS = {"µs", "ms", "s", "minutes", "hours", "days", "years"};
  private static final double[] TIME_SECONDS = {1e-6, 1e-3, 1, 60, 3600, 86_400, 31_557_600};
  private static final String[] SIZE_UNITS = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

  private Amounts() {}

  /** A time in the unit that suits it. */
  public static String time(double seconds) {
    int unit = TIME_UNITS.length - 1;
    while (unit > 0 && seconds < TIME_SECONDS[unit] * (unit > 2 ? 2 : 1)) {
      unit--;
    }
    return count(seconds / TIME_SECONDS[unit]) + " " + TIME_UNITS[unit];
  }

  /** A size in the unit that suits it. */
  public static String bytes(double bytes) {
    int unit = Math.clamp(Math.getExponent(bytes) / 10, 0, SIZE_UNITS.length - 1);
    return count(Math.scalb(bytes, -10 * unit)) + " " + SIZE_UNITS[unit];
  }

  /** A number to three digits. */
  public static String count(double count) {
    return count < 1e6
        ? new BigDecimal(count).round(new MathContext(3)).stripTrailingZeros().toPlainString()
        : String.format(Locale.ROOT, "%.2e", count).replace("e+0", "e").replace("e+", "e");
  }
}
