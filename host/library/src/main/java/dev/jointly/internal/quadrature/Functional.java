package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Nodes;
import java.util.Optional;

/**
 * A functional of the density, such as log Z or some moments, to be estimated on finer and finer
 * nodes.
 */
interface Functional {
  /** The estimate on some nodes, with their marginal probabilities if those are asked for. */
  QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals);

  /** If moments are wanted, the functions whose means they need. */
  default Optional<TailWeights> moments() {
    return Optional.empty();
  }
}
