package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.variable.Given;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** {@link OrderedKernel} in closed form for networks and lattices: one pass over the edges. */
final class NetworkAssembler {
  private NetworkAssembler() {}

  static Assembly assemble(AutoLogistic network, int[] ranks, Given given, boolean compatible) {
    int[] free = given.free();
    int[] origin = network.reference();
    int[] reference = given.over(origin, network.variables());
    int[] graphIndex = new int[origin.length];
    Arrays.fill(graphIndex, -1);
    for (int i = 0; i < free.length; i++) {
      graphIndex[free[i]] = i;
    }
    double[] unary = network.intercepts().clone();
    double[] neighboursAtReference = new double[unary.length];
    List<Factor> factors = new ArrayList<>(network.first().length + free.length);
    double logAtReference = 0;
    for (int e = 0; e < network.first().length; e++) {
      int i = network.first()[e];
      int j = network.second()[e];
      boolean firstLeads = ranks[i] <= ranks[j];
      double coupling = (firstLeads ? network.slopeInFirst() : network.slopeInSecond())[e];
      if (origin[firstLeads ? i : j] == 1) {
        // The less trusted variable keeps its own slope where the other is at y⁰.
        double own = (firstLeads ? network.slopeInSecond() : network.slopeInFirst())[e];
        unary[firstLeads ? j : i] += own - coupling;
      }
      if (graphIndex[i] < 0 || graphIndex[j] < 0) {
        unary[i] += coupling * reference[j];
        unary[j] += coupling * reference[i];
      } else if (coupling != 0) {
        factors.add(AutoLogistic.pairwise(graphIndex[i], graphIndex[j], coupling));
        neighboursAtReference[i] += coupling * reference[j];
        neighboursAtReference[j] += coupling * reference[i];
        logAtReference += coupling * reference[i] * reference[j];
      }
    }
    double logDensities = 0;
    for (int v : free) {
      if (unary[v] != 0) {
        factors.add(AutoLogistic.unary(graphIndex[v], unary[v]));
      }
      logAtReference += unary[v] * reference[v];
      double logOddsAgainstReference =
          (unary[v] + neighboursAtReference[v]) * (1 - 2 * reference[v]);
      logDensities -= LogSumExp.log1pExp(logOddsAgainstReference);
    }
    int[] levels = new int[free.length];
    Arrays.fill(levels, 2);
    return new Assembly(
        new FactorGraph(levels, factors, 0 - logAtReference),
        network.variables(),
        free,
        given,
        Optional.of(reference),
        compatible || free.length == origin.length
            ? OptionalDouble.of(logDensities)
            : OptionalDouble.empty());
  }
}
