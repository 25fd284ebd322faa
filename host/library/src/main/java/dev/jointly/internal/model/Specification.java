package dev.jointly.internal.model;

import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;

/** What a model states. Immutable: the arrays inside are shared and must not change. */
public sealed interface Specification permits ConditionalSet, AutoLogistic, Potts, FactorProduct {
  /** The variables and covariates. */
  Variables variables();

  /** The same model with some coordinates of the reference point y⁰ chosen. */
  Specification withReference(Given reference);
}
