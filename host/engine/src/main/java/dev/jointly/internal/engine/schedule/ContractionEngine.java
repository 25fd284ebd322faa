package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.checkpoint.CheckpointStore;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** Plans and runs sums of factor graphs, within the limits of its context. Thread-safe. */
public interface ContractionEngine {
  /** Plans a sum. */
  Plan plan(FactorGraph graph, Goal goal);

  /** Runs it. */
  Engine.Answer run(Plan plan);

  /** The threads, limits, listener and kernels of the call that it serves. */
  ExecutionContext context();

  /**
   * Gives a backend to work that calls the kernels itself, as {@link Scheduler#runKernels} does. An
   * engine with no scheduler of its own opens one for the call.
   */
  default void runKernels(Work work, Consumer<BackendChoice> job) {
    try (Scheduler scheduler = new Scheduler(Scheduler.AUTO, 1, false)) {
      scheduler.runKernels(work, job);
    }
  }

  /** The backend that {@link #runKernels} would give, for a plan that may never run. */
  default BackendChoice chooseKernels(Work work) {
    List<BackendChoice> chosen = new ArrayList<>(1);
    runKernels(work, chosen::add);
    return chosen.getFirst();
  }

  /** Where such work reports the share that is done of so many predicted seconds. It may throw. */
  default DoubleConsumer progress(double seconds) {
    return _ -> ExecutionContext.checkCancelled();
  }

  /** Whether its programs run on a cluster, as work that calls the kernels itself cannot. */
  default boolean hasCluster() {
    return false;
  }

  /** Where its sums are saved, if anywhere. */
  default Optional<CheckpointStore> checkpoints() {
    return Optional.empty();
  }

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
      public void runKernels(Work work, Consumer<BackendChoice> job) {
        engine.runKernels(work, job);
      }

      @Override
      public BackendChoice chooseKernels(Work work) {
        return engine.chooseKernels(work);
      }

      @Override
      public DoubleConsumer progress(double seconds) {
        return engine.progress(seconds);
      }

      @Override
      public boolean hasCluster() {
        return engine.hasCluster();
      }

      @Override
      public Optional<CheckpointStore> checkpoints() {
        return engine.checkpoints();
      }

      @Override
      public ExecutionContext context() {
        return context;
      }
    };
  }
}
