package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.plan.GradientLayout.MirrorImage;
import dev.jointly.plan.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the columns of a sweep into a forest. */
final class Sweeps {
  private final Structure structure;
  private final List<SweepColumn> columns;
  private final int[] order;
  private final int[] sliced;
  private final boolean mirrored;

  Sweeps(Structure structure, List<SweepColumn> columns, int[] order, int[] sliced, Goal goal) {
    this.structure = structure;
    this.columns = columns;
    this.order = order;
    this.sliced = sliced;
    mirrored = !goal.draws() && sliced.length == 0 && columns.size() > 2 && isPalindromic();
  }

  boolean isLattice() {
    return sliced.length == 0 && SweepColumn.formLattice(columns, structure);
  }

  /** How many axes its tables have. */
  int tracks() {
    return columns.getFirst().heads().length;
  }

  /** About what the forest costs. */
  double cost() {
    double cost = 0;
    for (SweepColumn column : columns) {
      cost += Work.of(column).cost();
    }
    return cost * structure.states(sliced) / (mirrored ? 2 : 1);
  }

  /**
   * In a sweep that reads the same backwards, the table that comes from the far end to the middle
   * is one that the near half has already made.
   */
  ContractionForest forest(Goal goal) {
    int[] none = {};
    int last = mirrored ? columns.size() / 2 : columns.size() - 1;
    double size = Math.scalb(1.0, columns.getFirst().heads().length);
    Node one = new Node(new Node.Leaf(none), none, 1);
    Node[] chain = new Node[last + 1];
    chain[0] =
        new Node(
            new Node.Multiply(scope(0)), scope(0), size, one, new Node(one.operation, none, 1));
    for (int k = 1; k <= last; k++) {
      chain[k] = new Node(new Node.Advance(columns.get(k - 1)), scope(k), size, chain[k - 1]);
    }
    int[] scope = scope(last);
    Node weighed =
        new Node(new Node.Advance(columns.get(last).withoutMixing()), scope, size, chain[last]);
    Node far =
        mirrored
            ? new Node(new Node.Reuse(chain[columns.size() - 1 - last]), scope, 0)
            : new Node(one.operation, none, 1);
    Map<Integer, Integer> mirrorImages = new HashMap<>();
    for (int k = last + 1; k < columns.size(); k++) {
      int[] heads = columns.get(k).heads();
      for (int t = 0; t < heads.length; t++) {
        if (heads[t] != columns.get(last).heads()[t]) {
          mirrorImages.put(heads[t], columns.get(columns.size() - 1 - k).heads()[t]);
        }
      }
    }
    Node root = new Node(new Node.Multiply(scope), none, 1, far, weighed);
    Method method = mirrored ? Method.MIRRORED_SWEEP : Method.SWEEP;
    Map<Integer, MirrorImage> images = new HashMap<>();
    for (int k = last + 1; goal.factors() && k < columns.size(); k++) {
      SweepColumn near = columns.get(columns.size() - 1 - k);
      SweepColumn other = columns.get(k);
      match(near, near.factors(), other, other.factors(), images);
      match(near, near.outgoing(), other, other.incoming(), images);
    }
    return new ContractionForest(
        method, order, List.of(root), sliced, Map.copyOf(mirrorImages), images);
  }

  /** Pairs some factors of the near half with their mirror images. */
  private void match(
      SweepColumn near,
      int[] factors,
      SweepColumn far,
      int[] mirrored,
      Map<Integer, MirrorImage> images) {
    List<Integer> own = bySignature(near, factors);
    List<Integer> others = bySignature(far, mirrored);
    for (int i = 0; i < factors.length; i++) {
      boolean same =
          axis(near, structure.scopes[own.get(i)][0])
              == axis(far, structure.scopes[others.get(i)][0]);
      images.put(own.get(i), same ? MirrorImage.SAME : MirrorImage.TRANSPOSED);
    }
  }

  private List<Integer> bySignature(SweepColumn column, int[] factors) {
    return Arrays.stream(factors)
        .boxed()
        .sorted(Comparator.comparingLong(f -> signature(column, f)))
        .toList();
  }

  /** A table lists its slowest axis first, and a column its lowest bit. */
  private int[] scope(int column) {
    int[] heads = columns.get(column).heads();
    int[] scope = new int[heads.length];
    Arrays.setAll(scope, axis -> heads[heads.length - 1 - axis]);
    return scope;
  }

  private boolean isPalindromic() {
    for (int k = 0, far = columns.size() - 1; k < far; k++, far--) {
      SweepColumn near = columns.get(k);
      SweepColumn other = columns.get(far);
      if (near.mixed() != columns.get(far - 1).mixed()
          || !Arrays.stream(near.outgoing()).allMatch(structure::isSymmetric)
          || !Arrays.equals(signatures(near, near.factors()), signatures(other, other.factors()))
          || !Arrays.equals(
              signatures(near, near.outgoing()), signatures(other, other.incoming()))) {
        return false;
      }
    }
    return true;
  }

  /** A sorted list that two sets of factors share if they put the same entries on the same axes. */
  private long[] signatures(SweepColumn column, int[] factors) {
    long[] signatures = new long[factors.length];
    for (int i = 0; i < signatures.length; i++) {
      signatures[i] = signature(column, factors[i]);
    }
    Arrays.sort(signatures);
    return signatures;
  }

  private long signature(SweepColumn column, int factor) {
    int[] scope = structure.scopes[factor];
    long first = axis(column, scope[0]);
    long second = axis(column, scope[scope.length - 1]);
    boolean swap = structure.isSymmetric(factor) && first > second;
    return (long) structure.kind(factor) << 16 | (swap ? second << 8 | first : first << 8 | second);
  }

  /** A variable's axis counted from one, or zero for the far end of a link. */
  private static int axis(SweepColumn column, int variable) {
    int axis = column.heads().length;
    while (axis > 0 && column.heads()[axis - 1] != variable) {
      axis--;
    }
    return axis;
  }
}
