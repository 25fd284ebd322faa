package dev.jointly.internal.engine.plan;

import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Variable elimination, as a tree of tables. Every table lists its variables in the order of
 * elimination, so the summed axis is always the slowest and no table is ever transposed.
 */
final class BucketElimination {
  private final Structure structure;
  private final int[] order;
  private final int[] rank;
  private final int[] sliced;
  private final double leafWork;

  /** By rank, the tables whose first variable has that rank. */
  private final List<List<Node>> waiting = new ArrayList<>();

  /** How many waiting tables have each variable. */
  private final int[] holders;

  private final List<Node> roots = new ArrayList<>();

  /** Starts from the graph's factors, less their sliced axes. */
  BucketElimination(Structure structure, int[] order, int[] sliced) {
    this(structure, order, sliced, PairwiseContraction.LEAF_WORK);
  }

  /** The same, with another limit on adding factors up in one leaf. */
  BucketElimination(Structure structure, int[] order, int[] sliced, double leafWork) {
    this.structure = structure;
    this.leafWork = leafWork;
    this.order = order;
    this.sliced = sliced;
    rank = new int[order.length];
    holders = new int[order.length];
    for (int r = 0; r < order.length; r++) {
      rank[order[r]] = r;
      waiting.add(new ArrayList<>(4));
    }
    for (int variable : sliced) {
      rank[variable] = -1;
    }
    for (int f = 0; f < structure.scopes.length; f++) {
      leaf(sorted(structure.scopes[f].clone()), f);
    }
    for (int variable : order) {
      if (rank[variable] >= 0 && holders[variable] == 0) {
        leaf(new int[] {variable});
      }
    }
  }

  private void leaf(int[] scope, int... factors) {
    put(new Node(new Node.Leaf(factors), scope, structure.states(scope)));
  }

  /** The distinct variables that are not sliced, in order. Overwrites its argument. */
  private int[] sorted(int[] variables) {
    for (int i = 0; i < variables.length; i++) {
      variables[i] = rank[variables[i]];
    }
    Arrays.sort(variables);
    int count = 0;
    for (int i = 0, last = -1; i < variables.length; i++) {
      if (variables[i] > last) {
        last = variables[i];
        variables[count++] = order[last];
      }
    }
    return Arrays.copyOf(variables, count);
  }

  private void put(Node node) {
    (node.scope.length == 0 ? roots : waiting.get(rank[node.scope[0]])).add(node);
    for (int variable : node.scope) {
      holders[variable]++;
    }
  }

  /** Sums out the first {@code count} variables of the order. */
  BucketElimination eliminate(int count) {
    for (int r = 0; r < count; r++) {
      List<Node> bucket = waiting.set(r, List.of());
      if (bucket.isEmpty()) {
        continue;
      }
      int[] axes = union(bucket);
      for (Node node : bucket) {
        for (int variable : node.scope) {
          holders[variable]--;
        }
      }
      int[] scope = new int[axes.length];
      int kept = 0;
      for (int variable : axes) {
        // A variable that no other table has is summed now, ahead of its turn.
        if (holders[variable] > 0 || rank[variable] >= count) {
          scope[kept++] = variable;
        }
      }
      put(
          new PairwiseContraction(structure, axes, leafWork)
              .multiply(bucket, Arrays.copyOf(scope, kept)));
    }
    return this;
  }

  private int[] union(List<Node> nodes) {
    int count = 0;
    for (Node node : nodes) {
      count += node.scope.length;
    }
    int[] all = new int[count];
    for (Node node : nodes) {
      count -= node.scope.length;
      System.arraycopy(node.scope, 0, all, count, node.scope.length);
    }
    return sorted(all);
  }

  /** The tables that still have variables. */
  List<Node> remaining() {
    List<Node> remaining = new ArrayList<>();
    waiting.forEach(remaining::addAll);
    return remaining;
  }

  /** The forest whose last root is the product of the remaining tables. */
  ContractionForest multiplyRemaining() {
    List<Node> remaining = remaining();
    int[] axes = union(remaining);
    return finish(
        Method.ELIMINATION, new PairwiseContraction(structure, axes).multiply(remaining, axes));
  }

  /** The forest in which {@code core} accounts for the remaining tables. */
  ContractionForest finish(Method method, Node core) {
    List<Node> all = new ArrayList<>();
    // Slicing leaves many factors with no variables, which one leaf can add up.
    List<Node> constants = new ArrayList<>();
    for (Node root : roots) {
      (root.operation instanceof Node.Leaf ? constants : all).add(root);
    }
    if (!constants.isEmpty()) {
      all.add(new PairwiseContraction(structure, new int[0]).multiply(constants, new int[0]));
    }
    all.add(core);
    return new ContractionForest(method, order, all, sliced);
  }
}
