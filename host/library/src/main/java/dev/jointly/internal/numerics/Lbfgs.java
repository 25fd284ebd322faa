package dev.jointly.internal.numerics;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/** The limited-memory BFGS correction of a metric, from the latest steps. */
final class Lbfgs {
  private static final int MAX_COUNT = 60;

  /** The most numbers that are kept. */
  private static final int ROOM = 1 << 23;

  /** A step, and how much the gradient fell along it. */
  private record Secant(double[] step, double[] fall, double curvature) {}

  private final Preconditioner metric;
  private final Deque<Secant> latestFirst = new ArrayDeque<>();

  Lbfgs(Preconditioner metric) {
    this.metric = metric;
  }

  void add(double[] step, double[] fall) {
    latestFirst.addFirst(new Secant(step, fall, Vectors.dot(step, fall)));
    if (latestFirst.size() > Math.clamp(ROOM / (2 * step.length), 5, MAX_COUNT)) {
      latestFirst.removeLast();
    }
  }

  /** Forgets the steps, and says whether there were any. */
  boolean forget() {
    boolean any = !latestFirst.isEmpty();
    latestFirst.clear();
    return any;
  }

  /** The quasi-Newton step in the free coordinates, by Nocedal's two loops. */
  double[] direction(double[] ascent, BitSet free) {
    List<Secant> usable =
        latestFirst.stream().map(s -> within(s, free)).filter(s -> s.curvature > 0).toList();
    double[] rest = ascent.clone();
    double[] shares = new double[usable.size()];
    for (int i = 0; i < shares.length; i++) {
      shares[i] = Vectors.dot(usable.get(i).step, rest) / usable.get(i).curvature;
      Vectors.add(rest, -shares[i], usable.get(i).fall);
    }
    double scale = 1;
    if (!usable.isEmpty()) {
      double[] fall = usable.getFirst().fall;
      scale = usable.getFirst().curvature / Vectors.dot(fall, metric.solve(fall, free));
    }
    double[] direction = Vectors.add(new double[rest.length], scale, metric.solve(rest, free));
    for (int i = shares.length - 1; i >= 0; i--) {
      Secant secant = usable.get(i);
      double excess = shares[i] - Vectors.dot(secant.fall, direction) / secant.curvature;
      Vectors.add(direction, excess, secant.step);
    }
    return direction;
  }

  private static Secant within(Secant secant, BitSet free) {
    if (free.cardinality() == secant.step.length) {
      return secant;
    }
    double[] step = Vectors.only(secant.step, free);
    double[] fall = Vectors.only(secant.fall, free);
    return new Secant(step, fall, Vectors.dot(step, fall));
  }
}
