package dev.jointly.internal.engine.plan;

import java.util.function.IntConsumer;

/** Visits a forest's nodes from last to first, each while its children's tables are at hand. */
final class ReverseTraversal {
  private final Structure structure;
  private final ForwardPass forward;
  private final IntConsumer back;

  /** Takes what writes the steps for the node with a given index. */
  ReverseTraversal(Structure structure, ForwardPass forward, IntConsumer back) {
    this.structure = structure;
    this.forward = forward;
    this.back = back;
  }

  /**
   * Goes back through nodes that have just been computed. With {@code checkpoints} above zero, they
   * are cut into runs, of which all but the last are computed again, so that only the tables that
   * cross from one run to another stay alive meanwhile.
   */
  void reverse(int from, int to, int checkpoints) {
    if (checkpoints == 0 || to - from < 2) {
      for (int i = to - 1; i >= from; i--) {
        back.accept(i);
      }
      return;
    }
    double total = 0;
    double largest = 0;
    for (int i = from; i < to; i++) {
      total += size(i);
      largest = Math.max(largest, size(i));
    }
    double share = total / Math.ceil(Math.pow(total / largest, 1.0 / (checkpoints + 1)));
    for (int end = to, start = to; end > from; end = start) {
      for (double held = 0; start > from && held < share; ) {
        held += size(--start);
      }
      if (end < to) {
        forward.compute(start, end);
      }
      reverse(start, end, checkpoints - 1);
    }
  }

  private double size(int index) {
    return structure.states(forward.nodes.get(index).scope);
  }
}
