package dev.jointly;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.TargetDensity;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** What answers a {@link Joint}'s questions. */
sealed interface Distribution
    permits EstimatedDistribution, FiniteDistribution, IntegratedDistribution {
  /** Log Z, with what must be taken from {@link #logKernel} to give a log density. */
  record Normalised(LogZ logZ, double logMass) {}

  Variables variables();

  Given given();

  /** The variables that are not given, in model order. */
  default List<Variable> free() {
    return Arrays.stream(given().free()).mapToObj(variables()::get).toList();
  }

  Normalised normalise(ContractionEngine engine);

  Marginals marginals(ContractionEngine engine);

  /** Takes free variables by their indices in the model. */
  Grid grid(int[] kept, int points, ContractionEngine engine);

  /** Takes a coordinate for every variable. */
  double logKernel(double[] point, ContractionEngine engine);

  /**
   * As {@link #logKernel}, for many points whose NaN coordinates are summed or integrated out. One
   * with no value at all has {@code logMass}.
   */
  double[] logMarginalKernels(
      double[][] points, double logMass, IntFunction<String> place, ContractionEngine engine);

  /**
   * By point and variable, the margin of each NaN coordinate given the others: probabilities, or
   * else a mean and a standard deviation.
   */
  double[][][] conditionalMargins(
      double[][] points, IntFunction<String> place, ContractionEngine engine);

  PairwiseMarginals pairwiseMarginals(ContractionEngine engine);

  Draws sample(int count, long seed, ContractionEngine engine);

  /** Fails unless every free variable that ranges over numbers has a mean and a variance. */
  default void requireMoments(ContractionEngine engine) {}

  /** Whether {@link #particles} can be had. */
  default boolean suitsParticles(ContractionEngine engine) {
    try {
      particles(engine);
      return true;
    } catch (NoAnswerException unsuitable) {
      return false;
    }
  }

  /** The density, as particles explore it. */
  TargetDensity particles(ContractionEngine engine);

  /** What follows from a value for the log of the integral of {@link #particles}. */
  Normalised normalised(double logMass, ContractionEngine engine);

  PlanReport plan(Goal goal, ContractionEngine engine);
}
