package dev.jointly;

/**
 * Log Z and its gradient at one θ.
 *
 * @param gradient ∂ log Z / ∂θ, in the order of {@link CompiledModel#parameterNames}
 * @param error an estimate of the absolute error in {@code value}
 * @param backend the name of the backend that ran
 */
public record ValueAndGradient(double value, double[] gradient, double error, String backend) {}
