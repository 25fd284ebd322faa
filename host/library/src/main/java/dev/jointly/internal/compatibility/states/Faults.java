package dev.jointly.internal.compatibility.states;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;

/** Counts faults, and puts only the worst into words. */
final class Faults {
  private static final int MAX_LISTED = 100;

  private record Entry(double gap, long found, Supplier<Fault> words) {}

  private static final Comparator<Entry> MILDEST_FIRST =
      Comparator.comparingDouble(Entry::gap).thenComparingLong(entry -> -entry.found());

  private final PriorityQueue<Entry> kept = new PriorityQueue<>(MILDEST_FIRST);
  private long count;

  void add(double gap, Supplier<Fault> words) {
    count++;
    if (kept.size() < MAX_LISTED || gap > kept.element().gap()) {
      kept.add(new Entry(gap, count, words));
      if (kept.size() > MAX_LISTED) {
        kept.remove();
      }
    }
  }

  /** Words the faults so far now, and lets go of what they were found in. */
  void fix() {
    List<Entry> entries = new ArrayList<>(kept);
    kept.clear();
    for (Entry entry : entries) {
      Fault fault = entry.words().get();
      kept.add(new Entry(entry.gap(), entry.found(), () -> fault));
    }
  }

  long count() {
    return count;
  }

  List<Fault> worstFirst() {
    List<Entry> entries = new ArrayList<>(kept);
    entries.sort(MILDEST_FIRST.reversed());
    return entries.stream().map(entry -> entry.words().get()).toList();
  }
}
