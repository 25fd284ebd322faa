package dev.jointly.internal.bayes;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Sorts finite values and returns the permutation, which the JDK cannot. Draws are spread smoothly,
 * so a bucket sort followed by an insertion sort takes linear time.
 */
final class ArgSort {
  private static final int BUCKETS_PER_VALUE = 3;
  private static final int INSERTION_SORT_LIMIT = 48;

  private final int[] buckets;
  private final int[] from;
  private final int[] ends;

  /** For so many values. */
  ArgSort(int count) {
    buckets = new int[count];
    from = new int[count];
    ends = new int[BUCKETS_PER_VALUE * count + 1];
  }

  /**
   * Writes the values in increasing order, and their original indices. Their range must be finite.
   */
  void sort(double[] values, double[] sorted, int[] indices) {
    Arrays.setAll(indices, i -> i);
    distribute(values, indices, 0, values.length);
    sorted[0] = values[indices[0]];
    for (int i = 1; i < values.length; i++) {
      int index = indices[i];
      double value = values[index];
      int at = i;
      for (; at > 0 && sorted[at - 1] > value; at--) {
        sorted[at] = sorted[at - 1];
        indices[at] = indices[at - 1];
      }
      sorted[at] = value;
      indices[at] = index;
    }
  }

  /** Leaves each index in the range within a few of where it belongs. */
  private void distribute(double[] values, int[] indices, int start, int end) {
    double low = values[indices[start]];
    double high = low;
    for (int i = start; i < end; i++) {
      double value = values[indices[i]];
      from[i] = indices[i];
      if (value < low) {
        low = value;
      } else if (value > high) {
        high = value;
      }
    }
    if (low == high) {
      return;
    }
    int last = BUCKETS_PER_VALUE * (end - start);
    Arrays.fill(ends, 0, last + 1, 0);
    boolean overfull = false;
    for (int i = start; i < end; i++) {
      buckets[i] = (int) ((values[from[i]] - low) / (high - low) * last);
      if (++ends[buckets[i]] > INSERTION_SORT_LIMIT) {
        overfull = true;
      }
    }
    for (int bucket = 0, sum = start; bucket <= last; bucket++) {
      sum += ends[bucket];
      ends[bucket] = sum;
    }
    for (int i = start; i < end; i++) {
      indices[--ends[buckets[i]]] = from[i];
    }
    if (overfull) {
      // Heavy tails or ties: an overfull bucket is distributed again, over its own range.
      int[] ranges = overfullBuckets(last, end);
      for (int i = 0; i < ranges.length; i += 2) {
        distribute(values, indices, ranges[i], ranges[i + 1]);
      }
    }
  }

  /**
   * The start and end of each overfull bucket. Distributing has moved every end to its bucket's
   * start.
   */
  private int[] overfullBuckets(int last, int end) {
    IntStream.Builder ranges = IntStream.builder();
    for (int bucket = 0; bucket <= last; bucket++) {
      int next = bucket == last ? end : ends[bucket + 1];
      if (next - ends[bucket] > INSERTION_SORT_LIMIT) {
        ranges.add(ends[bucket]).add(next);
      }
    }
    return ranges.build().toArray();
  }
}
