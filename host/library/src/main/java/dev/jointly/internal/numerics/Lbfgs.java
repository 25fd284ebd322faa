package dev.jointly.internal.numerics;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/** The limited-memory BFGS approximation of the inverse information, on top of a preconditioner. */
final class Lbfgs {
  private static final int MAX_PAIRS = 60;

  /** The most numbers that are kept. */
  private static final int MAX_DOUBLES = 1 << 23;

  /** A step s, the fall y in the gradient along it, and s′y. */
  private record CurvaturePair(double[] step, double[] gradientChange, double curvature) {}

  private final Preconditioner preconditioner;
  private final Deque<CurvaturePair> latestFirst = new ArrayDeque<>();

  Lbfgs(Preconditioner preconditioner) {
    this.preconditioner = preconditioner;
  }

  void add(double[] step, double[] gradientChange) {
    latestFirst.addFirst(
        new CurvaturePair(step, gradientChange, Vectors.dot(step, gradientChange)));
    if (latestFirst.size() > Math.clamp(MAX_DOUBLES / (2 * step.length), 5, MAX_PAIRS)) {
      latestFirst.removeLast();
    }
  }

  /** Forgets the steps, and says whether there were any. */
  boolean forget() {
    boolean any = !latestFirst.isEmpty();
    latestFirst.clear();
    return any;
  }

  /** The quasi-Newton step in the free coordinates, by the two-loop recursion. */
  double[] direction(double[] ascent, BitSet free) {
    List<CurvaturePair> usable =
        latestFirst.stream().map(s -> restricted(s, free)).filter(s -> s.curvature > 0).toList();
    double[] q = ascent.clone();
    double[] alphas = new double[usable.size()];
    for (int i = 0; i < alphas.length; i++) {
      alphas[i] = Vectors.dot(usable.get(i).step, q) / usable.get(i).curvature;
      Vectors.add(q, -alphas[i], usable.get(i).gradientChange);
    }
    double scale = 1;
    if (!usable.isEmpty()) {
      double[] gradientChange = usable.getFirst().gradientChange;
      scale =
          usable.getFirst().curvature
              / Vectors.dot(gradientChange, preconditioner.solve(gradientChange, free));
    }
    double[] direction = Vectors.add(new double[q.length], scale, preconditioner.solve(q, free));
    for (int i = alphas.length - 1; i >= 0; i--) {
      CurvaturePair pair = usable.get(i);
      double correction = alphas[i] - Vectors.dot(pair.gradientChange, direction) / pair.curvature;
      Vectors.add(direction, correction, pair.step);
    }
    return direction;
  }

  private static CurvaturePair restricted(CurvaturePair pair, BitSet free) {
    if (free.cardinality() == pair.step.length) {
      return pair;
    }
    double[] step = Vectors.restricted(pair.step, free);
    double[] gradientChange = Vectors.restricted(pair.gradientChange, free);
    return new CurvaturePair(step, gradientChange, Vectors.dot(step, gradientChange));
  }
}
