package dev.jointly.internal.engine.run;

/**
 * What summing a graph gave.
 *
 * @param logZ the log of the sum; negative infinity if no state is possible
 * @param marginals each variable's probabilities, if the goal asked for them
 * @param margin the probabilities of the kept variables' states, row-major in the goal's order
 * @param gradient the factors' marginals, laid out as the log values of the declared structure, if
 *     the goal asked for them
 * @param rounding the relative error that deep sums and work on logs may have added, which only a
 *     run can know
 */
public record Sums(
    double logZ, double[][] marginals, double[] margin, double[] gradient, double rounding) {
  /** The same sums, with a further relative error. */
  public Sums withRounding(double more) {
    return new Sums(logZ, marginals, margin, gradient, rounding + more);
  }
}
