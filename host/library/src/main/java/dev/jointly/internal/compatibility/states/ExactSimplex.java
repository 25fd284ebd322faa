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
 * The simplex method in whole numbers, for programs that turn on amounts which floating point
 * loses. All programs of one instance share a limit on the work. Not thread-safe.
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
   * @param objectives positive gains for each weight
   */
  Optional<List<double[]>> maxima(List<double[]> rows, int[]... objectives) {
    Vertex vertex = new Vertex(rows, objectives[0].length);
    List<double[]> maxima = new ArrayList<>();

    for (int[] gains : objectives) {
      Form goal = Form.of(Arrays.stream(gains).mapToDouble(gain -> -gain).toArray(), 0, 0);
      for (int edge = vertex.bestEdge(goal); edge >= 0; edge = vertex.bestEdge(goal)) {
        if (work > MAX_WORK) {
          return Optional.empty();
        }
        work += vertex.follow(edge);
      }
      maxima.add(vertex.weights());
    }
    return Optional.of(maxima);
  }

  /**
   * The function bound + ε·nudge − row·w. Most bounds are 0, so without the infinitesimal ε most
   * steps would have length 0, and they could cycle.
   */
  private record Form(BigInteger[] row, BigInteger bound, BigInteger nudge) {
    /** Scales by a power of 2 that leaves no fractions. */
    static Form of(double[] row, double bound, int nudge) {
      int least =
          Arrays.stream(row).filter(x -> x != 0).mapToInt(Math::getExponent).min().orElse(0);
      return new Form(
          Arrays.stream(row).mapToObj(x -> whole(x, least)).toArray(BigInteger[]::new),
          whole(bound, least),
          BigInteger.valueOf(nudge));
    }

    private static BigInteger whole(double x, int leastExponent) {
      long digits = (long) Math.scalb(x, Double.PRECISION - 1 - Math.getExponent(x));
      return BigInteger.valueOf(digits).shiftLeft(Math.getExponent(x) - leastExponent);
    }

    BigInteger dot(BigInteger[] vector) {
      return IntStream.range(0, row.length)
          .filter(k -> row[k].signum() != 0)
          .mapToObj(k -> row[k].multiply(vector[k]))
          .reduce(BigInteger.ZERO, BigInteger::add);
    }
  }

  /** A constraint that an edge runs into, after (room + ε·tie) / rate. */
  private record Stop(Form form, BigInteger rate, BigInteger room, BigInteger tie)
      implements Comparable<Stop> {
    @Override
    public int compareTo(Stop other) {
      int order = room.multiply(other.rate).compareTo(other.room.multiply(rate));
      return order != 0 ? order : tie.multiply(other.rate).compareTo(other.tie.multiply(rate));
    }
  }

  /** The point + ε·drift, and the edges that leave it, all over one denominator. */
  private static final class Vertex {
    private final List<Form> constraints = new ArrayList<>();
    private final BigInteger[][] edges;
    private final BigInteger[] point;
    private final BigInteger[] drift;
    private BigInteger denominator = BigInteger.ONE;

    /** Starts at w = 0. */
    Vertex(List<double[]> rows, int width) {
      SplittableRandom random = new SplittableRandom(1);
      rows.forEach(row -> constraints.add(Form.of(row, 0, random.nextInt(1, Integer.MAX_VALUE))));
      constraints.add(Form.of(DoubleStream.generate(() -> 1).limit(width).toArray(), 1, 0));
      point = Collections.nCopies(width, BigInteger.ZERO).toArray(BigInteger[]::new);
      drift = point.clone();
      edges = new BigInteger[width][];
      for (int k = 0; k < width; k++) {
        BigInteger[] sign = point.clone();
        sign[k] = BigInteger.ONE.negate();
        constraints.add(new Form(sign, BigInteger.ZERO, BigInteger.ZERO));
        edges[k] = point.clone();
        edges[k][k] = BigInteger.ONE;
      }
    }

    /** The edge along which a goal rises most steeply, or −1 at its maximum. */
    int bestEdge(Form goal) {
      int best = -1;
      double steepest = Double.NEGATIVE_INFINITY;
      for (int e = 0; e < edges.length; e++) {
        BigInteger fall = goal.dot(edges[e]);
        int length = Arrays.stream(edges[e]).mapToInt(BigInteger::bitLength).max().orElse(0);
        if (fall.signum() < 0 && fall.bitLength() - length > steepest) {
          best = e;
          steepest = fall.bitLength() - length;
        }
      }
      return best;
    }

    /** Moves to the other end of an edge, and returns the work done. */
    double follow(int along) {
      BigInteger[] edge = edges[along];
      Stop stop =
          constraints.stream()
              .flatMap(form -> stop(form, edge).stream())
              .min(Comparator.naturalOrder())
              .orElseThrow();
      shift(point, edge, stop.room(), stop.rate());
      shift(drift, edge, stop.tie(), stop.rate());
      for (int e = 0; e < edges.length; e++) {
        if (e != along) {
          shift(edges[e], edge, stop.form().dot(edges[e]).negate(), stop.rate());
        }
      }
      Arrays.setAll(edge, k -> edge[k].negate());
      denominator = stop.rate();
      double words = denominator.bitLength() / (double) Long.SIZE;
      return (words * words + OVERHEAD) * edges.length * edges.length
          + (words + OVERHEAD) * edges.length * constraints.size();
    }

    private Optional<Stop> stop(Form form, BigInteger[] edge) {
      return Optional.of(form.dot(edge))
          .filter(rate -> rate.signum() > 0)
          .map(rate ->
              new Stop(
                  form,
                  rate,
                  form.bound().multiply(denominator).subtract(form.dot(point)),
                  form.nudge().multiply(denominator).subtract(form.dot(drift))));
    }

    /** The results are minors of the constraints, so the division is exact. */
    private void shift(BigInteger[] vector, BigInteger[] edge, BigInteger step, BigInteger rate) {
      Arrays.setAll(
          vector, k -> vector[k].multiply(rate).add(step.multiply(edge[k])).divide(denominator));
    }

    double[] weights() {
      BigDecimal whole = new BigDecimal(denominator);
      return Arrays.stream(point)
          .mapToDouble(x -> new BigDecimal(x).divide(whole, MathContext.DECIMAL128).doubleValue())
          .toArray();
    }
  }
}
