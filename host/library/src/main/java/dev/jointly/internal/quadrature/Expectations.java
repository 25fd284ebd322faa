package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The means of many monomials from one backward pass. A monomial of one variable is read from that
 * variable's margin. For the others a probe is added to the graph: a variable whose levels have
 * chances proportional to the monomials' positive and negative parts, and which leaves Z as it was.
 */
final class Expectations {
  private record Probe(List<Monomial> monomials, double[] scales) {}

  private final Map<Monomial, Double> means = new HashMap<>();
  private final QuadratureEstimate estimate;

  Expectations(NodeEvaluator evaluator, Nodes[] nodes, Set<Monomial> wanted) {
    Map<int[], List<Monomial>> byScope = new TreeMap<>(Arrays::compare);
    for (Monomial monomial : wanted) {
      if (monomial.variables().length > 1) {
        byScope.computeIfAbsent(monomial.variables(), _ -> new ArrayList<>()).add(monomial);
      }
    }
    Tabulation tabulation = evaluator.tabulation(nodes);
    FactorGraph plain = evaluator.graph(nodes);
    int[] levels = Arrays.copyOf(plain.levels(), nodes.length + byScope.size());
    List<Factor> factors = new ArrayList<>(plain.factors());
    List<Probe> probes = new ArrayList<>();
    for (List<Monomial> monomials : byScope.values()) {
      int variable = nodes.length + probes.size();
      levels[variable] = 2 * monomials.size() + 1;
      probes.add(new Probe(monomials, new double[monomials.size()]));
      factors.add(chances(tabulation, probes.getLast(), variable));
    }
    estimate =
        evaluator.estimate(
            nodes,
            evaluator.sum(new FactorGraph(levels, factors, plain.logConstant()), Goal.MARGINALS));
    for (int p = 0; p < probes.size(); p++) {
      double[] shares = estimate.marginals()[nodes.length + p];
      for (int k = 0; k < probes.get(p).monomials.size(); k++) {
        means.put(
            probes.get(p).monomials.get(k),
            (shares[2 * k] - shares[2 * k + 1]) * probes.get(p).scales[k]);
      }
    }
    for (Monomial monomial : wanted) {
      if (monomial.variables().length == 1) {
        Factor values = finite(tabulation.values(monomial));
        means.put(
            monomial,
            Moments.mean(values.logValues(), estimate.marginals()[values.variables()[0]]));
      }
    }
  }

  private static Factor chances(Tabulation tabulation, Probe probe, int variable) {
    List<Factor> tables =
        probe.monomials.stream().map(tabulation::values).map(Expectations::finite).toList();
    int width = 2 * tables.size() + 1;
    double[] logs = new double[Math.multiplyExact(tables.getFirst().logValues().length, width)];
    for (int k = 0; k < tables.size(); k++) {
      double[] values = tables.get(k).logValues();
      probe.scales[k] =
          width * Math.max(Arrays.stream(values).map(Math::abs).max().orElse(0), Double.MIN_NORMAL);
      for (int cell = 0; cell < values.length; cell++) {
        double chance = Math.abs(values[cell]) / probe.scales[k];
        logs[cell * width + 2 * k + (values[cell] < 0 ? 1 : 0)] = chance;
        logs[cell * width + width - 1] -= chance;
      }
    }
    Arrays.setAll(logs, i -> i % width == width - 1 ? Math.log1p(logs[i]) : Math.log(logs[i]));
    int[] scope =
        IntStream.concat(Arrays.stream(tables.getFirst().variables()), IntStream.of(variable))
            .toArray();
    return new Factor(scope, logs);
  }

  private static Factor finite(Factor values) {
    if (!Arrays.stream(values.logValues()).allMatch(Double::isFinite)) {
      throw new NoAnswerException("a mean or a standard deviation overflows, and may not exist");
    }
    return values;
  }

  /** The pass that they came from. */
  QuadratureEstimate estimate() {
    return estimate;
  }

  /** The mean of a sum, all of whose monomials were wanted. */
  double of(Polynomial sum) {
    double mean = 0;
    for (Term term : sum.terms()) {
      mean +=
          term.coefficient()
              * (term.monomial().size() == 0
                  ? 1
                  : Objects.requireNonNull(means.get(term.monomial())));
    }
    return mean;
  }
}
