package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Nodes;
import java.util.Optional;

/** What is wanted of an integrand, to be read off at finer and finer nodes. */
interface Functional {
  /** The answer at some nodes, with each node's share if that is asked for. */
  QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals);

  /** If moments are wanted, the functions whose means they need. */
  default Optional<TailWeights> moments() {
    return Optional.empty();
  }
}
