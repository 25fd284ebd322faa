package dev.jointly.internal.quadrature;

import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import java.util.concurrent.CancellationException;

/** The engine, with a clock that all the work of one answer shares. */
record TimedEngine(ContractionEngine engine, long start) implements ContractionEngine {
  /** Starts the clock, unless one is running. */
  static TimedEngine of(ContractionEngine engine) {
    return engine instanceof TimedEngine timed ? timed : new TimedEngine(engine, System.nanoTime());
  }

  double secondsSpent() {
    return (System.nanoTime() - start) / 1e9;
  }

  /** Stops a search if the thread is interrupted or the time is up. */
  void checkLimits() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the thread was interrupted");
    }
    if (secondsSpent() > maxSeconds()) {
      throw new TooCostlyException(
          "finding where the mass lies takes more than %s; raise --max-time"
              .formatted(Amounts.time(maxSeconds())));
    }
  }

  @Override
  public Plan plan(FactorGraph graph, Goal goal) {
    return engine.plan(graph, goal);
  }

  @Override
  public Engine.Answer run(Plan plan) {
    return engine.run(plan);
  }

  @Override
  public long maxBytes() {
    return engine.maxBytes();
  }

  @Override
  public double maxSeconds() {
    return engine.maxSeconds();
  }
}
