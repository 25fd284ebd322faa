package dev.jointly.internal.compatibility.states;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;

/** Counts violations, and describes only the worst. */
final class WorstViolations {
  private static final int MAX_LISTED = 100;

  private record Entry(double gap, long found, Supplier<Violation> description) {}

  private static final Comparator<Entry> MILDEST_FIRST =
      Comparator.comparingDouble(Entry::gap).thenComparingLong(entry -> -entry.found());

  private final PriorityQueue<Entry> kept = new PriorityQueue<>(MILDEST_FIRST);
  private long count;

  void add(double gap, Supplier<Violation> description) {
    count++;
    if (kept.size() < MAX_LISTED || gap > kept.element().gap()) {
      kept.add(new Entry(gap, count, description));
      if (kept.size() > MAX_LISTED) {
        kept.remove();
      }
    }
  }

  /** Describes the violations so far, before the state that they read is changed. */
  void materialise() {
    List<Entry> entries = new ArrayList<>(kept);
    kept.clear();
    for (Entry entry : entries) {
      Violation violation = entry.description().get();
      kept.add(new Entry(entry.gap(), entry.found(), () -> violation));
    }
  }

  long count() {
    return count;
  }

  List<Violation> worstFirst() {
    List<Entry> entries = new ArrayList<>(kept);
    entries.sort(MILDEST_FIRST.reversed());
    return entries.stream().map(entry -> entry.description().get()).toList();
  }
}
