package dev.jointly.mcmc;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.InverseErfc;

/** Orders values, and gives them Blom's normal scores. */
final class Ranks {
  /** By twice the rank counted from 0, since ties share their mean rank. */
  private final double[] scores;

  /** For so many values. */
  Ranks(int count) {
    scores = new double[2 * count - 1];
    for (int twice = 0; twice < count - 1; twice++) {
      double chance = (0.5 * twice + 0.625) / (count + 0.25);
      scores[twice] = -Math.sqrt(2) * InverseErfc.value(2 * chance);
      scores[scores.length - 1 - twice] = -scores[twice];
    }
  }

  /** Puts the score of each of the sorted values at its place. */
  void score(double[] sorted, int[] places, double[] into) {
    int count = (scores.length + 1) / 2;
    for (int i = 0; i < count; ) {
      int end = i + 1;
      while (end < count && sorted[end] == sorted[i]) {
        end++;
      }
      double score = scores[i + end - 1];
      do {
        into[places[i++]] = score;
      } while (i < end);
    }
  }

  /**
   * Writes the places of the values in increasing order. A place stands in for the last bits of its
   * value's key, so that the JDK's vectorised sort of longs does the work.
   */
  static void order(double[] values, long[] keys, int[] places) {
    long mask = -1L >>> Long.numberOfLeadingZeros(values.length);
    for (int i = 0; i < values.length; i++) {
      keys[i] = (key(values[i]) & ~mask) | i;
    }
    Arrays.sort(keys);
    boolean ordered = true;
    double last = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < values.length; i++) {
      places[i] = (int) (keys[i] & mask);
      ordered &= values[places[i]] >= last;
      last = values[places[i]];
    }
    for (int start = 0; !ordered && start < values.length; ) {
      // Values that differ only in those last bits are sorted again, by them.
      int end = start + 1;
      while (end < values.length && (keys[end] & ~mask) == (keys[start] & ~mask)) {
        end++;
      }
      for (int i = start; i < end; i++) {
        keys[i] = ((key(values[places[i]]) & mask) << Integer.SIZE) | places[i];
      }
      Arrays.sort(keys, start, end);
      for (; start < end; start++) {
        places[start] = (int) keys[start];
      }
    }
  }

  private static long key(double value) {
    long bits = Double.doubleToRawLongBits(value);
    return bits ^ ((bits >> 63) >>> 1);
  }
}
