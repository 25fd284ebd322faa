package dev.jointly.internal.quadrature;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Each free variable's margin: a finite one's probabilities, and any other's mean and standard
 * deviation.
 */
final class Moments implements Functional {
  /** A block's features over all its cases, with each member's loading on each. */
  private record Block(
      int[] members,
      List<Polynomial> features,
      double[][] loadings,
      Polynomial[][] products,
      List<Polynomial> varianceScales,
      double[][] variances) {}

  private final NodeEvaluator evaluator;
  private final List<Block> blocks = new ArrayList<>();
  private final Set<Monomial> wanted = new LinkedHashSet<>();
  private final TailWeights weights;
  private final int[] starts;

  Moments(NodeEvaluator evaluator, List<NormalBlock> normals) {
    this.evaluator = evaluator;
    Variables variables = evaluator.integrand.variables;
    starts = new int[variables.size() + 1];
    for (int v = 0; v < variables.size(); v++) {
      starts[v + 1] = starts[v] + (variables.get(v).isFinite() ? variables.levels()[v] : 2);
    }
    normals.forEach(normal -> blocks.add(block(normal)));
    weights = new TailWeights(true, wanted);
  }

  private Block block(NormalBlock normal) {
    List<Polynomial> features =
        normal.cases().stream().flatMap(c -> c.features().stream()).toList();
    Polynomial[][] products = new Polynomial[features.size()][];
    for (int a = 0; a < products.length; a++) {
      Polynomial feature = require(features.get(a));
      products[a] =
          features.subList(0, a + 1).stream()
              .map(other -> require(feature.times(other)))
              .toArray(Polynomial[]::new);
    }
    return new Block(
        normal.members(),
        features,
        normal.cases().stream().flatMap(c -> Arrays.stream(c.loadings())).toArray(double[][]::new),
        products,
        normal.cases().stream().map(c -> require(c.varianceScale())).toList(),
        normal.cases().stream().map(c -> c.precision().inverseDiagonal()).toArray(double[][]::new));
  }

  private Polynomial require(Polynomial sum) {
    sum.terms().forEach(term -> wanted.add(term.monomial()));
    return sum;
  }

  /** One variable's part of an estimate. */
  double[] of(int variable, QuadratureEstimate estimate) {
    return Arrays.copyOfRange(estimate.values(), starts[variable], starts[variable + 1]);
  }

  @Override
  public QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals) {
    Expectations means = new Expectations(evaluator, nodes, wanted, List.of(), false);
    double[] values = new double[starts[starts.length - 1]];
    double[] scales = new double[values.length];
    Arrays.fill(scales, 1);
    for (int index = 0; index < nodes.length; index++) {
      int v = evaluator.integrand.active[index];
      double[] own = means.estimate().marginals()[index];
      if (evaluator.integrand.axis(v).isEmpty()) {
        System.arraycopy(own, 0, values, starts[v], own.length);
      } else {
        double[] at = nodes[index].values();
        double variance = Expectations.mean(Expectations.squaredDeviations(at, own), own);
        put(v, Expectations.mean(at, own), variance, values, scales);
      }
    }
    blocks.forEach(block -> put(block, means, values, scales));
    return means.estimate().with(values, scales);
  }

  private void put(Block block, Expectations means, double[] values, double[] scales) {
    double[] first = block.features.stream().mapToDouble(means::of).toArray();
    double[] mean = new double[block.members.length];
    double[] variance = new double[mean.length];
    for (int a = 0; a < first.length; a++) {
      addTo(mean, first[a], block.loadings[a]);
      for (int b = 0; b <= a; b++) {
        double covariance =
            (means.of(block.products[a][b]) - first[a] * first[b]) * (a == b ? 1 : 2);
        for (int i = 0; i < mean.length; i++) {
          variance[i] += covariance * block.loadings[a][i] * block.loadings[b][i];
        }
      }
    }
    for (int c = 0; c < block.varianceScales.size(); c++) {
      addTo(variance, means.of(block.varianceScales.get(c)), block.variances[c]);
    }
    for (int i = 0; i < mean.length; i++) {
      put(block.members[i], mean[i], variance[i], values, scales);
    }
  }

  private void put(int variable, double mean, double variance, double[] values, double[] scales) {
    double sd = Math.sqrt(Math.max(variance, 0));
    values[starts[variable]] = mean;
    values[starts[variable] + 1] = sd;
    Arrays.fill(scales, starts[variable], starts[variable] + 2, sd + 1e-6 * Math.abs(mean));
  }

  @Override
  public Optional<TailWeights> moments() {
    return Optional.of(weights);
  }

  private static void addTo(double[] sum, double factor, double[] values) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += factor * values[i];
    }
  }
}
