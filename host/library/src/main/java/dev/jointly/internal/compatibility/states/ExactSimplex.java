package dev.jointly.internal.compatibility.states;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The simplex method with integer (fraction-free) pivoting, for programs that turn on amounts which
 * floating point loses. All programs of one instance share a limit on the work. Not thread-safe.
 */
final class ExactSimplex {
  /** The limit on weights × (rows + weights) in one program. */
  static final long MAX_ENTRIES = 1 << 18;

  /** The limit on products of 64-bit words. */
  private static final double MAX_WORK = 1L << 32;

  /** What an entry costs, in those products, however short it is. */
  private static final int OVERHEAD = 32;

  private double work;

  /**
   * For each objective, the weights that maximise it with rows·w ≤ 0, w ≥ 0 and Σw ≤ 1. They sum to
   * 1, or are all 0 if no others meet the rows. Empty if the work is past the limit.
   *
   * @param objectives positive coefficients of the weights
   */
  Optional<List<double[]>> maxima(List<double[]> rows, int[]... objectives) {
    Vertex vertex = new Vertex(rows, objectives[0].length);
    List<double[]> maxima = new ArrayList<>();

    for (int[] costs : objectives) {
      Constraint objective =
          Constraint.of(Arrays.stream(costs).mapToDouble(cost -> -cost).toArray(), 0, 0);
      for (int edge = vertex.enteringEdge(objective);
          edge >= 0;
          edge = vertex.enteringEdge(objective)) {
        if (work > MAX_WORK) {
          return Optional.empty();
        }
        work += vertex.pivot(edge);
      }
      maxima.add(vertex.weights());
    }
    return Optional.of(maxima);
  }

  /**
   * The slack bound + ε·perturbation − row·w. Most bounds are 0, so without the symbolic ε most
   * pivots would be degenerate, and they could cycle.
   */
  private record Constraint(BigInteger[] row, BigInteger bound, BigInteger perturbation) {
    /** Scales by a power of 2 that leaves no fractions. */
    static Constraint of(double[] row, double bound, int perturbation) {
      int minExponent =
          Arrays.stream(row).filter(x -> x != 0).mapToInt(Math::getExponent).min().orElse(0);
      return new Constraint(
          Arrays.stream(row).mapToObj(x -> integer(x, minExponent)).toArray(BigInteger[]::new),
          integer(bound, minExponent),
          BigInteger.valueOf(perturbation));
    }

    private static BigInteger integer(double x, int minExponent) {
      long digits = (long) Math.scalb(x, Double.PRECISION - 1 - Math.getExponent(x));
      return BigInteger.valueOf(digits).shiftLeft(Math.getExponent(x) - minExponent);
    }

    BigInteger dot(BigInteger[] vector) {
      return IntStream.range(0, row.length)
          .filter(k -> row[k].signum() != 0)
          .mapToObj(k -> row[k].multiply(vector[k]))
          .reduce(BigInteger.ZERO, BigInteger::add);
    }
  }

  /** A constraint that an edge runs into, after (slack + ε·perturbedSlack) / rate. */
  private record RatioTest(
      Constraint constraint, BigInteger rate, BigInteger slack, BigInteger perturbedSlack)
      implements Comparable<RatioTest> {
    @Override
    public int compareTo(RatioTest other) {
      int order = slack.multiply(other.rate).compareTo(other.slack.multiply(rate));
      return order != 0
          ? order
          : perturbedSlack.multiply(other.rate).compareTo(other.perturbedSlack.multiply(rate));
    }
  }

  /** The point + ε·perturbedPoint, and the edges that leave it, all over one denominator. */
  private static final class Vertex {
    private final List<Constraint> constraints = new ArrayList<>();
    private final BigInteger[][] edges;
    private final BigInteger[] point;
    private final BigInteger[] perturbedPoint;
    private BigInteger denominator = BigInteger.ONE;

    /** Starts at w = 0. */
    Vertex(List<double[]> rows, int width) {
      SplittableRandom random = new SplittableRandom(1);
      rows.forEach(
          row -> constraints.add(Constraint.of(row, 0, random.nextInt(1, Integer.MAX_VALUE))));
      constraints.add(Constraint.of(DoubleStream.generate(() -> 1).limit(width).toArray(), 1, 0));
      point = Collections.nCopies(width, BigInteger.ZERO).toArray(BigInteger[]::new);
      perturbedPoint = point.clone();
      edges = new BigInteger[width][];
      for (int k = 0; k < width; k++) {
        BigInteger[] sign = point.clone();
        sign[k] = BigInteger.ONE.negate();
        constraints.add(new Constraint(sign, BigInteger.ZERO, BigInteger.ZERO));
        edges[k] = point.clone();
        edges[k][k] = BigInteger.ONE;
      }
    }

    /** The edge along which an objective rises most steeply, or −1 at its maximum. */
    int enteringEdge(Constraint objective) {
      int best = -1;
      double steepest = Double.NEGATIVE_INFINITY;
      for (int e = 0; e < edges.length; e++) {
        BigInteger reducedCost = objective.dot(edges[e]);
        int length = Arrays.stream(edges[e]).mapToInt(BigInteger::bitLength).max().orElse(0);
        if (reducedCost.signum() < 0 && reducedCost.bitLength() - length > steepest) {
          best = e;
          steepest = reducedCost.bitLength() - length;
        }
      }
      return best;
    }

    /** Moves to the other end of an edge, and returns the work done. */
    double pivot(int along) {
      BigInteger[] edge = edges[along];
      RatioTest blocking =
          constraints.stream()
              .flatMap(constraint -> ratioTest(constraint, edge).stream())
              .min(Comparator.naturalOrder())
              .orElseThrow();
      bareissUpdate(point, edge, blocking.slack(), blocking.rate());
      bareissUpdate(perturbedPoint, edge, blocking.perturbedSlack(), blocking.rate());
      for (int e = 0; e < edges.length; e++) {
        if (e != along) {
          bareissUpdate(
              edges[e], edge, blocking.constraint().dot(edges[e]).negate(), blocking.rate());
        }
      }
      Arrays.setAll(edge, k -> edge[k].negate());
      denominator = blocking.rate();
      double words = denominator.bitLength() / (double) Long.SIZE;
      return (words * words + OVERHEAD) * edges.length * edges.length
          + (words + OVERHEAD) * edges.length * constraints.size();
    }

    private Optional<RatioTest> ratioTest(Constraint constraint, BigInteger[] edge) {
      return Optional.of(constraint.dot(edge))
          .filter(rate -> rate.signum() > 0)
          .map(rate ->
              new RatioTest(
                  constraint,
                  rate,
                  constraint.bound().multiply(denominator).subtract(constraint.dot(point)),
                  constraint
                      .perturbation()
                      .multiply(denominator)
                      .subtract(constraint.dot(perturbedPoint))));
    }

    /** The results are minors of the constraints, so the division is exact. */
    private void bareissUpdate(
        BigInteger[] vector, BigInteger[] edge, BigInteger step, BigInteger rate) {
      Arrays.setAll(
          vector, k -> vector[k].multiply(rate).add(step.multiply(edge[k])).divide(denominator));
    }

    double[] weights() {
      BigDecimal integer = new BigDecimal(denominator);
      return Arrays.stream(point)
          .mapToDouble(x -> new BigDecimal(x).divide(integer, MathContext.DECIMAL128).doubleValue())
          .toArray();
    }
  }
}
