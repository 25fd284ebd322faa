package dev.jointly.internal.engine.plan;

/** A growing set of unordered pairs of distinct variables, with no object per pair. */
final class EdgeSet {
  private long[] slots;
  private int size;

  EdgeSet(int expected) {
    slots = new long[4 * Integer.highestOneBit(Math.max(expected, 1))];
  }

  boolean contains(int a, int b) {
    return slots[find(key(a, b))] != 0;
  }

  void add(int a, int b) {
    if (4L * ++size > slots.length) {
      long[] old = slots;
      slots = new long[4 * old.length];
      for (long key : old) {
        if (key != 0) {
          slots[find(key)] = key;
        }
      }
    }
    slots[find(key(a, b))] = key(a, b);
  }

  private static long key(int a, int b) {
    return (long) Math.max(a, b) << 32 | Math.min(a, b);
  }

  private int find(long key) {
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> 32) & (slots.length - 1);
    while (slots[slot] != 0 && slots[slot] != key) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }
}
