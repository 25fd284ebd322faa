package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Contraction;
import java.util.Arrays;

/**
 * Reverse-mode differentiation of a contraction forest. A node's <em>adjoint</em> is the derivative
 * of Z by its table, and the product of the two is proportional to the marginal over the node's
 * variables. Only the adjoints that are required, and their ancestors', are computed.
 */
final class Adjoints {
  private final ProgramBuilder builder;
  private final ForwardPass forward;
  private final boolean[] required;
  private final int[] tables;

  Adjoints(ProgramBuilder builder, ForwardPass forward) {
    this.builder = builder;
    this.forward = forward;
    required = new boolean[forward.nodes.size()];
    tables = new int[required.length];
    Arrays.fill(tables, builder.one());
  }

  void require(Node node) {
    required[forward.index(node)] = true;
  }

  /** Requires a node's adjoint if a child's is required. Call this on the children first. */
  void requireForChildren(Node node) {
    for (Node child : node.children) {
      required[forward.index(node)] |= isRequired(child);
    }
  }

  boolean isRequired(Node node) {
    return required[forward.index(node)];
  }

  /** The table of an adjoint that has been computed; a root's is 1. */
  int of(Node node) {
    return tables[forward.index(node)];
  }

  /** Notes an adjoint that the caller's own step has made. */
  void set(Node node, int table) {
    tables[forward.index(node)] = table;
  }

  /** Writes the steps for the adjoint of one of a node's children, if it is required. */
  void propagate(Node node, int child) {
    if (isRequired(node.children[child])) {
      tables[forward.index(node.children[child])] = adjoint(node, of(node), child);
    }
  }

  private int adjoint(Node node, int adjoint, int c) {
    int[] scope = node.children[c].scope;
    return switch (node.operation) {
      case Node.Multiply(int[] axes) ->
          builder.multiply(axes, adjoint, forward.table(node.children[1 - c]), scope);
      case Node.Advance(SweepColumn column) ->
          builder.add(new Step.Advance(column, true, adjoint, builder.table(scope)));
      case Node.Transfer transfer ->
          builder.add(new Step.Transfer(transfer.updates(), true, adjoint, builder.table(scope)));
      case Node.TripleProduct triple ->
          c == 2 ? forward.product() : contract(node, triple.shape().block(), c);
      case Node.Leaf _, Node.ScaledProduct _, Node.Reuse _ ->
          throw new AssertionError("no children");
    };
  }

  /** A three-group node is a root, so the adjoint of each table is the product of the other two. */
  private int contract(Node node, Contraction abc, int c) {
    int other = forward.table(node.children[1 - c]);
    int ac = forward.table(node.children[2]);
    int out = builder.table(node.children[c].scope);
    return builder.add(
        c == 0
            ? new Step.Contract(
                new Contraction(abc.rows(), abc.columns(), abc.depth(), false, true),
                ac,
                other,
                out)
            : new Step.Contract(
                new Contraction(abc.depth(), abc.rows(), abc.columns(), true, false),
                other,
                ac,
                out));
  }
}
