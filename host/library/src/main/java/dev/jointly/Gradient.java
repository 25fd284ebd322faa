package dev.jointly;

import java.util.Map;

/**
 * A model's log Z, and its gradient at the model's own parameters.
 *
 * @param byName ∂ log Z by each parameter, in the order of {@link CompiledModel#parameterNames}
 */
public record Gradient(LogZ logZ, Map<String, Double> byName) {}
