package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.io.PointsFile;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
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
    this.engine = runner.contractionEngine(listener);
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

  /** The marginals, with those of each two finite variables that share a term, and the entropy. */
  public PairwiseMarginals pairwiseMarginals() {
    return distribution.pairwiseMarginals(engine);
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
   * @param point values of free variables, of which any that is left out is summed or integrated
   *     out; a given variable may appear with its given value
   */
  public double logDensity(Map<String, String> point) {
    double[] coordinates = coordinates(point);
    if (new Given(coordinates).free().length > 0) {
      return logDensities(new double[][] {coordinates}, _ -> "the point")[0];
    }
    double logMass = normalised().logMass();
    if (distribution instanceof FiniteDistribution finite) {
      finite.requireProbabilities(logMass);
    }
    return distribution.logKernel(coordinates, engine) - logMass;
  }

  /**
   * As {@link #logDensity(Map)}, for each row of a CSV file whose header names the variables. An
   * empty cell is summed or integrated out.
   */
  public double[] logDensity(Path points) {
    PointsFile file = PointsFile.read(points, distribution.variables(), distribution.given());
    return logDensities(file.points(), file::place);
  }

  /**
   * As {@link #logDensity(Map)}, for rows of numbers.
   *
   * @param rows for each free variable in model order, its value or else its level's index from 0;
   *     NaN for an empty cell
   */
  public double[] logDensity(double[][] rows) {
    int[] free = distribution.given().free();
    List<Variable> variables = distribution.free();
    double[][] points = new double[rows.length][];
    for (int r = 0; r < rows.length; r++) {
      if (rows[r].length != free.length) {
        throw Places.bad(
            row(r),
            "found %s for %s"
                .formatted(
                    Words.count(rows[r].length, "value"),
                    Words.count(free.length, "free variable")));
      }
      points[r] = distribution.given().point().clone();
      for (int i = 0; i < free.length; i++) {
        points[r][free[i]] =
            Double.isNaN(rows[r][i]) ? Double.NaN : coordinate(variables.get(i), rows[r][i], r);
      }
    }
    return logDensities(points, Joint::row);
  }

  private static String row(int index) {
    return "row %s (rows[%s])".formatted(index + 1, index);
  }

  private static double coordinate(Variable variable, double value, int row) {
    if (!variable.isFinite()) {
      return Places.within(row(row), () -> variable.coordinate(Double.toString(value)));
    }
    int levels = variable.levelNames().size();
    if (value != (int) value || value < 0 || value >= levels) {
      throw Places.bad(
          row(row),
          "%s is %s, but the indices of its levels are 0 to %s"
              .formatted(variable.name(), Words.number(value, 15), levels - 1));
    }
    return value;
  }

  private double[] logDensities(double[][] points, IntFunction<String> place) {
    double logMass = normalised().logMass();
    double[] logs = distribution.logMarginalKernels(points, logMass, place, engine);
    int[] free = distribution.given().free();
    boolean finite = distribution.free().stream().allMatch(Variable::isFinite);
    for (int r = 0; r < logs.length; r++) {
      double[] point = points[r];
      boolean empty = Arrays.stream(free).allMatch(v -> Double.isNaN(point[v]));
      // Rounding must not give a probability above 1.
      logs[r] = empty ? 0 : finite ? Math.min(logs[r] - logMass, 0) : logs[r] - logMass;
    }
    return logs;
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
      values.point()[v] = given.fixes(v) ? given.point()[v] : values.point()[v];
    }
    return values.point();
  }
}
