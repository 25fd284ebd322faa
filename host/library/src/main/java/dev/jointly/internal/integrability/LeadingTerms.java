package dev.jointly.internal.integrability;

import dev.jointly.internal.numerics.Cholesky;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The terms that grow exactly as fast as the sinks, so that their coefficients decide. With u_i for
 * variable i's sink, each is at most k · Π u_i^θ_i with Σ θ_i = 1, and together they must stay
 * below a share of Σ u_i that is less than 1.
 */
final class LeadingTerms {
  /** The share of the sinks that must be left over, so that rounding decides nothing. */
  private static final double MARGIN = 1e-12;

  private static final int MAX_ROUNDS = 300;

  /** At most {@code bound} · Π u^shares over its variables. */
  record Load(int[] variables, double[] shares, double bound) {}

  /**
   * Exactly {@code coefficient} · φ_first · φ_second, where each variable's φ has φ² ≤ u.
   *
   * @param load the same term as a bound, which is 0 if the term is never positive
   */
  record Pair(double coefficient, Load load) {}

  private final Map<Integer, Integer> places = new LinkedHashMap<>();
  private final List<Load> loads = new ArrayList<>();
  private final List<Pair> pairs = new ArrayList<>();
  private Map<Integer, Double> failing = Map.of();

  void add(Load load) {
    loads.add(placed(load));
  }

  void add(Pair pair) {
    pairs.add(new Pair(pair.coefficient, placed(pair.load)));
  }

  private Load placed(Load load) {
    int[] local = new int[load.variables.length];
    Arrays.setAll(local, i -> places.computeIfAbsent(load.variables[i], _ -> places.size()));
    return new Load(local, load.shares, load.bound);
  }

  /** Values of φ by variable at which the pairs outweigh the sinks, if the test met with any. */
  Map<Integer, Double> failing() {
    return failing;
  }

  /** Whether the sinks win. */
  boolean holds() {
    List<Load> all = new ArrayList<>(loads);
    pairs.forEach(pair -> all.add(pair.load));
    double[] weights = new double[places.size()];
    Arrays.fill(weights, 1);
    if (fits(charges(all, weights)) || (!pairs.isEmpty() && isDefinite(charges(loads, weights)))) {
      return true;
    }
    // Power iteration moves the weights to where the charges are equal, and so least.
    for (int round = 0; round < Math.min(MAX_ROUNDS, 5 + 1_000_000 / all.size()); round++) {
      double[] charges = charges(all, weights);
      if (fits(charges)) {
        return true;
      }
      Arrays.setAll(weights, i -> Math.clamp(weights[i] * (0.5 + 0.5 * charges[i]), 1e-100, 1e100));
    }
    return !pairs.isEmpty() && !loads.isEmpty() && isDefinite(charges(loads, weights));
  }

  /** By weighted AM–GM, Π u^θ ≤ Π w^θ · Σ θ_i·u_i/w_i. Returns what that takes of each sink. */
  private static double[] charges(List<Load> loads, double[] weights) {
    double[] charges = new double[weights.length];
    for (Load load : loads) {
      double product = load.bound;
      for (int i = 0; i < load.variables.length; i++) {
        product *= Math.pow(weights[load.variables[i]], load.shares[i]);
      }
      for (int i = 0; i < load.variables.length; i++) {
        charges[load.variables[i]] += product * load.shares[i] / weights[load.variables[i]];
      }
    }
    return charges;
  }

  private static boolean fits(double[] charges) {
    return Arrays.stream(charges).allMatch(charge -> charge < 1 - MARGIN);
  }

  private boolean isDefinite(double[] charges) {
    QuadraticForm form = new QuadraticForm(charges.length);
    for (int i = 0; i < charges.length; i++) {
      form.add(i, i, -(1 - MARGIN - charges[i]));
    }
    pairs.forEach(
        pair -> form.add(pair.load.variables[0], pair.load.variables[1], pair.coefficient));
    Cholesky factor = form.factor();
    if (!factor.isPositiveDefinite() && failing.isEmpty()) {
      double[] x = factor.failingDirection();
      Map<Integer, Double> direction = new LinkedHashMap<>();
      places.forEach((variable, place) -> direction.put(variable, x[place]));
      failing = direction;
    }
    return factor.isPositiveDefinite() && fits(charges);
  }
}
