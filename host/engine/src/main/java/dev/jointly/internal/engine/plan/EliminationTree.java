package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.graph.GraphStructure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * A whole graph's variable elimination as one binary tree of products, with no slices. Every table
 * lists its variables in the order of elimination.
 *
 * @param vertices each after its children; the last is a product, and its one entry is Z
 */
public record EliminationTree(List<Vertex> vertices) {
  /** A leaf's entries are gathered one by one, so only tiny factors share one. */
  private static final double LEAF_WORK = 8;

  private static final int NONE = -1;

  /**
   * A table over {@code scope}: the product of some factors, all ones if there are none; or that of
   * two earlier vertices over {@code axes}, summed.
   */
  public record Vertex(int[] scope, int[] factors, int[] axes, int left, int right) {
    /** Whether it is made of factors. */
    public boolean isLeaf() {
      return left == NONE;
    }
  }

  /** The tree of a graph, or nothing if the best order found forms more than so many products. */
  public static Optional<EliminationTree> of(GraphStructure graph, double maxTerms) {
    int[] levels = graph.levels();
    if (levels.length == 0
        || Arrays.stream(graph.tables()).mapToLong(graph::size).sum() > maxTerms) {
      return Optional.empty();
    }
    // A variable with one level moves no index, and would only widen the tables' lists of axes.
    int[][] scopes = new int[graph.scopes().length][];
    Arrays.setAll(
        scopes, f -> Arrays.stream(graph.scopes()[f]).filter(v -> levels[v] > 1).toArray());
    GraphStructure plain = GraphStructure.untied(levels, scopes);
    Structure structure = new Structure(plain.with(new double[plain.entries()]));
    return Planner.order(structure)
        .filter(order -> order.terms() <= maxTerms)
        .map(order ->
            new BucketElimination(structure, order.variables(), new int[0], LEAF_WORK)
                .eliminate(levels.length)
                .multiplyRemaining())
        .map(forest -> flatten(forest.roots()));
  }

  /** The roots, which have no variables, are multiplied together in turn. */
  private static EliminationTree flatten(List<Node> roots) {
    int[] none = {};
    Deque<Node> stack = new ArrayDeque<>();
    stack.add(
        roots.stream()
            .reduce((left, right) -> new Node(new Node.Multiply(none), none, 1, left, right))
            .orElseThrow());
    List<Node> downwards = new ArrayList<>();
    while (!stack.isEmpty()) {
      downwards.add(stack.removeLast());
      Collections.addAll(stack, downwards.getLast().children);
    }
    List<Vertex> vertices = new ArrayList<>();
    Deque<Integer> made = new ArrayDeque<>();
    for (Node node : downwards.reversed()) {
      if (node.operation instanceof Node.Leaf leaf) {
        vertices.add(new Vertex(node.scope, leaf.factors(), node.scope, NONE, NONE));
      } else {
        int right = made.removeLast();
        int[] axes = ((Node.Multiply) node.operation).axes();
        vertices.add(new Vertex(node.scope, none, axes, made.removeLast(), right));
      }
      made.add(vertices.size() - 1);
    }
    return new EliminationTree(vertices);
  }
}
