package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Nodes;

/** A sequence of finer and finer rules, which runs until an estimate converges. */
interface Refinement {
  /** An estimate that has converged, with an estimate of its discretisation error. */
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
