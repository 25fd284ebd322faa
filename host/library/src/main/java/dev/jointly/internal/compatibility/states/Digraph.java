package dev.jointly.internal.compatibility.states;

import java.util.Arrays;
import java.util.BitSet;

/** A directed graph whose edges are computed and not stored. */
public interface Digraph {
  /** Which of several runs of nodes holds a node, given where each run starts. */
  static int part(int[] starts, int node) {
    int place = Arrays.binarySearch(starts, node);
    return place >= 0 ? place : -place - 2;
  }

  /** How many nodes there are. */
  int size();

  /** How many places for an edge a node has. */
  int slots(int node);

  /** Where the edge in a place leads, or -1 if the place is empty. */
  int target(int node, int slot);

  /**
   * Finds the closed classes: the strongly connected sets that have an edge, and none that leaves.
   * This is Tarjan's algorithm, with a stack of its own.
   *
   * @return for each node, one node that stands for its closed class, or -1 if it is in none
   */
  default int[] closedClasses() {
    int[] found = new int[size()];
    int[] low = new int[found.length];
    int[] slot = new int[found.length];
    int[] path = new int[found.length];
    int[] pending = new int[found.length];
    int[] classes = new int[found.length];
    Arrays.fill(classes, -1);
    for (int root = 0, clock = 0, waiting = 0; root < found.length; root++) {
      path[0] = root;
      for (int depth = found[root] == 0 ? 0 : -1; depth >= 0; ) {
        int node = path[depth];
        if (found[node] == 0) {
          found[node] = ++clock;
          low[node] = clock;
          pending[waiting++] = node;
        }
        if (slot[node] < slots(node)) {
          int next = target(node, slot[node]);
          if (next >= 0 && found[next] == 0) {
            path[++depth] = next;
            continue;
          }
          if (next >= 0 && classes[next] < 0) {
            low[node] = Math.min(low[node], low[next]);
          }
          slot[node]++;
        } else {
          while (low[node] == found[node] && classes[node] < 0) {
            classes[pending[--waiting]] = node;
          }
          depth--;
        }
      }
    }
    return withoutOpen(classes);
  }

  private int[] withoutOpen(int[] classes) {
    BitSet moves = new BitSet();
    BitSet leaves = new BitSet();
    for (int node = 0; node < classes.length; node++) {
      for (int slot = 0, end = slots(node); slot < end; slot++) {
        int next = target(node, slot);
        if (next >= 0) {
          (classes[next] == classes[node] ? moves : leaves).set(classes[node]);
        }
      }
    }
    moves.andNot(leaves);
    Arrays.setAll(classes, node -> moves.get(classes[node]) ? classes[node] : -1);
    return classes;
  }
}
