package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.time.Duration;
import java.util.Locale;

/** Reads sizes and times that are written with a unit, and converts times. */
final class Units {
  private Units() {}

  static long bytes(String text) {
    int power =
        switch (unit(text)) {
          case "", "b" -> 0;
          case "k", "kb", "kib" -> 10;
          case "m", "mb", "mib" -> 20;
          case "g", "gb", "gib" -> 30;
          case "t", "tb", "tib" -> 40;
          default ->
              throw new BadInputException(
                  Words.quote(text)
                      + " is not a size; write a number and k, m, g or t, as in 512m");
        };
    return (long) Math.scalb(number(text), power);
  }

  static Duration time(String text) {
    if (Numbers.isInfinity(text)) {
      return duration(Numbers.parseOrInfinity(text));
    }
    double seconds =
        switch (unit(text)) {
          case "ms" -> 1e-3;
          case "", "s" -> 1;
          case "m", "min" -> 60;
          case "h" -> 3600;
          case "d" -> 86_400;
          default ->
              throw new BadInputException(
                  Words.quote(text) + " is not a time; write a number and s, m, h or d, as in 2h");
        };
    return duration(number(text) * seconds);
  }

  /** Casts saturate, so a time of any size has a duration. */
  static Duration duration(double seconds) {
    return Duration.ofSeconds((long) seconds, (long) (seconds % 1 * 1e9));
  }

  static double secondsSince(long nanoTime) {
    return (double) (System.nanoTime() - nanoTime) / 1e9;
  }

  static double seconds(Duration time) {
    return (double) time.toSeconds() + time.toNanosPart() * 1e-9;
  }

  /** What follows the number; no unit matches if there is no number. */
  private static String unit(String text) {
    int end = Numbers.endOfDecimal(text, 0);
    return end == 0 ? "?" : text.substring(end).strip().toLowerCase(Locale.ROOT);
  }

  private static double number(String text) {
    return Numbers.parse(text.substring(0, Numbers.endOfDecimal(text, 0)));
  }
}
