package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Blocks;

/**
 * A table, and how it comes from other tables. Nodes are equal only to themselves, and trees can be
 * as deep as a model is long, so nothing here recurses.
 */
final class Node {
  /** How a node's table is made from its children's. */
  sealed interface Operation {}

  /** The product of some factors; all ones if there are none. */
  record Leaf(int[] factors) implements Operation {}

  /** The product of two children, whose axes all run in the order of {@code axes}, summed. */
  record Multiply(int[] axes) implements Operation {}

  /** The sum of the product of the three children AB, BC and AC. */
  record TripleProduct(Blocks shape, int[] rowVariables) implements Operation {}

  /** A three-group product that reads the factors itself, and so has no child. */
  record ScaledProduct(ScaledLayout layout) implements Operation {}

  /** One round of a sweep on the child. */
  record Advance(SweepColumn column) implements Operation {}

  /**
   * A run of sites of a sweep on the child.
   *
   * @param axes the variables of the child and of this node, in one order
   * @param variables those of them that the sites have
   * @param factors the sites' factors
   */
  record Transfer(SiteUpdates updates, int[] axes, int[] variables, int[] factors)
      implements Operation {}

  /** The table of a node that is computed earlier in the tree, read again. */
  record Reuse(Node node) implements Operation {}

  final Operation operation;

  /** The table's variables, slowest first. */
  final int[] scope;

  final Node[] children;

  /** Roughly the entries that computing this node keeps alive at once. */
  final double need;

  Node(Operation operation, int[] scope, double size, Node... children) {
    this.operation = operation;
    this.scope = scope;
    this.children = children;
    double most = size;
    for (Node child : children) {
      most = Math.max(most, child.need);
    }
    // Of two children that need the same, the taller one goes first.
    need = children.length == 0 ? size : Math.nextUp(most);
  }
}
