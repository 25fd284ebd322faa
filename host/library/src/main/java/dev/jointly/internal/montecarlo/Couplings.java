package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.kernels.HeatBath;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A two-valued model whose log(f/q), for the first component q of its base, is a constant, a bias
 * for each 1, and a coupling for each pair of them.
 *
 * @param logPartitions for each component, the log of what divides the product of its odds
 */
record Couplings(
    double constant, double[] logPartitions, HeatBath.Sites sites, HostKernels kernels) {

  static boolean applyTo(FactorGraph graph) {
    return Arrays.stream(graph.levels()).allMatch(count -> count == 2)
        && graph.factors().stream().allMatch(factor -> factor.variables().length <= 2);
  }

  /** With the uniform distribution for a base. */
  static Couplings of(FactorGraph graph, HostKernels kernels, Runnable checkLimits) {
    int sites = graph.levels().length;
    double[] biases = new double[sites];
    List<Map<Integer, Double>> pairs =
        Stream.<Map<Integer, Double>>generate(TreeMap::new).limit(sites).toList();
    for (Factor factor : graph.factors()) {
      checkLimits.run();
      int[] scope = factor.variables();
      double[] logs = factor.logValues();
      for (int axis = 0; axis < scope.length; axis++) {
        biases[scope[axis]] += logs[1 << (scope.length - 1 - axis)] - logs[0];
        if (scope.length == 2) {
          pairs
              .get(scope[axis])
              .merge(scope[1 - axis], (logs[3] - logs[2]) - (logs[1] - logs[0]), Double::sum);
        }
      }
    }
    int[][] neighbours = new int[sites][];
    double[][] couplings = new double[sites][];
    for (int site = 0; site < sites; site++) {
      Map<Integer, Double> own = pairs.get(site);

      neighbours[site] = own.keySet().stream().mapToInt(v -> v).toArray();
      couplings[site] = own.values().stream().mapToDouble(w -> w).toArray();
    }

    double logStates = sites * StrictMath.log(2);
    return new Couplings(
        graph.logWeight(new int[sites]) + logStates,
        new double[] {logStates},
        new HeatBath.Sites(new double[sites][1], biases, neighbours, couplings),
        kernels);
  }

  /** The same model, from another base. */
  Couplings from(List<ProductDistribution> base) {
    double[] biases = sites.biases().clone();
    double[][] priors = new double[biases.length][base.size()];
    double[] partitions = new double[base.size()];
    for (int site = 0; site < biases.length; site++) {
      for (int k = 0; k < partitions.length; k++) {
        double[] logs = base.get(k).logs()[site];
        priors[site][k] = logs[1] - logs[0];
        partitions[k] -= logs[0];
      }
      biases[site] += sites.priors()[site][0] - priors[site][0];
    }
    return new Couplings(
        constant - logPartitions[0] + partitions[0],
        partitions,
        new HeatBath.Sites(priors, biases, sites.neighbours(), sites.couplings()),
        kernels);
  }

  double sweepSeconds() {
    double mixing = logPartitions.length == 1 ? 0 : 2e-9 + 5e-11 * logPartitions.length;
    return Population.SIZE
        * Arrays.stream(sites.neighbours())
            .mapToDouble(own -> mixing + (onVectors() ? 1 : 5) * (2e-9 + 4e-11 * own.length))
            .sum();
  }

  boolean onVectors() {
    return !kernels.backend().equals(ScalarBackend.NAME);
  }
}
