package dev.jointly.internal.fit;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A pairwise model with some variables fixed. Each of its terms is then a multiple of one
 * <em>part</em>: a term of the model of the rest, the score of one of the rest, or the constant 1.
 */
final class Conditioned {
  private final Pairwise rest;
  private final int[] parts;
  private final double[] weights;
  private final int constant;

  Conditioned(Pairwise whole, int[] state) {
    int[] free = IntStream.range(0, state.length).filter(v -> state[v] < 0).toArray();
    int[] local = new int[state.length];
    double[][] scores = new double[free.length][];
    for (int i = 0; i < free.length; i++) {
      local[free[i]] = i;
      scores[i] = whole.scores()[free[i]];
    }
    int[] inner =
        IntStream.range(0, whole.edges())
            .filter(e -> state[whole.first()[e]] < 0 && state[whole.second()[e]] < 0)
            .toArray();
    rest =
        Pairwise.of(
            scores,
            IntStream.of(inner).map(e -> local[whole.first()[e]]).toArray(),
            IntStream.of(inner).map(e -> local[whole.second()[e]]).toArray());
    constant = rest.size() + free.length;
    parts = new int[whole.size()];
    weights = new double[whole.size()];
    for (int v = 0; v < state.length; v++) {
      for (int level = 1; level < whole.levels(v); level++) {
        parts[whole.term(v, level)] = state[v] < 0 ? rest.term(local[v], level) : constant;
        weights[whole.term(v, level)] = state[v] < 0 || state[v] == level ? 1 : 0;
      }
    }
    for (int e = 0, kept = 0; e < whole.edges(); e++) {
      int i = whole.first()[e];
      int j = whole.second()[e];
      weights[whole.edgeTerm(e)] =
          (state[i] < 0 ? 1 : whole.scores()[i][state[i]])
              * (state[j] < 0 ? 1 : whole.scores()[j][state[j]]);
      if (state[i] < 0 && state[j] < 0) {
        parts[whole.edgeTerm(e)] = rest.edgeTerm(kept++);
      } else if (state[i] < 0 || state[j] < 0) {
        parts[whole.edgeTerm(e)] = rest.size() + local[state[i] < 0 ? i : j];
      } else {
        parts[whole.edgeTerm(e)] = constant;
      }
    }
  }

  /** The log of the whole kernel's sum over the rest, and the whole model's terms' means. */
  Moments.Means means(Budget budget, double[] theta) {
    double[] byPart = byPart(theta);
    Moments.Means own = moments(budget, byPart).means();
    return new Moments.Means(own.logZ() + byPart[constant], lifted(own.terms(), 1));
  }

  /** Adds a multiple of the covariance of the whole model's terms to a matrix. */
  void addCovariance(Budget budget, double[] theta, double times, double[][] matrix) {
    double[][] own = TermCovariance.of(moments(budget, byPart(theta)));
    double[][] rows = new double[constant][];
    Arrays.setAll(rows, p -> p < own.length ? lifted(own[p], 0) : new double[parts.length]);
    for (int v = 0; v < rest.variables(); v++) {
      for (int level = 1; level < rest.levels(v); level++) {
        Vectors.add(rows[rest.size() + v], rest.scores()[v][level], rows[rest.term(v, level)]);
      }
    }
    for (int t = 0; t < parts.length; t++) {
      if (parts[t] != constant && weights[t] != 0) {
        Vectors.add(matrix[t], times * weights[t], rows[parts[t]]);
      }
    }
  }

  private double[] byPart(double[] theta) {
    double[] byPart = new double[constant + 1];
    for (int t = 0; t < parts.length; t++) {
      byPart[parts[t]] += weights[t] * theta[t];
    }
    return byPart;
  }

  private Moments moments(Budget budget, double[] byPart) {
    double[] theta = Arrays.copyOf(byPart, rest.size());
    for (int v = 0; v < rest.variables(); v++) {
      rest.addScore(v, byPart[rest.size() + v], theta);
    }
    return new Moments(budget, rest, theta);
  }

  /** A linear function of the whole model's terms, from its values at the rest's terms and at 1. */
  private double[] lifted(double[] byTerm, double atOne) {
    double[] byPart = Arrays.copyOf(byTerm, constant + 1);
    for (int v = 0; v < rest.variables(); v++) {
      byPart[rest.size() + v] = rest.scored(v, byTerm);
    }
    byPart[constant] = atOne;
    double[] lifted = new double[parts.length];
    Arrays.setAll(lifted, t -> weights[t] * byPart[parts[t]]);
    return lifted;
  }
}
