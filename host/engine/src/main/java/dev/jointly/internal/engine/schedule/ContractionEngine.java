package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;

/** Plans and runs sums of factor graphs, within the limits of its context. Thread-safe. */
public interface ContractionEngine {
  /** Plans a sum. */
  Plan plan(FactorGraph graph, Goal goal);

  /** Runs it. */
  Engine.Answer run(Plan plan);

  /** The threads, limits, listener and kernels of the call that it serves. */
  ExecutionContext context();

  /** The cap on memory, in bytes. */
  default long maxBytes() {
    return context().maxBytes();
  }

  /** The limit on the predicted time of all the sums of one answer together. */
  default double maxSeconds() {
    return context().deadline().maxSeconds();
  }

  /** Starts the context's clock, unless it is running, so that all later work shares a deadline. */
  default ContractionEngine timed() {
    return context().deadline().start().isPresent() ? this : with(context().started());
  }

  /** The same engine with another context. Each sum keeps this engine's own limits and threads. */
  default ContractionEngine with(ExecutionContext context) {
    ContractionEngine engine = this;
    return new ContractionEngine() {
      @Override
      public Plan plan(FactorGraph graph, Goal goal) {
        return engine.plan(graph, goal);
      }

      @Override
      public Engine.Answer run(Plan plan) {
        return engine.run(plan);
      }

      @Override
      public ExecutionContext context() {
        return context;
      }
    };
  }
}
