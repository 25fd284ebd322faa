package dev.jointly.internal.engine.plan;

import java.util.Arrays;

/**
 * Writes the backward pass that draws. When a node's own variables have been drawn, those that it
 * summed out are distributed as the product of its children's tables.
 */
final class SamplingPass {
  /** One step chooses among no more states than this, unless one variable has more levels. */
  private static final double CHOICES = 256;

  private final Structure structure;
  private final ProgramBuilder builder;
  private final ForwardPass forward;

  SamplingPass(Structure structure, ProgramBuilder builder, ForwardPass forward) {
    this.structure = structure;
    this.builder = builder;
    this.forward = forward;
  }

  /** Writes the steps that draw what the node with this index has summed out. */
  void back(int index) {
    Node node = forward.nodes.get(index);
    int[] tables = Arrays.stream(node.children).mapToInt(forward::table).toArray();
    switch (node.operation) {
      case Node.Multiply(int[] axes) -> draw(axes, node.scope, tables[0], tables[1]);
      case Node.TripleProduct _ -> {
        int[] ac = node.children[2].scope;
        draw(ac, node.scope, forward.product(), tables[2]);
        step(without(node.children[0].scope, ac), tables[0], tables[1]);
      }
      case Node.Transfer transfer -> {
        int[] summed = without(transfer.axes(), node.scope);
        if (summed.length > 0) {
          step(summed, tables[0], builder.load(transfer.variables(), transfer.factors()));
        }
      }
      case Node.Leaf _ -> {}
      case Node.ScaledProduct _ -> throw new AssertionError("it stores no product to draw from");
      case Node.Advance(SweepColumn column) -> {
        if (column.mixed() != 0) {
          builder.add(
              new Step.DrawColumn(column, node.scope, tables[0], builder.table(node.scope)));
        }
      }
      case Node.Reuse _ -> throw new AssertionError("a sweep that draws is not mirrored");
    }
  }

  /** Draws back along a sweep, holding so many of its tables besides the one in use. */
  void backAlongSweep(Node root, int held) {
    Node last = root.children[1];
    int end = forward.index(last) + 1;
    int start = end - 1;
    while (forward.nodes.get(start).operation instanceof Node.Advance) {
      start--;
    }
    new BinomialCheckpoints(forward, i -> back(i + 1 == end ? forward.index(root) : i + 1))
        .reverse(start, end, held);
  }

  /** Many variables are drawn a few at a time, the slowest first, from partial sums. */
  private void draw(int[] axes, int[] known, int left, int right) {
    int[] open = without(axes, known);
    if (open.length == 0) {
      return;
    }
    int cut = open.length - 1;
    while (cut > 0 && structure.states(Arrays.copyOfRange(open, cut - 1, open.length)) <= CHOICES) {
      cut--;
    }
    int[] last = Arrays.copyOfRange(open, cut, open.length);
    if (cut > 0) {
      int[] rest = without(axes, last);
      draw(rest, known, builder.one(), builder.multiply(axes, left, right, rest));
    }
    step(last, left, right);
  }

  private void step(int[] variables, int left, int right) {
    builder.add(new Step.Draw(variables, left, builder.scope(left), right, builder.scope(right)));
  }

  private static int[] without(int[] variables, int[] others) {
    return Arrays.stream(variables)
        .filter(v -> !ForwardPass.has(others, others.length, v))
        .toArray();
  }
}
