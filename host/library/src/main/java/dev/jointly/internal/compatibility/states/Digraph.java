package dev.jointly.internal.compatibility.states;

import java.util.Arrays;
import java.util.BitSet;

/** A directed graph whose edges are computed and not stored. */
public interface Digraph {
  /** Which of several runs of nodes holds a node, given where each run starts. */
  static int part(int[] starts, int node) {
    int position = Arrays.binarySearch(starts, node);
    return position >= 0 ? position : -position - 2;
  }

  /** How many nodes there are. */
  int size();

  /** How many places for an edge a node has. */
  int slots(int node);

  /** Where the edge in a place leads, or -1 if the place is empty. */
  int target(int node, int slot);

  /**
   * Finds the closed classes: the strongly connected components that have an edge, and none that
   * leaves. This is Tarjan's algorithm, with a stack of its own.
   *
   * @return for each node, one node that stands for its closed class, or -1 if it is in none
   */
  default int[] closedClasses() {
    int[] preorder = new int[size()];
    int[] lowLink = new int[preorder.length];
    int[] slot = new int[preorder.length];
    int[] path = new int[preorder.length];
    int[] stack = new int[preorder.length];
    int[] classes = new int[preorder.length];
    Arrays.fill(classes, -1);
    for (int root = 0, counter = 0, stackSize = 0; root < preorder.length; root++) {
      path[0] = root;
      for (int depth = preorder[root] == 0 ? 0 : -1; depth >= 0; ) {
        int node = path[depth];
        if (preorder[node] == 0) {
          preorder[node] = ++counter;
          lowLink[node] = counter;
          stack[stackSize++] = node;
        }
        if (slot[node] < slots(node)) {
          int next = target(node, slot[node]);
          if (next >= 0 && preorder[next] == 0) {
            path[++depth] = next;
            continue;
          }
          if (next >= 0 && classes[next] < 0) {
            lowLink[node] = Math.min(lowLink[node], lowLink[next]);
          }
          slot[node]++;
        } else {
          while (lowLink[node] == preorder[node] && classes[node] < 0) {
            classes[stack[--stackSize]] = node;
          }
          depth--;
        }
      }
    }
    return closedOnly(classes);
  }

  private int[] closedOnly(int[] classes) {
    BitSet hasEdge = new BitSet();
    BitSet hasExit = new BitSet();
    for (int node = 0; node < classes.length; node++) {
      for (int slot = 0, end = slots(node); slot < end; slot++) {
        int next = target(node, slot);
        if (next >= 0) {
          (classes[next] == classes[node] ? hasEdge : hasExit).set(classes[node]);
        }
      }
    }
    hasEdge.andNot(hasExit);
    Arrays.setAll(classes, node -> hasEdge.get(classes[node]) ? classes[node] : -1);
    return classes;
  }
}
