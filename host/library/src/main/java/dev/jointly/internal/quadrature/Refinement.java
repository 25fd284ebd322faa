package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Nodes;

/** A way to choose finer and finer nodes until an answer settles. */
interface Refinement {
  /** An answer that has settled, with an estimate of what the nodes still leave in its log Z. */
  record Converged(QuadratureEstimate estimate, double error) {}

  /** Nodes of about the number that the answer will need. */
  Nodes[] typicalNodes();

  /**
   * Refines until the error is within the accuracy, or within rounding.
   *
   * @throws NoAnswerException if that cannot be done this way, or within the limits
   */
  Converged converge(Functional functional, double accuracy);

  /** The least error that has been reached. */
  double leastError();
}
