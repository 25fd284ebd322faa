package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;

/** The engine, as an integral uses it. */
public interface ContractionEngine {
  /** Plans a sum. */
  Plan plan(FactorGraph graph, Goal goal);

  /** Runs it. */
  Engine.Answer run(Plan plan);

  /** The cap on memory, in bytes. */
  long maxBytes();

  /** The limit on the predicted time of all the sums of one answer together. */
  double maxSeconds();
}
