package dev.jointly;

import dev.jointly.internal.bayes.Problem;

/** A joint model with its data and priors. Immutable. */
public abstract class BayesianModel {
  BayesianModel() {}

  /** Checks the data against the model. */
  abstract Problem problem();
}
