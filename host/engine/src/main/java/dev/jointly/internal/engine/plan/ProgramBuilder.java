package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Margins;
import dev.jointly.kernels.Product;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A program as it is being written: its steps, and the variables of each table. */
final class ProgramBuilder {
  /**
   * The most terms that one step adds into an entry, unless one variable has more levels. Deeper
   * sums take several steps, which gives threads entries to share and keeps rounding errors small.
   */
  private static final double DEPTH = 512;

  private final Structure structure;
  final List<Step> steps = new ArrayList<>();
  private final List<int[]> scopes = new ArrayList<>();
  private int one = Step.NONE;

  ProgramBuilder(Structure structure) {
    this.structure = structure;
  }

  /** Numbers a new table. */
  int table(int[] scope) {
    scopes.add(scope);
    return scopes.size() - 1;
  }

  int[] scope(int table) {
    return scopes.get(table);
  }

  long[] sizes() {
    long[] sizes = new long[scopes.size()];
    Arrays.setAll(sizes, table -> (long) structure.states(scope(table)));
    for (Step step : steps) {
      if (step instanceof Step.ScaledProduct product) {
        sizes[product.room()] = product.layout().entries();
      }
    }
    return sizes;
  }

  /** Appends a step, and returns its table. */
  int add(Step step) {
    steps.add(step);
    return step.out();
  }

  /** The product of some factors, as a table over these variables. */
  int load(int[] variables, int[] factors) {
    return add(new Step.Load(variables, factors, table(variables)));
  }

  /** The table that holds the number 1. */
  int one() {
    if (one == Step.NONE) {
      one = add(new Step.Load(new int[0], new int[0], table(new int[0])));
    }
    return one;
  }

  /**
   * The product of two tables, summed down to {@code scope}.
   *
   * @param axes a list of variables that has those of all three tables in their order
   */
  int multiply(int[] axes, int left, int right, int[] scope) {
    if (left == one && scope(right).length == scope.length && axes.length == scope.length) {
      return right;
    }
    int[] members = new int[axes.length];
    mark(axes, scope(left), members, Product.LEFT);
    mark(axes, scope(right), members, Product.RIGHT);
    mark(axes, scope, members, Product.OUT);
    long[] sizes = new long[axes.length];
    int[] kept = new int[axes.length];
    int first = axes.length;
    double depth = 1;
    for (int axis = axes.length - 1; axis >= 0; axis--) {
      sizes[axis] = structure.levels[axes[axis]];
      if ((members[axis] & Product.OUT) == 0) {
        members[axis] |= depth > 1 && depth * (double) sizes[axis] > DEPTH ? Product.OUT : 0;
        depth *= (double) sizes[axis];
      }
      if ((members[axis] & Product.OUT) != 0) {
        kept[--first] = axes[axis];
      }
    }
    boolean done = axes.length - first == scope.length;
    int[] made = done ? scope : Arrays.copyOfRange(kept, first, axes.length);
    int out =
        add(new Step.Multiply(new Product(sizes, members).joined(), left, right, table(made)));
    return done ? out : multiply(made, one(), out, scope);
  }

  /**
   * Sums the product of two tables over the same variables in two ways: onto the axes before {@code
   * slowEnd}, and onto those before {@code blockEnd} with those from {@code fastStart} on.
   */
  Step.BothMargins split(
      int[] scope, int left, int right, int blockEnd, int fastStart, int slowEnd) {
    int[] blocks = Arrays.copyOf(scope, blockEnd);
    int[] fast = Arrays.copyOfRange(scope, fastStart, scope.length);
    Margins shape =
        new Margins(
            (long) structure.states(blocks),
            (int) structure.states(Arrays.copyOfRange(scope, blockEnd, fastStart)),
            (int) structure.states(fast),
            (int) structure.states(Arrays.copyOfRange(scope, fastStart, slowEnd)));
    int[] partial = IntStream.concat(Arrays.stream(blocks), Arrays.stream(fast)).toArray();
    Step.BothMargins split =
        new Step.BothMargins(
            shape, left, right, table(Arrays.copyOf(scope, slowEnd)), table(partial));
    add(split);
    return split;
  }

  /** A table with every axis may have been made under other names, as a mirror image is. */
  private static void mark(int[] axes, int[] scope, int[] members, int flag) {
    int axis = 0;
    for (int variable : scope.length == axes.length ? axes : scope) {
      while (axes[axis] != variable) {
        axis++;
      }
      members[axis] |= flag;
    }
  }
}
