package dev.jointly.internal.bayes;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Sorts finite values and says where each came from, which the JDK cannot. Draws are spread
 * smoothly, so dealing them into buckets of one width takes a few steps each.
 */
final class ArgSort {
  private static final int BUCKETS_A_VALUE = 3;
  private static final int MAX_INSERTED = 48;

  private final int[] buckets;
  private final int[] from;
  private final int[] ends;

  /** For so many values. */
  ArgSort(int count) {
    buckets = new int[count];
    from = new int[count];
    ends = new int[BUCKETS_A_VALUE * count + 1];
  }

  /** Writes the values in increasing order, and their places. Their range must be finite. */
  void sort(double[] values, double[] sorted, int[] places) {
    Arrays.setAll(places, i -> i);
    deal(values, places, 0, values.length);
    sorted[0] = values[places[0]];
    for (int i = 1; i < values.length; i++) {
      int place = places[i];
      double value = values[place];
      int at = i;
      for (; at > 0 && sorted[at - 1] > value; at--) {
        sorted[at] = sorted[at - 1];
        places[at] = places[at - 1];
      }
      sorted[at] = value;
      places[at] = place;
    }
  }

  /** Leaves each place in the range within a few of where it belongs. */
  private void deal(double[] values, int[] places, int start, int end) {
    double low = values[places[start]];
    double high = low;
    for (int i = start; i < end; i++) {
      double value = values[places[i]];
      from[i] = places[i];
      if (value < low) {
        low = value;
      } else if (value > high) {
        high = value;
      }
    }
    if (low == high) {
      return;
    }
    int last = BUCKETS_A_VALUE * (end - start);
    Arrays.fill(ends, 0, last + 1, 0);
    boolean crowded = false;
    for (int i = start; i < end; i++) {
      buckets[i] = (int) ((values[from[i]] - low) / (high - low) * last);
      if (++ends[buckets[i]] > MAX_INSERTED) {
        crowded = true;
      }
    }
    for (int bucket = 0, sum = start; bucket <= last; bucket++) {
      sum += ends[bucket];
      ends[bucket] = sum;
    }
    for (int i = start; i < end; i++) {
      places[--ends[buckets[i]]] = from[i];
    }
    if (crowded) {
      // Heavy tails or ties: a full bucket is dealt again, over its own range.
      int[] cuts = crowds(last, end);
      for (int i = 0; i < cuts.length; i += 2) {
        deal(values, places, cuts[i], cuts[i + 1]);
      }
    }
  }

  /** The start and end of each full bucket. Dealing has moved every end to its bucket's start. */
  private int[] crowds(int last, int end) {
    IntStream.Builder cuts = IntStream.builder();
    for (int bucket = 0; bucket <= last; bucket++) {
      int next = bucket == last ? end : ends[bucket + 1];
      if (next - ends[bucket] > MAX_INSERTED) {
        cuts.add(ends[bucket]).add(next);
      }
    }
    return cuts.build().toArray();
  }
}
