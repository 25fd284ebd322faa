package dev.jointly.internal.integrability;

import dev.jointly.internal.numerics.Cholesky;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The interactions of the same order as the univariate decay, so that their coefficients decide.
 * With u_i = H_i for variable i, each is at most k · Π u_i^θ_i with Σ θ_i = 1, and together they
 * must stay below c · Σ u_i for some c less than 1.
 */
final class LeadingTerms {
  /** The fraction of Σ u_i that must be left over, so that rounding decides nothing. */
  private static final double MARGIN = 1e-12;

  private static final int MAX_ROUNDS = 300;

  /** At most {@code constant} · Π u^exponents over its variables. */
  record YoungBound(int[] variables, double[] exponents, double constant) {}

  /**
   * Exactly {@code coefficient} · φ_first · φ_second, where each variable's φ has φ² ≤ u.
   *
   * @param bound the same term as a bound, which is 0 if the term is never positive
   */
  record BilinearTerm(double coefficient, YoungBound bound) {}

  private final Map<Integer, Integer> indices = new LinkedHashMap<>();
  private final List<YoungBound> bounds = new ArrayList<>();
  private final List<BilinearTerm> bilinear = new ArrayList<>();
  private Map<Integer, Double> failingDirection = Map.of();

  void add(YoungBound bound) {
    bounds.add(reindexed(bound));
  }

  void add(BilinearTerm term) {
    bilinear.add(new BilinearTerm(term.coefficient, reindexed(term.bound)));
  }

  private YoungBound reindexed(YoungBound bound) {
    int[] local = new int[bound.variables.length];
    Arrays.setAll(local, i -> indices.computeIfAbsent(bound.variables[i], _ -> indices.size()));
    return new YoungBound(local, bound.exponents, bound.constant);
  }

  /** Values of φ by variable at which the bilinear terms exceed Σ u_i, if the test found any. */
  Map<Integer, Double> failingDirection() {
    return failingDirection;
  }

  /** Whether Σ u_i dominates them. */
  boolean holds() {
    List<YoungBound> all = new ArrayList<>(bounds);
    bilinear.forEach(term -> all.add(term.bound));
    double[] weights = new double[indices.size()];
    Arrays.fill(weights, 1);
    if (allBelowOne(usedFractions(all, weights))
        || (!bilinear.isEmpty() && isDefinite(usedFractions(bounds, weights)))) {
      return true;
    }
    // Power iteration moves the weights to where the fractions used are equal, and so least.
    for (int round = 0; round < Math.min(MAX_ROUNDS, 5 + 1_000_000 / all.size()); round++) {
      double[] usedFractions = usedFractions(all, weights);
      if (allBelowOne(usedFractions)) {
        return true;
      }
      Arrays.setAll(
          weights, i -> Math.clamp(weights[i] * (0.5 + 0.5 * usedFractions[i]), 1e-100, 1e100));
    }
    return !bilinear.isEmpty() && !bounds.isEmpty() && isDefinite(usedFractions(bounds, weights));
  }

  /**
   * By weighted AM–GM, Π u^θ ≤ Π w^θ · Σ θ_i·u_i/w_i. Returns the resulting coefficient of each
   * u_i.
   */
  private static double[] usedFractions(List<YoungBound> bounds, double[] weights) {
    double[] usedFractions = new double[weights.length];
    for (YoungBound bound : bounds) {
      double product = bound.constant;
      for (int i = 0; i < bound.variables.length; i++) {
        product *= Math.pow(weights[bound.variables[i]], bound.exponents[i]);
      }
      for (int i = 0; i < bound.variables.length; i++) {
        usedFractions[bound.variables[i]] +=
            product * bound.exponents[i] / weights[bound.variables[i]];
      }
    }
    return usedFractions;
  }

  private static boolean allBelowOne(double[] usedFractions) {
    return Arrays.stream(usedFractions).allMatch(fraction -> fraction < 1 - MARGIN);
  }

  private boolean isDefinite(double[] usedFractions) {
    QuadraticForm form = new QuadraticForm(usedFractions.length);
    for (int i = 0; i < usedFractions.length; i++) {
      form.add(i, i, -(1 - MARGIN - usedFractions[i]));
    }
    bilinear.forEach(
        term -> form.add(term.bound.variables[0], term.bound.variables[1], term.coefficient));
    Cholesky factor = form.factor();
    if (!factor.isPositiveDefinite() && failingDirection.isEmpty()) {
      double[] x = factor.failingDirection();
      Map<Integer, Double> direction = new LinkedHashMap<>();
      indices.forEach((variable, index) -> direction.put(variable, x[index]));
      failingDirection = direction;
    }
    return factor.isPositiveDefinite() && allBelowOne(usedFractions);
  }
}
