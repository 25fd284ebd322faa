package dev.jointly.internal.quadrature;

import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Monomial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The functions g whose expectations are wanted. A tail matters by its share of E|g| as well as by
 * its probability, so the proofs of existence, the bounds on lost mass and the refinement of cells
 * all weight the density by them.
 */
final class TailWeights {
  /** For log Z alone. */
  static final TailWeights NONE = new TailWeights(false, List.of());

  private final boolean variances;
  private final List<Monomial> functions;

  /** By variable, the factors of the functions that depend on it alone. */
  private final Map<Integer, Set<Monomial>> factors = new HashMap<>();

  /**
   * Takes the functions.
   *
   * @param variances whether each axis's own variance is wanted as well
   */
  TailWeights(boolean variances, Collection<Monomial> functions) {
    this.variances = variances;
    this.functions = List.copyOf(functions);
    for (Monomial function : functions) {
      for (int v : function.variables()) {
        factors
            .computeIfAbsent(v, _ -> new LinkedHashSet<>())
            .add(UnivariateTerm.factor(function, v));
      }
    }
  }

  boolean variances() {
    return variances;
  }

  List<Monomial> functions() {
    return functions;
  }

  /** The same for the factors of the functions that involve some variables. */
  TailWeights restrictedTo(int[] variables) {
    return new TailWeights(
        variances,
        functions.stream()
            .map(m -> m.only(atom -> Tables.shared(atom.variables(), variables).length > 0))
            .filter(monomial -> monomial.size() > 0)
            .toList());
  }

  /** What is refused if a tail is too heavy, for messages. */
  String subject() {
    return variances ? "a mean or a standard deviation" : "the mean or variance of a statistic";
  }

  /** 1 + Σ |g|/(10·E|g|) at each node of an active variable. */
  double[] atNodes(Integrand integrand, int index, QuadratureEstimate estimate) {
    double[] probabilities = estimate.marginals()[index];
    Nodes nodes = estimate.nodes()[index];
    List<double[]> sizes = new ArrayList<>();
    if (variances) {
      sizes.add(Expectations.squaredDeviations(nodes.values(), probabilities));
    }
    int v = integrand.active[index];
    double[] scratch = new double[v + 1];
    for (Monomial factor : factors.getOrDefault(v, Set.of())) {
      UnivariateTerm function = new UnivariateTerm(factor, integrand.variables.get(v).domain());
      sizes.add(
          Arrays.stream(nodes.abscissae())
              .mapToDouble(s -> Math.abs(function.at(s, scratch)))
              .toArray());
    }
    double[] weights = new double[nodes.size()];
    Arrays.fill(weights, 1);
    for (double[] size : sizes) {
      double mean = Expectations.mean(size, probabilities);
      for (int i = 0; mean > 0 && i < size.length; i++) {
        weights[i] += 0.1 / mean * size[i];
      }
    }
    return weights;
  }
}
