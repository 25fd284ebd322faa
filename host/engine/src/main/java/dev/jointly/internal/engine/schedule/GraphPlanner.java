package dev.jointly.internal.engine.schedule;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.graph.ConnectedComponent;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Reduction;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.PlanLimits;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.kernels.Backend;
import dev.jointly.schedule.Cluster;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans whole graphs under one memory cap, each for the backend that will run it. Thread-safe. */
final class GraphPlanner {
  private final Scheduler scheduler;
  private final Optional<Cluster> cluster;
  private final long maxBytes;
  private final ProgramCache cache = new ProgramCache();

  /** Weak, since it holds the model's tables. Reducing a graph can take as long as summing it. */
  private volatile WeakReference<@Nullable Prepared> latest = new WeakReference<>(null);

  /** The part of a plan for the processor that does not depend on the prices. */
  private record Prepared(
      FactorGraph graph,
      Goal goal,
      Reduction reduction,
      List<Goal> goals,
      List<Program> programs) {}

  GraphPlanner(Scheduler scheduler, Optional<Cluster> cluster, long maxBytes) {
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.maxBytes = maxBytes;
  }

  /** The plan for the processor comes first, and shows whether a device is worth one of its own. */
  Plan plan(FactorGraph given, Goal goal) {
    // Propagating zeros and dropping constant axes would lose entries of the gradient.
    FactorGraph graph = goal.factors() ? given.withDeclaredStructure() : given;
    if (cluster.isPresent() && goal.draws()) {
      throw new NoAnswerException(
          Scheduler.cannotRun(Cluster.BACKEND, "it makes no draws; name another backend"));
    }
    PlanLimits limits = new PlanLimits(room(graph, goal), false, 0, cluster.isPresent());
    Prepared prepared = prepare(graph, goal, limits);
    Reduction reduction = prepared.reduction;
    List<Goal> goals = prepared.goals;
    List<Program> programs = prepared.programs;
    BackendChoice choice =
        cluster.isPresent()
            ? new ClusterBackend(cluster.get()).choose(programs)
            : scheduler.choose(Program.work(programs));
    Backend backend = choice.backend();
    if (backend.isDevice()) {
      PlanLimits onDevice =
          new PlanLimits(Math.min(limits.maxBytes(), backend.capacity()), true, 0, false);
      try {
        List<Program> own = programs(reduction, goals, onDevice);
        choice = scheduler.choose(Program.work(programs), Program.work(own));
        if (choice.backend().isDevice()) {
          return new Plan(graph, goal, reduction, goals, own, onDevice, choice);
        }
      } catch (NoAnswerException e) {
        choice =
            scheduler.chooseWithout(
                backend, "the plan does not fit in its memory", Program.work(programs));
      }
    }
    return new Plan(graph, goal, reduction, goals, programs, limits, choice);
  }

  @SuppressWarnings("ReferenceEquality") // Comparing the values would cost what this saves.
  private Prepared prepare(FactorGraph graph, Goal goal, PlanLimits limits) {
    Prepared known = latest.get();
    boolean sameGraph = known != null && known.graph == graph;
    if (known != null && sameGraph && known.goal == goal) {
      return known;
    }
    Reduction reduction = known != null && sameGraph ? known.reduction : Reduction.of(graph);
    List<Goal> goals = new ArrayList<>();
    for (ConnectedComponent piece : reduction.pieces()) {
      goals.add(local(goal, piece));
    }
    Prepared fresh =
        new Prepared(graph, goal, reduction, goals, programs(reduction, goals, limits));
    latest = new WeakReference<>(fresh);
    return fresh;
  }

  /** The same sum on the processor, after a device has failed. */
  Plan withoutDevice(Plan failed, String reason) {
    PlanLimits limits = new PlanLimits(room(failed.graph(), failed.goal()), false, 0, false);
    List<Program> programs = programs(failed.reduction(), failed.goals(), limits);
    BackendChoice choice =
        scheduler.chooseWithout(failed.choice().backend(), reason, Program.work(programs));
    return new Plan(
        failed.graph(),
        failed.goal(),
        failed.reduction(),
        failed.goals(),
        programs,
        limits,
        choice);
  }

  /** The same sum on the same backend, after its limits have changed. */
  Plan again(Plan plan) {
    return new Plan(
        plan.graph(),
        plan.goal(),
        plan.reduction(),
        plan.goals(),
        programs(plan.reduction(), plan.goals(), plan.limits()),
        plan.limits(),
        plan.choice(),
        plan.count(),
        plan.seed());
  }

  /** The program for a piece whose weights have proved too far apart for the planned one. */
  Program replan(Plan plan, int piece, PlanLimits limits) {
    return cache.program(plan.reduction().pieces().get(piece), plan.goals().get(piece), limits);
  }

  private List<Program> programs(Reduction reduction, List<Goal> goals, PlanLimits limits) {
    List<Program> programs = new ArrayList<>();
    for (int p = 0; p < goals.size(); p++) {
      programs.add(cache.program(reduction.pieces().get(p), goals.get(p), limits));
    }
    return programs;
  }

  private static Goal local(Goal goal, ConnectedComponent piece) {
    List<Integer> kept = new ArrayList<>();
    for (int variable : goal.kept()) {
      int local = Arrays.binarySearch(piece.variables(), variable);
      if (local >= 0) {
        kept.add(local);
      }
    }
    return new Goal(goal.marginals(), kept, goal.draws(), goal.factors());
  }

  /**
   * What the cap leaves for tables. A grid is held up to three times over as it is put together.
   */
  private long room(FactorGraph graph, Goal goal) {
    double cells = 1;
    for (int variable : goal.kept()) {
      cells *= graph.levels()[variable];
    }
    double bytes = goal.kept().isEmpty() ? 0 : 3.0 * Double.BYTES * cells;
    if (cells > 1 << 30 || bytes > 0.75 * (double) maxBytes) {
      throw new NoAnswerException(
          Message.of(
              "the grid has %s cells and needs %s, where the limits are 2^30 cells and %s; name"
                  + " fewer variables, or raise %s",
              Amounts.count(cells),
              Amounts.bytes(bytes / 0.75),
              Amounts.bytes((double) maxBytes),
              Remedy.RAISE_MEMORY_CAP));
    }
    return maxBytes - (long) bytes;
  }
}
