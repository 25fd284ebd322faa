package dev.jointly.verification;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Deadline;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import java.util.function.Consumer;

/** Contraction engines for tests. */
public final class Engines {
  private Engines() {}

  /** An engine on a scheduler's backends, under a memory cap. */
  public static ContractionEngine of(Scheduler scheduler, long cap) {
    Engine engine = new Engine(scheduler, cap, 60);
    ExecutionContext context = ExecutionContext.sequential().withLimits(cap, Deadline.of(60));
    return new ContractionEngine() {
      @Override
      public Plan plan(FactorGraph graph, Goal goal) {
        return engine.plan(graph, goal);
      }

      @Override
      public Engine.Answer run(Plan plan) {
        return engine.run(plan, _ -> {});
      }

      @Override
      public void runKernels(Work work, Consumer<BackendChoice> job) {
        scheduler.runKernels(work, job);
      }

      @Override
      public ExecutionContext context() {
        return context;
      }
    };
  }
}
