package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.strip.StripSum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Every combination of some parameters' values, for log Z at each. Immutable.
 *
 * <pre>{@code
 * List<LogZ> surface =
 *     ParameterGrid.over("a", -1, 0, 1).and("b", 0.1, 0.2).logZ(jointly, family);
 * }</pre>
 *
 * <p>The points of a finite model share their plan, and go to a cluster as one job. Each value has
 * the bits that {@link Joint#logZ} gives with the same settings. A model that needs quadrature is
 * integrated point by point.
 */
public final class ParameterGrid {
  private static final int MAX_POINTS = 1 << 24;

  /** The points that are held at once have about so many entries in their tables, at the most. */
  private static final long MAX_ENTRIES = 1 << 22;

  private final Map<String, double[]> axes;
  private final int size;

  private ParameterGrid(Map<String, double[]> axes, int size) {
    this.axes = axes;
    this.size = size;
  }

  /** The grid of one parameter. */
  public static ParameterGrid over(String name, double... values) {
    return new ParameterGrid(Map.of(), 1).and(name, values);
  }

  /** This grid with a further parameter, which runs fastest. */
  public ParameterGrid and(String name, double... values) {
    if (axes.containsKey(name)) {
      throw new BadInputException("the grid has " + name + " twice");
    }
    if (values.length == 0 || !Arrays.stream(values).allMatch(Double::isFinite)) {
      throw new BadInputException("the grid needs finite values of " + name + ", at least one");
    }
    if ((long) size * values.length > MAX_POINTS) {
      throw new BadInputException("a grid of parameters has at most " + MAX_POINTS + " points");
    }
    Map<String, double[]> more = new LinkedHashMap<>(axes);
    more.put(name, values.clone());
    return new ParameterGrid(more, size * values.length);
  }

  /** How many points there are. */
  public int size() {
    return size;
  }

  /** The values at a point, by name. Points are numbered row-major, from zero. */
  public Map<String, Double> point(int index) {
    Objects.checkIndex(index, size);
    Map<String, Double> point = new LinkedHashMap<>();
    int stride = size;
    for (Map.Entry<String, double[]> axis : axes.entrySet()) {
      stride /= axis.getValue().length;
      point.put(axis.getKey(), axis.getValue()[index / stride % axis.getValue().length]);
    }
    return point;
  }

  /** Log Z at each point, for a family whose parameters and covariates are those of the grid. */
  public List<LogZ> logZ(Jointly jointly, Model family) {
    return logZ(jointly, family, JointOptions.defaults());
  }

  /** As {@link #logZ(Jointly, Model)}, where the options give the values that the grid does not. */
  public List<LogZ> logZ(Jointly jointly, Model family, JointOptions options) {
    return logZ(
        point -> {
          Map<String, String> given = new LinkedHashMap<>(options.given());
          point.forEach((name, value) -> given.put(name, value.toString()));
          return jointly.joint(family, options.withGiven(given));
        },
        ProgressListener.NONE);
  }

  /**
   * Log Z at each point, for models that are built from the values. Among finite models, the time
   * limit covers the whole grid, and each result's seconds are those of all that ran with it.
   *
   * @param jointAt the joint at a point, always from the same {@link Jointly}
   */
  public List<LogZ> logZ(Function<Map<String, Double>, Joint> jointAt, ProgressListener listener) {
    List<LogZ> results = new ArrayList<>();
    DoubleConsumer watcher = Runner.watcher(0, listener);
    Pending pending = new Pending(results, watcher);
    ExecutionContext clock = null;
    for (int index = 0; index < size; index++) {
      Joint joint = jointAt.apply(point(index));
      if (joint.distribution() instanceof FiniteDistribution finite) {
        ContractionEngine engine = joint.runner().contractionEngine(ProgressListener.NONE);
        Optional<StripSum> sum = finite.strip().flatMap(own -> StripSum.planAhead(own, engine));
        if (sum.isEmpty()) {
          pending.add(joint.runner(), finite);
          continue;
        }
        // A strip may take many times its typical price, so the clock is read too.
        clock = clock == null ? engine.timed().context() : clock;
        String work = "a grid of " + Amounts.count(size) + " sums";
        engine.context().deadline().admit(work, sum.get().choice().repeated() * (size - index));
        clock.checkLimits("the grid");
      }
      pending.run();
      results.add(joint.logZ());
      watcher.accept((double) results.size() / size);
    }
    pending.run();
    return List.copyOf(results);
  }

  /** Finite joints that have been planned, and wait to be summed together. */
  private final class Pending {
    private final List<LogZ> results;
    private final DoubleConsumer watcher;
    private final List<FiniteDistribution> joints = new ArrayList<>();
    private final List<Plan> plans = new ArrayList<>();
    private @Nullable Runner runner;
    private long entries;
    private long start = System.nanoTime();

    Pending(List<LogZ> results, DoubleConsumer watcher) {
      this.results = results;
      this.watcher = watcher;
    }

    void add(Runner owner, FiniteDistribution joint) {
      if (runner != null && !runner.equals(owner)) {
        throw new BadInputException("the joints of a grid must all come from one Jointly");
      }
      runner = owner;
      FactorGraph graph = joint.assembly().graph();
      joints.add(joint);
      plans.add(owner.contractionEngine(ProgressListener.NONE).plan(graph, Goal.LOG_Z));
      entries += graph.factors().stream().mapToLong(factor -> factor.logValues().length).sum();
      if (entries > MAX_ENTRIES) {
        run();
      }
    }

    void run() {
      if (runner != null && !plans.isEmpty()) {
        int before = results.size();
        int count = plans.size();
        List<Engine.Answer> answers =
            runner.run(
                plans,
                (double) (size - before) / count,
                fraction -> watcher.accept((before + fraction * count) / size));
        for (int i = 0; i < count; i++) {
          results.add(joints.get(i).logZ(answers.get(i), start));
        }
      }
      joints.clear();
      plans.clear();
      entries = 0;
      start = System.nanoTime();
    }
  }
}
