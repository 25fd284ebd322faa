package dev.jointly;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Summer;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.Population;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.List;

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

  Normalised normalise(Summer summer);

  Marginals marginals(Summer summer);

  /** Takes free variables by their indices in the model. */
  Grid grid(int[] kept, int points, Summer summer);

  /** Takes a coordinate for every variable. */
  double logKernel(double[] point, Summer summer);

  Draws sample(int count, long seed, Summer summer);

  /** Fails unless every free variable that ranges over numbers has a mean and a variance. */
  default void requireMoments(Summer summer) {}

  /** Whether {@link #particles} can be had. */
  default boolean suitsParticles(Summer summer) {
    try {
      particles(false, summer);
      return true;
    } catch (NoAnswerException unsuitable) {
      return false;
    }
  }

  /** The density, as particles explore it. */
  Population.Source particles(boolean vectors, Summer summer);

  /** What follows from a value for the log of the integral of {@link #particles}. */
  Normalised normalised(double logMass, Summer summer);

  PlanReport plan(Goal goal, Summer summer);
}
