package dev.jointly.internal.engine.plan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;

/**
 * Writes the steps that compute a forest's nodes, children first and the child that needs the most
 * memory first.
 */
final class ForwardPass {
  final List<Node> nodes = new ArrayList<>();
  private final IdentityHashMap<Node, Integer> indices = new IdentityHashMap<>();
  private final ProgramBuilder builder;
  private final boolean storeProducts;

  /** The latest table of each node; a node that is computed again gets a new one. */
  private final int[] tables;

  /** The matrix product of a three-group node, if it is stored. */
  private int product = Step.NONE;

  /**
   * The backward pass needs the matrix product of a three-group node to be stored, as one block.
   */
  ForwardPass(List<Node> roots, ProgramBuilder builder, boolean storeProducts) {
    this.builder = builder;
    this.storeProducts = storeProducts;
    Deque<Node> stack = new ArrayDeque<>(roots);
    while (!stack.isEmpty()) {
      Node node = stack.removeLast();
      nodes.add(node);
      Node[] children = node.children.clone();
      Arrays.sort(children, Comparator.comparingDouble((Node child) -> -child.need));
      stack.addAll(Arrays.asList(children));
    }
    Collections.reverse(nodes);
    nodes.forEach(node -> indices.put(node, indices.size()));
    tables = new int[nodes.size()];
  }

  int index(Node node) {
    return Objects.requireNonNull(indices.get(node));
  }

  int table(Node node) {
    return tables[index(node)];
  }

  int product() {
    return product;
  }

  /** Computes the nodes with indices from {@code from} up to {@code to}. */
  void compute(int from, int to) {
    for (int i = from; i < to; i++) {
      tables[i] = compute(nodes.get(i));
    }
  }

  private int compute(Node node) {
    Node[] children = node.children;
    return switch (node.operation) {
      case Node.Leaf(int[] factors) ->
          factors.length == 0 && node.scope.length == 0
              ? builder.one()
              : builder.load(node.scope, factors);
      case Node.Multiply(int[] axes) ->
          builder.multiply(axes, table(children[0]), table(children[1]), node.scope);
      case Node.Advance(SweepColumn column) ->
          builder.add(
              new Step.Advance(column, false, table(children[0]), builder.table(node.scope)));
      case Node.Transfer transfer ->
          builder.add(
              new Step.Transfer(
                  transfer.updates(), false, table(children[0]), builder.table(node.scope)));
      case Node.Reuse(Node earlier) -> table(earlier);
      case Node.TripleProduct triple -> triple(triple, node);
      case Node.ScaledProduct(ScaledLayout layout) ->
          builder.add(
              new Step.ScaledProduct(layout, builder.table(node.scope), builder.table(node.scope)));
    };
  }

  private int triple(Node.TripleProduct triple, Node node) {
    int ab = table(node.children[0]);
    int bc = table(node.children[1]);
    int ac = table(node.children[2]);
    builder.add(new Step.Truncate(new int[] {ab, bc, ac}, (double) triple.shape().terms()));
    if (storeProducts) {
      int[] scope = builder.scope(ac);
      product =
          builder.add(new Step.Contract(triple.shape().block(), ab, bc, builder.table(scope)));
      return builder.multiply(scope, product, ac, node.scope);
    }
    int[] rows = triple.rowVariables();
    int sums =
        builder.add(
            new Step.WeightedContract(triple.shape(), new int[] {ab, bc, ac}, builder.table(rows)));
    return builder.multiply(rows, builder.one(), sums, node.scope);
  }

  /** The variables that a node's children have and it has not. */
  static int[] summed(Node node) {
    int count = 0;
    int[] summed = new int[64 * node.children.length];
    for (Node child : node.children) {
      for (int variable : child.scope) {
        if (!has(node.scope, node.scope.length, variable) && !has(summed, count, variable)) {
          summed[count++] = variable;
        }
      }
    }
    return Arrays.copyOf(summed, count);
  }

  static boolean has(int[] variables, int count, int variable) {
    for (int i = 0; i < count; i++) {
      if (variables[i] == variable) {
        return true;
      }
    }
    return false;
  }
}
