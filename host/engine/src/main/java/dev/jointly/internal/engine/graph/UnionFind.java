package dev.jointly.internal.engine.graph;

import java.util.Arrays;

/** Joins items into connected components. */
public final class UnionFind {
  private final int[] parent;

  /** The items 0 to {@code count - 1}, each alone. */
  public UnionFind(int count) {
    parent = new int[count];
    Arrays.setAll(parent, item -> item);
  }

  /** Puts two items in one component. */
  public void join(int first, int second) {
    int a = root(first);
    int b = root(second);
    parent[Math.max(a, b)] = Math.min(a, b);
  }

  /** The least item of an item's component. */
  public int root(int item) {
    int at = item;
    while (parent[at] != at) {
      parent[at] = parent[parent[at]];
      at = parent[at];
    }
    return at;
  }
}
