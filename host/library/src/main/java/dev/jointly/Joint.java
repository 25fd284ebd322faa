package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.io.PointsFile;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A model's joint distribution over its free variables. Thread-safe, and usable while the {@link
 * Jointly} that made it is open.
 *
 * <p>A question that needs a sum raises {@link dev.jointly.error.NoAnswerException} if the sum is
 * past a limit or its backend cannot run, {@link dev.jointly.error.NoJointException} if the given
 * values prove impossible, and {@link java.util.concurrent.CancellationException} if the thread is
 * interrupted. The thread then stays interrupted, and the question can be asked again.
 */
public final class Joint {
  /** How many points a grid has along a continuous variable, unless another number is asked for. */
  public static final int USUAL_POINTS = 100;

  private final Runner runner;
  private final Distribution distribution;
  private final ContractionEngine engine;

  // Only logZ() fills this in. Other plans round differently, and a value's bits must not depend on
  // which question came first.
  private final AtomicReference<Distribution.@Nullable Normalised> known;

  Joint(Runner runner, Distribution distribution) {
    this(runner, distribution, ProgressListener.NONE, new AtomicReference<>());
  }

  private Joint(
      Runner runner,
      Distribution distribution,
      ProgressListener listener,
      AtomicReference<Distribution.@Nullable Normalised> known) {
    this.runner = runner;
    this.distribution = distribution;
    this.engine = runner.summer(listener);
    this.known = known;
  }

  /** The same joint, whose sums report to a listener. The two share their log Z. */
  public Joint withProgress(ProgressListener progress) {
    return new Joint(runner, distribution, progress, known);
  }

  /**
   * The same joint, for models past exact reach: log Z and marginals come from annealed importance
   * sampling, and draws from Gibbs sampling. Models with impossible states are refused, and so are
   * those with modes that a search finds and the particles cannot weigh.
   */
  public Joint estimated(Estimation estimation) {
    return new Joint(runner, new EstimatedDistribution(distribution, estimation));
  }

  /** The normalising constant, computed on the first call and then reused. */
  public LogZ logZ() {
    return advising(this::normalised).logZ();
  }

  /** The distribution of every free variable. */
  public Marginals marginals() {
    return advising(() -> distribution.marginals(engine));
  }

  /** The joint margin of some free variables, with its axes in the order named. */
  public Grid grid(List<String> names) {
    return grid(names, USUAL_POINTS);
  }

  /** As {@link #grid(List)}, with this many evenly spaced points along each continuous variable. */
  public Grid grid(List<String> names, int points) {
    if (names.isEmpty()) {
      throw new BadInputException("a grid needs at least one variable");
    }
    if (points < 1 || points > Levels.MAX_COUNT) {
      throw new BadInputException(
          "a grid has 1 to " + Levels.MAX_COUNT + " points along an axis, not " + points);
    }
    int[] kept = distribution.variables().indicesOf(names);
    for (int k = 0; k < kept.length; k++) {
      if (distribution.given().fixes(kept[k])) {
        throw new BadInputException(names.get(k) + " has a given value, so it does not vary");
      }
    }
    return distribution.grid(kept, points, engine);
  }

  /**
   * The log probability or density of a point, which is negative infinity if it is impossible.
   *
   * @param point a value for every free variable; a given variable may appear with its given value
   */
  public double logDensity(Map<String, String> point) {
    return distribution.logKernel(coordinates(point), engine) - normalised().logMass();
  }

  /** As {@link #logDensity(Map)}, for each row of a CSV file whose header names the variables. */
  public double[] logDensity(Path points) {
    double[][] rows = PointsFile.read(points, distribution.variables(), distribution.given());
    double logMass = normalised().logMass();
    return Arrays.stream(rows)
        .mapToDouble(row -> distribution.logKernel(row, engine) - logMass)
        .toArray();
  }

  /**
   * Independent draws of the free variables. The same seed, backend and memory cap give the same
   * draws, on any number of threads.
   */
  public Draws sample(int count, long seed) {
    requireDraws(count);
    if (distribution.given().free().length == 0) {
      throw new BadInputException("every variable has a given value, so there is nothing to draw");
    }
    return advising(() -> distribution.sample(count, seed, engine));
  }

  static void requireDraws(int count) {
    if (count < 1) {
      throw new BadInputException("the number of draws must be at least 1, not " + count);
    }
  }

  /**
   * How {@link #logZ} would be computed. Nothing is summed, and the time limit does not apply. For
   * quadrature this is one of a few sums, at about the number of nodes that will be needed.
   */
  public PlanReport plan() {
    return distribution.plan(Goal.LOG_Z, engine);
  }

  /** As {@link #plan}, for {@link #marginals}. */
  public PlanReport planMarginals() {
    return distribution.plan(Goal.MARGINALS, engine);
  }

  Runner runner() {
    return runner;
  }

  Distribution distribution() {
    return distribution;
  }

  /** Asks a question that can also be estimated, and says so if its exact answer costs too much. */
  private <T> T advising(Supplier<T> question) {
    try {
      return question.get();
    } catch (TooCostlyException e) {
      throw new TooCostlyException(
          e.message()
              .append("%s", EstimatedDistribution.advice(distribution, runner.settings(), engine)));
    }
  }

  private Distribution.Normalised normalised() {
    Distribution.Normalised normalised = known.get();
    if (normalised == null) {
      normalised = distribution.normalise(engine);
      known.set(normalised);
    }
    return normalised;
  }

  private double[] coordinates(Map<String, String> named) {
    Variables variables = distribution.variables();
    Given given = distribution.given();
    Given values = Given.of(variables, named);
    for (int v = 0; v < variables.size(); v++) {
      int[] scope = {v};
      if (given.fixes(v) && values.fixes(v) && values.point()[v] != given.point()[v]) {
        throw new BadInputException(
            "the point has %s, but the joint is given %s"
                .formatted(
                    variables.describe(scope, values.point()),
                    variables.describe(scope, given.point())));
      }
      if (!given.fixes(v) && !values.fixes(v)) {
        throw new BadInputException("the point has no value for " + variables.get(v).name());
      }
      values.point()[v] = given.fixes(v) ? given.point()[v] : values.point()[v];
    }
    return values.point();
  }
}
