package dev.jointly.internal.engine.plan;

import dev.jointly.plan.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * The products of an elimination, in a form that can be regrouped and sliced. Trees can be as deep
 * as a model is long, so nothing here recurses.
 */
final class ContractionTree {
  private final Structure structure;
  private final int[] order;
  private final List<Branch> roots = new ArrayList<>();
  private int[] sliced = {};
  private boolean regrouped;

  /** Takes a forest of leaves and products, with no slices. */
  ContractionTree(Structure structure, ContractionForest forest) {
    this.structure = structure;
    order = forest.order();
    List<Node> nodes = new ArrayList<>(forest.roots());
    nodes.forEach(root -> roots.add(new Branch(root)));
    List<Branch> branches = new ArrayList<>(roots);
    for (int i = 0; i < nodes.size(); i++) {
      for (int side = 0; side < nodes.get(i).children.length; side++) {
        nodes.add(nodes.get(i).children[side]);
        branches.add(new Branch(nodes.getLast()));
        branches.get(i).adopt(side, branches.getLast());
      }
    }
  }

  /** Every branch, each after its children, and each subtree in one run. */
  private List<Branch> upwards() {
    List<Branch> branches = new ArrayList<>();
    Deque<Branch> stack = new ArrayDeque<>(roots);
    while (!stack.isEmpty()) {
      branches.add(stack.removeLast());
      Collections.addAll(stack, branches.getLast().children);
    }
    return branches.reversed();
  }

  /**
   * Regroups the products region by region, the costliest first.
   *
   * @param share how long that may take, as a share of the time that the products would
   * @param maxSeconds and at the most
   */
  void regroup(double share, double maxSeconds) {
    List<Branch> products = new ArrayList<>();
    int[] marks = new int[order.length];
    double total = 0;
    for (Branch branch : upwards()) {
      if (branch.children.length > 0) {
        branch.cost =
            structure.states(axes(branch, marks))
                + SubtreeAnnealer.WRITE * structure.states(branch.scope);
        total += branch.cost;
        products.add(branch);
      }
    }
    double seconds = Math.min(share * SubtreeAnnealer.SECONDS_PER_TERM, maxSeconds / total);
    products.removeIf(branch -> branch.cost * seconds < SubtreeAnnealer.MIN_SECONDS / 64);
    products.sort(Comparator.comparingDouble(branch -> -branch.cost));
    for (Branch branch : products) {
      if (branch.index < 0) {
        regrouped |= new SubtreeAnnealer(structure, branch, marks).anneal(seconds);
      }
    }
  }

  /** The variables of a product's two inputs. The marks are zero before and after. */
  private static int[] axes(Branch product, int[] marks) {
    int[] left = product.children[0].scope;
    int[] right = product.children[1].scope;
    int[] axes = Arrays.copyOf(left, left.length + right.length);
    int count = left.length;
    for (int variable : left) {
      marks[variable] = 1;
    }
    for (int variable : right) {
      axes[count] = variable;
      count += 1 - marks[variable];
    }
    for (int variable : left) {
      marks[variable] = 0;
    }
    return Arrays.copyOf(axes, count);
  }

  /** Slices on the variable that the most work depends on; false if no product has one. */
  boolean slice() {
    List<Branch> branches = upwards();
    int[] marks = new int[order.length];
    double[] sliceWork = new double[order.length];
    int heaviest = 0;
    for (Branch branch : branches) {
      int[] axes = branch.children.length == 0 ? branch.scope : axes(branch, marks);
      double terms =
          structure.states(axes) + SubtreeAnnealer.WRITE * structure.states(branch.scope);
      for (int variable : axes) {
        sliceWork[variable] += terms;
        heaviest = sliceWork[variable] > sliceWork[heaviest] ? variable : heaviest;
      }
    }
    int chosen = heaviest;
    if (sliceWork[chosen] == 0) {
      return false;
    }
    for (Branch branch : branches) {
      if (ForwardPass.has(branch.scope, branch.scope.length, chosen)) {
        branch.scope = Arrays.stream(branch.scope).filter(v -> v != chosen).toArray();
      }
    }
    sliced = Arrays.copyOf(sliced, sliced.length + 1);
    sliced[sliced.length - 1] = chosen;
    return true;
  }

  ContractionForest forest() {
    List<Branch> branches = upwards();
    int[] marks = new int[order.length];
    int[] ranked = regrouped ? orderOfSums(branches, marks) : order;
    int[] rank = new int[order.length];
    for (int r = 0; r < rank.length; r++) {
      rank[ranked[r]] = r;
    }
    List<Node> made = new ArrayList<>();
    for (Branch branch : branches) {
      int[] scope = sorted(branch.scope.clone(), rank, ranked);
      double size = structure.states(scope);
      if (branch.children.length == 0) {
        made.add(new Node(new Node.Leaf(branch.factors), scope, size));
      } else {
        Node right = made.removeLast();
        Node left = made.removeLast();
        Node.Multiply product = new Node.Multiply(sorted(axes(branch, marks), rank, ranked));
        made.add(new Node(product, scope, size, left, right));
      }
    }
    return new ContractionForest(Method.ELIMINATION, ranked, made, sliced);
  }

  /** The variables as they are summed, so that summed axes stay the slowest; then the others. */
  private int[] orderOfSums(List<Branch> branches, int[] marks) {
    int[] ranked = new int[order.length];
    boolean[] placed = new boolean[order.length];
    int count = 0;
    for (Branch branch : branches) {
      for (int variable : branch.children.length == 0 ? new int[0] : axes(branch, marks)) {
        if (!ForwardPass.has(branch.scope, branch.scope.length, variable)) {
          placed[variable] = true;
          ranked[count++] = variable;
        }
      }
    }
    for (int variable : order) {
      if (!placed[variable]) {
        ranked[count++] = variable;
      }
    }
    return ranked;
  }

  private static int[] sorted(int[] variables, int[] rank, int[] ranked) {
    for (int i = 0; i < variables.length; i++) {
      variables[i] = rank[variables[i]];
    }
    Arrays.sort(variables);
    for (int i = 0; i < variables.length; i++) {
      variables[i] = ranked[variables[i]];
    }
    return variables;
  }
}
