package dev.jointly.internal.quadrature.univariate;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A quadrature rule, with its nodes in ascending order. The arrays must not change. */
public record QuadratureRule(double[] nodes, double[] weights) {
  private static final Map<Integer, QuadratureRule> LEGENDRE = new ConcurrentHashMap<>();

  /** The Gauss–Legendre rule on [0, 1]. */
  static QuadratureRule legendre(int count) {
    return LEGENDRE.computeIfAbsent(
        count, _ -> uniformWeight(Double.POSITIVE_INFINITY, count).affine(0.5, 1));
  }

  /** The Gauss rule for a sum over the first {@code length} integers, or the sum itself. */
  static QuadratureRule ofIntegers(double length, int count) {
    if (length > count) {
      return uniformWeight(length, count).affine((length - 1) / 2, length);
    }
    double[] ones = new double[(int) length];
    Arrays.fill(ones, 1);
    return new QuadratureRule(IntStream.range(0, ones.length).asDoubleStream().toArray(), ones);
  }

  /** From the recurrence of the discrete Chebyshev polynomials, whose limit is Legendre's. */
  private static QuadratureRule uniformWeight(double length, int count) {
    double[] offDiagonal = new double[count];
    Arrays.setAll(
        offDiagonal,
        i -> {
          double k = i + 1;
          return k / 2 * Math.sqrt((1 - k / length * (k / length)) / (4 * k * k - 1));
        });
    return golubWelsch(new double[count], offDiagonal);
  }

  /**
   * Golub and Welsch's rule, of total weight 1: the nodes are the eigenvalues of a tridiagonal
   * matrix, and the weights the squares of its eigenvectors' first entries. Implicit QL steps that
   * carry those entries alone cost n², where a library's full decomposition costs n³. Both arrays
   * are overwritten.
   */
  static QuadratureRule golubWelsch(double[] diagonal, double[] offDiagonal) {
    int n = diagonal.length;
    double[] first = new double[n];
    first[0] = 1;
    for (int top = 0, steps = 0; top < n; ) {
      int end = top;
      while (end < n - 1
          && Math.abs(offDiagonal[end])
              > 0x1p-53 * (Math.abs(diagonal[end]) + Math.abs(diagonal[end + 1]))) {
        end++;
      }
      if (end == top || ++steps > 60 * n) {
        top++;
      } else {
        implicitQlStep(diagonal, offDiagonal, first, top, end);
      }
    }
    double[] weights = new double[n];
    for (int i = 0; i < n; i++) {
      double node = diagonal[i];
      int index = i;
      for (; index > 0 && diagonal[index - 1] > node; index--) {
        diagonal[index] = diagonal[index - 1];
        weights[index] = weights[index - 1];
      }
      diagonal[index] = node;
      weights[index] = first[i] * first[i];
    }
    return new QuadratureRule(diagonal, weights);
  }

  /** One step with Wilkinson's shift, on the rows from {@code top} to {@code end}. */
  private static void implicitQlStep(
      double[] diagonal, double[] offDiagonal, double[] first, int top, int end) {
    double half = (diagonal[top + 1] - diagonal[top]) / (2 * offDiagonal[top]);
    double shift =
        diagonal[top] - offDiagonal[top] / (half + Math.copySign(Math.hypot(half, 1), half));
    double pivot = diagonal[end] - shift;
    double sine = 1;
    double cosine = 1;
    double moved = 0;
    for (int i = end - 1; i >= top; i--) {
      double bulge = sine * offDiagonal[i];
      double kept = cosine * offDiagonal[i];
      double length = Math.sqrt(bulge * bulge + pivot * pivot);
      offDiagonal[i + 1] = length;
      sine = length == 0 ? 0 : bulge / length;
      cosine = length == 0 ? 1 : pivot / length;
      double below = diagonal[i + 1] - moved;
      double mixed = (diagonal[i] - below) * sine + 2 * cosine * kept;
      moved = sine * mixed;
      diagonal[i + 1] = below + moved;
      pivot = cosine * mixed - kept;
      double lower = first[i + 1];
      first[i + 1] = sine * first[i] + cosine * lower;
      first[i] = cosine * first[i] - sine * lower;
    }
    diagonal[top] -= moved;
    offDiagonal[top] = pivot;
    offDiagonal[end] = 0;
  }

  /** The rule under the map x → offset + factor·x. */
  QuadratureRule affine(double offset, double factor) {
    double[] mappedNodes = new double[nodes.length];
    double[] mappedWeights = new double[nodes.length];
    for (int i = 0; i < nodes.length; i++) {
      mappedNodes[i] = offset + factor * nodes[i];
      mappedWeights[i] = factor * weights[i];
    }
    return new QuadratureRule(mappedNodes, mappedWeights);
  }

  /** The barycentric weights of the polynomial through the nodes. */
  double[] barycentric() {
    double span = nodes[nodes.length - 1] - nodes[0];
    double[] factors = new double[nodes.length];
    for (int i = 0; i < nodes.length; i++) {
      double product = 1;
      for (int j = 0; j < nodes.length; j++) {
        product *= i == j ? 1 : (nodes[i] - nodes[j]) / span;
      }
      factors[i] = 1 / product;
    }
    return factors;
  }
}
