package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Variable;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * A model's joint, up to its normalising constant. The arrays are shared and must not change.
 *
 * @param graph over the free variables, in model order and with the model's level order. Its weight
 *     is 1 at the reference point; for a UAI model it is the product of the tables.
 * @param variables all the model's variables and covariates
 * @param free the index in {@code variables} of each variable of the graph
 * @param given the values of all the others
 * @param reference y⁰ as a level for each of {@code variables}; empty for a UAI model
 * @param logDensitiesAtReference Σ log g_j(y⁰_j | y⁰_−j), where the blocks partition the free
 *     variables
 */
public record Assembly(
    FactorGraph graph,
    Variables variables,
    int[] free,
    Given given,
    Optional<int[]> reference,
    OptionalDouble logDensitiesAtReference) {

  /** The model's variable behind a variable of the graph. */
  public Variable variable(int graphIndex) {
    return variables.get(free[graphIndex]);
  }

  /** The level of each free variable at y⁰, by name; empty for a UAI model. */
  public Map<String, String> referenceLevels() {
    return reference.map(state -> variables.values(free, Variables.point(state))).orElse(Map.of());
  }

  /** The given values and the evidence, by name. */
  public Map<String, String> givenValues() {
    return variables.values(given.fixed(), given.point());
  }

  /** The log of the denominator of Chen's equation 4, from the graph's log Z, where it applies. */
  public OptionalDouble logDenominator(double logZ) {
    return logDensitiesAtReference.isPresent()
        ? OptionalDouble.of(logZ + logDensitiesAtReference.getAsDouble())
        : OptionalDouble.empty();
  }
}
