package dev.jointly.internal.engine.plan;

import org.jspecify.annotations.Nullable;

/** A node of a tree that is still being rearranged. Its variables are in no particular order. */
final class Branch {
  int[] scope;

  /** None for a leaf, and otherwise two. */
  final Branch[] children;

  /** A leaf's factors. */
  final int[] factors;

  @Nullable Branch parent;

  /** What its own product costs, in terms. */
  double cost;

  /** Its number in the region that has taken it, if one has. */
  int index = -1;

  Branch(Node node) {
    scope = node.scope;
    children = new Branch[node.children.length];
    factors = node.operation instanceof Node.Leaf(int[] own) ? own : new int[0];
  }

  void adopt(int side, Branch child) {
    children[side] = child;
    child.parent = this;
  }
}
