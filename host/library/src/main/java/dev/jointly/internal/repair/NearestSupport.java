package dev.jointly.internal.repair;

import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.compatibility.states.Digraph;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The states to which the nearest joint can give probability. A state leads to each of its
 * conditions, a condition to its cells of positive probability, and a cell to its states. Moving
 * mass along these edges lowers the divergence unless there is a way back, so it ends in the closed
 * classes.
 */
final class NearestSupport implements Digraph {
  private final List<ConditionalLayout> all;
  private final int states;

  /** After the states come each conditional's conditions; this is where each one's begin. */
  private final int[] starts;

  /**
   * For each conditional, the allowed states sorted by condition, and where each condition's begin.
   */
  private final int[][] members;

  private final int[][] firsts;

  private NearestSupport(List<ConditionalLayout> all, int states) {
    this.all = all;
    this.states = states;
    starts = new int[all.size() + 1];
    members = new int[all.size()][states];
    firsts = new int[all.size()][];
    starts[0] = states;
    for (int j = 0; j < all.size(); j++) {
      ConditionalLayout layout = all.get(j);
      starts[j + 1] = starts[j] + layout.conditionCount();
      int[] ends = new int[layout.conditionCount() + 1];
      for (int state = 0; state < states; state++) {
        ends[layout.conditionOf(state)] += layout.allows(state) ? 1 : 0;
      }
      for (int condition = 1; condition < ends.length; condition++) {
        ends[condition] += ends[condition - 1];
      }
      for (int state = 0; state < states; state++) {
        if (layout.allows(state)) {
          members[j][--ends[layout.conditionOf(state)]] = state;
        }
      }
      firsts[j] = ends;
    }
  }

  /** Each state's closed class, or -1 if it is off the support. */
  static int[] of(List<ConditionalLayout> all, int states) {
    NearestSupport graph = new NearestSupport(all, states);
    int[] classes = graph.closedClasses();
    // A class in which every state is under some condition that never occurs is a last resort.
    BitSet occurring = new BitSet();
    for (int state = 0; state < states; state++) {
      boolean occurs = classes[state] >= 0;
      for (int j = 0; occurs && j < all.size(); j++) {
        occurs = graph.target(state, j) >= 0;
      }
      if (occurs) {
        occurring.set(classes[state]);
      }
    }
    return Arrays.stream(classes, 0, states)
        .map(c -> c >= 0 && (occurring.isEmpty() || occurring.get(c)) ? c : -1)
        .toArray();
  }

  @Override
  public int size() {
    return starts[all.size()];
  }

  @Override
  public int slots(int node) {
    if (node < states) {
      return all.size();
    }
    int j = Digraph.part(starts, node);
    return firsts[j][node - starts[j] + 1] - firsts[j][node - starts[j]];
  }

  @Override
  public int target(int node, int slot) {
    if (node < states) {
      int condition = all.get(slot).conditionOf(node);
      return firsts[slot][condition] < firsts[slot][condition + 1] ? starts[slot] + condition : -1;
    }
    int j = Digraph.part(starts, node);
    return members[j][firsts[j][node - starts[j]] + slot];
  }
}
