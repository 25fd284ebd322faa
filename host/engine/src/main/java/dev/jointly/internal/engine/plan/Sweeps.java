package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.plan.GradientLayout.MirrorImage;
import dev.jointly.plan.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the rounds of a sweep into a forest. */
final class Sweeps {
  private final Structure structure;
  private final List<SweepColumn> rounds;
  private final int[] order;
  private final int[] sliced;
  private final boolean mirrored;

  Sweeps(Structure structure, List<SweepColumn> rounds, int[] order, int[] sliced) {
    this.structure = structure;
    this.rounds = rounds;
    this.order = order;
    this.sliced = sliced;
    mirrored = sliced.length == 0 && rounds.size() > 2 && readsTheSameBackwards();
  }

  /**
   * Whether this is a lattice taken along its longer side: nearly every round links every track to
   * its next variable and ties it to another track.
   */
  boolean isLattice() {
    int tracks = rounds.getFirst().heads().length;
    long links = 0;
    long ties = 0;
    for (SweepColumn round : rounds) {
      links += round.outgoing().length;
      for (int factor : round.factors()) {
        ties += structure.scopes[factor].length > 1 ? 1 : 0;
      }
    }
    double places = (double) tracks * rounds.size();
    return sliced.length == 0
        && rounds.size() >= tracks
        && links > 0.9 * places
        && ties > 0.8 * places;
  }

  /** About what the forest costs. */
  double cost() {
    double cost = 0;
    for (SweepColumn round : rounds) {
      cost += Work.of(round).cost();
    }
    return cost * structure.states(sliced) / (mirrored ? 2 : 1);
  }

  /**
   * In a sweep that reads the same backwards, the table that comes from the far end to the middle
   * is one that the near half has already made.
   */
  ContractionForest forest(Goal goal) {
    int[] none = {};
    int last = mirrored ? rounds.size() / 2 : rounds.size() - 1;
    double size = Math.scalb(1.0, rounds.getFirst().heads().length);
    Node one = new Node(new Node.Leaf(none), none, 1);
    Node[] chain = new Node[last + 1];
    chain[0] =
        new Node(
            new Node.Multiply(scope(0)), scope(0), size, one, new Node(one.operation, none, 1));
    for (int k = 1; k <= last; k++) {
      chain[k] = new Node(new Node.Advance(rounds.get(k - 1)), scope(k), size, chain[k - 1]);
    }
    int[] scope = scope(last);
    Node weighed =
        new Node(new Node.Advance(rounds.get(last).weighing()), scope, size, chain[last]);
    Node far =
        mirrored
            ? new Node(new Node.Again(chain[rounds.size() - 1 - last]), scope, 0)
            : new Node(one.operation, none, 1);
    Map<Integer, Integer> twins = new HashMap<>();
    for (int k = last + 1; k < rounds.size(); k++) {
      int[] heads = rounds.get(k).heads();
      for (int t = 0; t < heads.length; t++) {
        if (heads[t] != rounds.get(last).heads()[t]) {
          twins.put(heads[t], rounds.get(rounds.size() - 1 - k).heads()[t]);
        }
      }
    }
    Node root = new Node(new Node.Multiply(scope), none, 1, far, weighed);
    Method method = mirrored ? Method.MIRRORED_SWEEP : Method.SWEEP;
    Map<Integer, MirrorImage> images = new HashMap<>();
    for (int k = last + 1; goal.factors() && k < rounds.size(); k++) {
      SweepColumn near = rounds.get(rounds.size() - 1 - k);
      SweepColumn other = rounds.get(k);
      match(near, near.factors(), other, other.factors(), images);
      match(near, near.outgoing(), other, other.incoming(), images);
    }
    return new ContractionForest(method, order, List.of(root), sliced, Map.copyOf(twins), images);
  }

  /** Pairs some factors of the near half with their mirror images. */
  private void match(
      SweepColumn near,
      int[] factors,
      SweepColumn far,
      int[] mirrored,
      Map<Integer, MirrorImage> images) {
    List<Integer> own = byMark(near, factors);
    List<Integer> others = byMark(far, mirrored);
    for (int i = 0; i < factors.length; i++) {
      boolean same =
          axis(near, structure.scopes[own.get(i)][0])
              == axis(far, structure.scopes[others.get(i)][0]);
      images.put(own.get(i), same ? MirrorImage.SAME : MirrorImage.TRANSPOSED);
    }
  }

  private List<Integer> byMark(SweepColumn round, int[] factors) {
    return Arrays.stream(factors)
        .boxed()
        .sorted(Comparator.comparingLong(f -> mark(round, f)))
        .toList();
  }

  /** A table lists its slowest axis first, and a round its lowest bit. */
  private int[] scope(int round) {
    int[] heads = rounds.get(round).heads();
    int[] scope = new int[heads.length];
    Arrays.setAll(scope, axis -> heads[heads.length - 1 - axis]);
    return scope;
  }

  private boolean readsTheSameBackwards() {
    for (int k = 0, far = rounds.size() - 1; k < far; k++, far--) {
      SweepColumn near = rounds.get(k);
      SweepColumn other = rounds.get(far);
      if (near.mixed() != rounds.get(far - 1).mixed()
          || !Arrays.stream(near.outgoing()).allMatch(structure::isSymmetric)
          || !Arrays.equals(marks(near, near.factors()), marks(other, other.factors()))
          || !Arrays.equals(marks(near, near.outgoing()), marks(other, other.incoming()))) {
        return false;
      }
    }
    return true;
  }

  /** A sorted list that two sets of factors share if they put the same entries on the same axes. */
  private long[] marks(SweepColumn round, int[] factors) {
    long[] marks = new long[factors.length];
    for (int i = 0; i < marks.length; i++) {
      marks[i] = mark(round, factors[i]);
    }
    Arrays.sort(marks);
    return marks;
  }

  private long mark(SweepColumn round, int factor) {
    int[] scope = structure.scopes[factor];
    long first = axis(round, scope[0]);
    long second = axis(round, scope[scope.length - 1]);
    boolean swap = structure.isSymmetric(factor) && first > second;
    return (long) structure.kind(factor) << 16 | (swap ? second << 8 | first : first << 8 | second);
  }

  /** A variable's axis counted from one, or zero for the far end of a link. */
  private static int axis(SweepColumn round, int variable) {
    int axis = round.heads().length;
    while (axis > 0 && round.heads()[axis - 1] != variable) {
      axis--;
    }
    return axis;
  }
}
