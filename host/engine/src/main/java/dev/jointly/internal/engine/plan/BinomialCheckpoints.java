package dev.jointly.internal.engine.plan;

import java.util.function.IntConsumer;

/**
 * Visits the tables of a chain from last to first while holding only a few, by binomial
 * checkpointing (Griewank 1992). Each is made from the one before it, and the first from nothing.
 *
 * @param visit writes the steps that use up the table of the node with a given index
 */
record BinomialCheckpoints(ForwardPass forward, IntConsumer visit) {
  /** How many tables can be visited with so many held, if none is made again more often. */
  static double reach(int held, int repeats) {
    double ways = 1;
    for (int i = 1; i <= Math.min(held, repeats) + 1; i++) {
      ways = ways * (held + repeats + 3 - i) / i;
    }
    return Math.rint(ways) - 1;
  }

  /** The most times that any table of a chain has to be made again. */
  static int repeats(int length, int held) {
    int repeats = 0;
    while (reach(held, repeats) < length) {
      repeats++;
    }
    return repeats;
  }

  /** Goes back through nodes that have just been computed, with so many tables besides one. */
  void reverse(int from, int to, int held) {
    while (to - from > held + 1) {
      int later = held == 0 ? 0 : (int) reach(held - 1, repeats(to - from, held));
      int kept = Math.max(to - 1 - later, from);
      reverse(kept + 1, to, held - 1);
      visit.accept(kept);
      forward.compute(from, kept);
      to = kept;
    }
    for (int index = to - 1; index >= from; index--) {
      visit.accept(index);
    }
  }
}
