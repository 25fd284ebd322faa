package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.CrossMargins;
import dev.jointly.kernels.TransferAdjoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Writes the backward pass that gives every factor's marginal. A leaf's factors are read from the
 * leaf times its adjoint, and a sweep column's from the table that enters it times its adjoint.
 */
final class FactorMarginalPass {
  /** A column's marginal is summed down to tables of so many axes, which the host then reads. */
  private static final int HOST_AXES = 9;

  /** A row of the two halves' product stays in the first-level cache with its sums. */
  private static final int MAX_ROW_AXES = 10;

  /** So many rows are added into one sum, at most. */
  private static final int MAX_DEPTH_AXES = 7;

  /** From this size on, the product is cut into blocks for threads. */
  private static final int MIN_SHARED_AXES = 16;

  private final Structure structure;
  private final ProgramBuilder builder;
  private final ForwardPass forward;
  private final Adjoints adjoints;

  /** The leaves that are read, each with the factors whose marginals it gives. */
  private final IdentityHashMap<Node, int[]> read = new IdentityHashMap<>();

  FactorMarginalPass(Structure structure, ProgramBuilder builder, ForwardPass forward) {
    this.structure = structure;
    this.builder = builder;
    this.forward = forward;
    adjoints = new Adjoints(builder, forward);
    chooseLeaves();
    for (Node node : forward.nodes) {
      if (read.containsKey(node) || node.operation instanceof Node.Transfer) {
        adjoints.require(node);
      } else if (node.operation instanceof Node.Advance) {
        adjoints.require(node.children[0]);
      }
      adjoints.requireForChildren(node);
    }
  }

  /** A leaf whose variables all lie in a larger one is read from that, and needs no adjoint. */
  private void chooseLeaves() {
    List<Node> leaves = new ArrayList<>(forward.nodes);
    leaves.removeIf(node -> factors(node).length == 0);
    leaves.sort(Comparator.comparingInt(leaf -> -leaf.scope.length));
    List<List<Node>> byFirstVariable = new ArrayList<>();
    for (int v = 0; v < structure.levels.length; v++) {
      byFirstVariable.add(new ArrayList<>(2));
    }
    boolean[] covered = new boolean[forward.nodes.size()];
    for (Node leaf : leaves) {
      if (leaf.scope.length == 0) {
        read.put(leaf, factors(leaf));
        covered[forward.index(leaf)] = true;
      } else {
        byFirstVariable.get(leaf.scope[0]).add(leaf);
      }
    }
    for (Node leaf : leaves) {
      if (covered[forward.index(leaf)]) {
        continue;
      }
      IntStream.Builder factors = IntStream.builder();
      for (int variable : leaf.scope) {
        for (Node other : byFirstVariable.get(variable)) {
          if (contains(leaf.scope, other.scope)) {
            covered[forward.index(other)] = true;
            Arrays.stream(factors(other)).forEach(factors);
          }
        }
        byFirstVariable.get(variable).removeIf(other -> covered[forward.index(other)]);
      }
      read.put(leaf, factors.build().toArray());
    }
  }

  private static int[] factors(Node node) {
    return node.operation instanceof Node.Leaf(int[] factors) ? factors : new int[0];
  }

  /** Writes the steps for the node with this index and its children. */
  void back(int index) {
    Node node = forward.nodes.get(index);
    int[] factors = read.get(node);
    if (factors != null) {
      readMarginals(node.scope, forward.table(node), adjoints.of(node), factors);
    }
    if (node.operation instanceof Node.Transfer transfer) {
      sites(transfer.updates(), node);
      return;
    }
    if (node.operation instanceof Node.Advance(SweepColumn column)) {
      Node child = node.children[0];
      if (column.mixed() != 0 && column.outgoing().length > 0) {
        links(column, node);
      }
      adjoints.propagate(node, 0);
      project(child.scope, forward.table(child), adjoints.of(child), column.factors());
      return;
    }
    for (int c = node.children.length - 1; c >= 0; c--) {
      adjoints.propagate(node, c);
    }
  }

  private void sites(SiteUpdates updates, Node node) {
    Node child = node.children[0];
    int[] scratch = {};
    while (structure.states(scratch) < TransferAdjoint.SCRATCH_ENTRIES) {
      scratch = new int[scratch.length + 1];
      Arrays.fill(scratch, child.scope[0]);
    }
    Step step =
        new Step.SiteMarginals(
            updates,
            adjoints.of(node),
            forward.table(child),
            builder.table(child.scope),
            builder.table(child.scope),
            builder.table(scratch));
    adjoints.set(child, builder.add(step));
  }

  private void links(SweepColumn column, Node node) {
    int[] heads = column.heads();
    int[] axes = new int[column.outgoing().length];
    Arrays.setAll(
        axes, i -> Long.numberOfTrailingZeros(mask(heads, structure.scopes[column.outgoing()[i]])));
    int[] scratch = new int[new CrossMargins(heads.length, column.mixed()).scratchAxes()];
    Arrays.fill(scratch, heads[0]);
    builder.add(
        new Step.LinkMarginals(
            column,
            axes,
            forward.table(node.children[0]),
            forward.table(node),
            adjoints.of(node),
            builder.table(node.scope),
            builder.table(scratch)));
  }

