package dev.jointly.internal.bayes.antedependence;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/** Numbers as the key of a map. */
public record ArrayKey(double[] numbers) {
  /** The items that have equal numbers, group by group, all in their own order. */
  public static int[][] groups(int[] items, IntFunction<double[]> numbers) {
    Map<ArrayKey, Integer> known = new HashMap<>();
    int[] groupOf = new int[items.length];
    int[] sizes = new int[items.length];
    for (int i = 0; i < items.length; i++) {
      groupOf[i] = known.computeIfAbsent(new ArrayKey(numbers.apply(items[i])), _ -> known.size());
      sizes[groupOf[i]]++;
    }
    int[][] groups = new int[known.size()][];
    Arrays.setAll(groups, g -> new int[sizes[g]]);
    for (int i = items.length - 1; i >= 0; i--) {
      groups[groupOf[i]][--sizes[groupOf[i]]] = items[i];
    }
    return groups;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ArrayKey key && Arrays.equals(numbers, key.numbers);
  }

  @Override
  public int hashCode() {
    long hash = 0;
    for (double number : numbers) {
      hash = Long.rotateLeft((hash ^ Double.doubleToLongBits(number)) * 0x9E3779B97F4A7C15L, 29);
    }
    return Long.hashCode(hash);
  }
}
