package dev.jointly.verification.plans;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * A graph with its true sums, found without the engine.
 *
 * @param margin the joint margin of the kept variables, row-major
 */
record Case(
    FactorGraph graph, double logZ, double[][] marginals, List<Integer> kept, double[] margin) {
  /** The same case with its variables renumbered and its factors in another order. */
  Case shuffled(SplittableRandom random) {
    int count = graph.levels().length;
    int[] number = Graphs.choose(random, count, count);
    int[] levels = new int[count];
    double[][] moved = new double[count][];
    for (int v = 0; v < count; v++) {
      levels[number[v]] = graph.levels()[v];
      moved[number[v]] = marginals[v];
    }
    List<Factor> factors =
        graph.factors().stream()
            .map(f ->
                new Factor(
                    Arrays.stream(f.variables()).map(v -> number[v]).toArray(), f.logValues()))
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.shuffle(factors, random);
    return new Case(
        new FactorGraph(levels, factors, graph.logConstant()),
        logZ,
        moved,
        kept.stream().map(v -> number[v]).toList(),
        margin);
  }
}
