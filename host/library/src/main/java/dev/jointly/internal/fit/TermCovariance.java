package dev.jointly.internal.fit;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The exact covariance of a pairwise model's terms. One pass gives E[T·U] for one term T and every
 * U, and many of those products are the same monomial. Of any four variables, two are in the same
 * third of them, so the edges within thirds give every fourth moment of a binary network, and the
 * variables of one third give the rest.
 */
final class TermCovariance {
  /** Four atoms of 16 bits make a key. */
  private static final int BITS = 16;

  private final Moments moments;
  private final Pairwise model;
  private final double[] means;
  private final Map<Long, Double> known = new HashMap<>();

  /** Each term as two atoms: indicators, numbered as their terms, or else scores. */
  private final int[][] atoms;

  private TermCovariance(Moments moments) {
    this.moments = moments;
    model = moments.model();
    means = moments.means().terms();
    atoms = new int[model.size()][];
    for (int t = 0; t < atoms.length; t++) {
      int e = t - model.edgeTerm(0);
      atoms[t] =
          e < 0 ? new int[] {t, t} : new int[] {score(model.first()[e]), score(model.second()[e])};
      if (isIndicator(t)) {
        known.put(key(t, t), means[t]);
      }
    }
  }

  static double[][] of(Moments moments) {
    return new TermCovariance(moments).matrix();
  }

  /** About how many passes over the whole model it costs. */
  static double passes(Pairwise model) {
    if (!model.isComplete()) {
      return model.size();
    }
    double passes = model.variables() / 4.0;
    for (int e = 0; e < model.edges(); e++) {
      boolean binary = model.levels(model.first()[e]) + model.levels(model.second()[e]) == 4;
      passes += binary ? 1.0 / 12 : 1;
    }
    return passes;
  }

  private double[][] matrix() {
    int size = means.length;
    double[][] matrix = new double[size][size];
    int[] order =
        IntStream.range(0, size)
            .boxed()
            .sorted(Comparator.comparingInt(this::turn))
            .mapToInt(Integer::intValue)
            .toArray();
    for (int done = 0; done < size; done++) {
      int t = order[done];
      double[] products = {};
      for (int later = done; later < size; later++) {
        int u = order[later];
        Long key = key(t, u);
        Double product = known.get(key);
        if (product == null) {
          products = products.length == 0 ? products(t) : products;
          product = products[u];
          known.put(key, product);
        }
        matrix[t][u] = product - means[t] * means[u];
        matrix[u][t] = matrix[t][u];
      }
    }
    return matrix;
  }

  private int turn(int term) {
    int e = term - model.edgeTerm(0);
    if (e < 0) {
      return owner(term) % 3 == 0 ? 1 : 2;
    }
    return isIndicator(term) && model.first()[e] % 3 == model.second()[e] % 3 ? 0 : 3;
  }

  private int owner(int indicator) {
    int found = Arrays.binarySearch(model.starts(), indicator);
    return found < 0 ? -found - 2 : found;
  }

  /**
   * E[T·U] for every U. Conditioning on an indicator shrinks the sum, and leaves a complete graph
   * complete. Any other graph would need a new plan each time, so it is tilted instead.
   */
  private double[] products(int term) {
    double[] products = new double[means.length];
    if (!model.isComplete() || !isIndicator(term)) {
      Vectors.add(products, 1 + means[term], moments.tilted(term).terms());
      return Vectors.add(products, -1, means);
    }
    int[] state = new int[model.variables()];
    Arrays.fill(state, Pairwise.MISSING);
    for (int atom : atoms[term]) {
      int v = owner(atom);
      state[v] = atom - model.starts()[v] + 1;
    }
    Moments.Means given = new Conditioned(model, state).means(moments.budget(), moments.theta());
    return Vectors.add(products, means[term], given.terms());
  }

  private int score(int v) {
    return model.levels(v) == 2 ? model.term(v, 1) : model.edgeTerm(0) + v;
  }

  private boolean isIndicator(int term) {
    return Math.max(atoms[term][0], atoms[term][1]) < model.edgeTerm(0);
  }

  /** Equal for products that are the same monomial, since an indicator is its own square. */
  private long key(int t, int u) {
    int[] all = {atoms[t][0], atoms[t][1], atoms[u][0], atoms[u][1]};
    Arrays.sort(all);
    long key = 0;
    for (int i = 0; i < all.length; i++) {
      if (i == 0 || all[i] != all[i - 1] || all[i] >= model.edgeTerm(0)) {
        key = key << BITS | (all[i] + 1);
      }
    }
    // An odd multiplier keeps keys apart, and spreads their hash codes.
    return key * 0x9E3779B97F4A7C15L;
  }
}
