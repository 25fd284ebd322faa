package dev.jointly;

/**
 * Log Z and its gradient at each θ of a batch.
 *
 * @param gradients a row for each θ, in the order of {@link CompiledModel#parameterNames}
 */
public record ValuesAndGradients(double[] values, double[][] gradients) {}
