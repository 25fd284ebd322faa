package dev.jointly.internal.engine.plan;

import java.util.Arrays;

/**
 * Writes the backward pass that gives each variable's marginal. Only enough nodes to cover all
 * variables are read, and only their adjoints and their ancestors' are computed.
 */
final class VariableMarginalPass {
  /** Beliefs with no more entries than this are output whole. */
  private static final double SMALL = 256;

  /**
   * A large product is read in blocks of at most so many rows, whose sums stay in the first cache.
   */
  private static final double ROWS = 128;

  private static final double COLUMNS = 1024;

  private final Structure structure;
  private final ProgramBuilder builder;
  private final ForwardPass forward;

  /** For each variable, the index of the node from which its margin is read. */
  private final int[] source;

  private final boolean[] read;
  private final Adjoints adjoints;

  VariableMarginalPass(Structure structure, ProgramBuilder builder, ForwardPass forward) {
    this.structure = structure;
    this.builder = builder;
    this.forward = forward;
    source = new int[structure.levels.length];
    Arrays.fill(source, Step.NONE);
    read = new boolean[forward.nodes.size()];
    adjoints = new Adjoints(builder, forward);
    for (int i = 0; i < read.length; i++) {
      Node node = forward.nodes.get(i);
      for (int variable : ForwardPass.summed(node)) {
        if (source[variable] == Step.NONE) {
          cover(variable, node);
        }
      }
      adjoints.requireForChildren(node);
    }
  }

  /** At the node that sums a variable out, reads the child that covers the most for the least. */
  private void cover(int variable, Node parent) {
    double whole = 0;
    for (Node child : parent.children) {
      whole = Math.max(whole, structure.states(child.scope));
    }
    Node best = parent.children[0];
    double least = Double.POSITIVE_INFINITY;
    for (Node child : parent.children) {
      boolean own = !(child.operation instanceof Node.Reuse);
      if (own && ForwardPass.has(child.scope, child.scope.length, variable)) {
        double adjoint = adjoints.isRequired(child) ? 0 : whole;
        if (parent.operation instanceof Node.TripleProduct triple && adjoint > 0) {
          // AC's adjoint is at hand, and AB's product packs better than BC's.
          int which = Arrays.asList(parent.children).indexOf(child);
          adjoint = which == 2 ? 0 : (1.0 + which) * (double) triple.shape().terms();
        }
        long gained = Arrays.stream(child.scope).filter(v -> source[v] == Step.NONE).count();
        double cost = (2 * structure.states(child.scope) + adjoint + SMALL) / (double) gained;
        if (cost < least) {
          least = cost;
          best = child;
        }
      }
    }
    int index = forward.index(best);
    read[index] = true;
    adjoints.require(best);
    for (int v : best.scope) {
      source[v] = source[v] == Step.NONE ? index : source[v];
    }
  }

  /** Writes the steps for the children of the node with this index. */
  void back(int parent) {
    Node node = forward.nodes.get(parent);

    for (int c = node.children.length - 1; c >= 0; c--) {
      Node child = node.children[c];
      int index = forward.index(child);
      adjoints.propagate(node, c);
      if (read[index]) {
        margins(index, child.scope, adjoints.of(child), forward.table(child));
      }
    }
  }

  /** Sums a product of two tables down to small beliefs, for the variables read from this node. */
  private void margins(int index, int[] scope, int left, int right) {
    if (scope.length == 1 || structure.states(scope) <= SMALL) {
      builder.add(new Step.Belief(builder.multiply(scope, left, right, scope), scope));
      return;
    }
    int cut =
        longestEnd(scope, scope.length, Math.min(COLUMNS, 4 * Math.sqrt(structure.states(scope))));
    cut = Math.max(cut, 1);
    int[] slow = Arrays.copyOf(scope, cut);
    int[] fast = Arrays.copyOfRange(scope, cut, scope.length);
    boolean whole =
        builder.scope(left).length == scope.length && builder.scope(right).length == scope.length;
    if (whole && isRead(slow, index) && isRead(fast, index)) {
      int blockEnd = longestEnd(scope, cut, Math.min(ROWS, structure.states(slow) / 8));
      Step.BothMargins split = builder.split(scope, left, right, blockEnd, cut, cut);
      int[] partial = builder.scope(split.columnSums());
      margins(index, slow, builder.one(), split.rowSums());
      margins(
          index,
          fast,
          builder.one(),
          builder.multiply(partial, builder.one(), split.columnSums(), fast));
      return;
    }
    for (int[] half : new int[][] {slow, fast}) {
      if (isRead(half, index)) {
        margins(index, half, builder.one(), builder.multiply(scope, left, right, half));
      }
    }
  }

  /**
   * Where the longest run of axes that ends at {@code end} starts: one, or as many as have so many
   * states.
   */
  private int longestEnd(int[] scope, int end, double states) {
    int start = end - 1;
    while (start > 0 && structure.states(Arrays.copyOfRange(scope, start - 1, end)) <= states) {
      start--;
    }
    return start;
  }

  private boolean isRead(int[] variables, int index) {
    return Arrays.stream(variables).anyMatch(variable -> source[variable] == index);
  }
}