  /**
   * Sums a column's marginal down to tables that the host can read, each factor from one of them.
   */
  private void project(int[] scope, int table, int adjoint, int[] factors) {
    if (factors.length == 0) {
      return;
    }
    if (scope.length <= HOST_AXES) {
      readMarginals(scope, table, adjoint, factors);
    } else if (adjoint == Step.NONE) {
      projectOntoWindows(scope, table, adjoint, factors);
    } else {
      projectOntoHalves(scope, table, adjoint, factors);
    }
  }

  /**
   * One reading gives two halves that share an axis, and so hold every factor of a lattice's
   * column. The faster half keeps the slowest axis too, for the edge that closes a cylinder.
   */
  private void projectOntoHalves(int[] scope, int table, int adjoint, int[] factors) {
    int fastStart = scope.length - Math.min(scope.length / 2 + 1, MAX_ROW_AXES);
    int blockEnd = scope.length < MIN_SHARED_AXES ? 1 : Math.max(3, fastStart - MAX_DEPTH_AXES);
    Step.BothMargins split =
        builder.split(scope, adjoint, table, blockEnd, fastStart, fastStart + 1);
    int[] rest = factors;
    for (int half : split.outputs()) {
      int[] own = builder.scope(half);
      IntPredicate inside = f -> contains(own, structure.scopes[f]);
      project(own, half, Step.NONE, Arrays.stream(rest).filter(inside).toArray());
      rest = Arrays.stream(rest).filter(inside.negate()).toArray();
    }
    projectOntoWindows(scope, table, adjoint, rest);
  }

  /** Gathers the factors greedily into windows of about half of the axes, and sums onto each. */
  private void projectOntoWindows(int[] scope, int table, int adjoint, int[] factors) {
    int width = Math.max(HOST_AXES, (scope.length + 3) / 2);
    long[] windows = new long[factors.length];
    int[] windowOf = new int[factors.length];
    long[] masks =
        Arrays.stream(factors).mapToLong(f -> mask(scope, structure.scopes[f])).toArray();
    for (int i : sorted(factors.length, Comparator.comparingLong(i -> masks[i]))) {
      int least = Integer.MAX_VALUE;
      for (int w = 0; w == 0 || (w < windows.length && windows[w - 1] != 0); w++) {
        int growth = windows[w] == 0 ? Long.SIZE : Long.bitCount(masks[i] & ~windows[w]);
        if (Long.bitCount(windows[w] | masks[i]) <= width && growth < least) {
          least = growth;
          windowOf[i] = w;
        }
      }
      windows[windowOf[i]] |= masks[i];
    }
    for (int w = 0; w < windows.length && windows[w] != 0; w++) {
      int own = w;
      int[] window =
          IntStream.range(0, scope.length)
              .filter(a -> (windows[own] >> a & 1) != 0)
              .map(a -> scope[a])
              .toArray();
      project(
          window,
          builder.multiply(scope, adjoint == Step.NONE ? builder.one() : adjoint, table, window),
          Step.NONE,
          IntStream.range(0, factors.length)
              .filter(i -> windowOf[i] == own)
              .map(i -> factors[i])
              .toArray());
    }
  }

  private void readMarginals(int[] scope, int table, int adjoint, int[] factors) {
    long[] masks =
        Arrays.stream(factors).mapToLong(f -> mask(scope, structure.scopes[f])).toArray();
    IntUnaryOperator first = i -> Math.min(Long.numberOfTrailingZeros(masks[i]), scope.length);
    IntUnaryOperator end =
        i -> masks[i] == 0 ? scope.length : Long.SIZE - Long.numberOfLeadingZeros(masks[i]);
    int[] order =
        sorted(
            factors.length,
            Comparator.<Integer>comparingInt(first::applyAsInt)
                .thenComparingInt(i -> -end.applyAsInt(i)));
    builder.add(
        new Step.FactorMarginals(
            table,
            adjoint,
            structure.states(scope),
            scope,
            Arrays.stream(order).map(i -> factors[i]).toArray(),
            Arrays.stream(order).map(first).toArray(),
            Arrays.stream(order).map(end).toArray()));
  }

  private static int[] sorted(int count, Comparator<Integer> order) {
    return IntStream.range(0, count).boxed().sorted(order).mapToInt(Integer::intValue).toArray();
  }

  private static boolean contains(int[] scope, int[] variables) {
    return Long.bitCount(mask(scope, variables)) == variables.length;
  }

  /** The axes of a table that hold any of some variables, with its first axis as the lowest bit. */
  private static long mask(int[] scope, int[] variables) {
    long mask = 0;
    for (int axis = 0; axis < scope.length; axis++) {
      mask |= ForwardPass.has(variables, variables.length, scope[axis]) ? 1L << axis : 0;
    }
    return mask;
  }
}
