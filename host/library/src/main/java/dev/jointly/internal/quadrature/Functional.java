package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.algebra.Monomial;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** What is wanted of an integrand, to be read off at finer and finer nodes. */
interface Functional {
  /** The answer at some nodes, with each node's share if that is asked for. */
  QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals);

  /** How much an error at each node of an active variable counts, beside its error in Z. */
  default double[] errorWeights(int index, QuadratureEstimate estimate) {
    return DoubleStream.generate(() -> 1).limit(estimate.nodes()[index].size()).toArray();
  }

  /** If moments are wanted, the functions whose means they need beside the axes' own. */
  default Optional<List<Monomial>> moments() {
    return Optional.empty();
  }
}
