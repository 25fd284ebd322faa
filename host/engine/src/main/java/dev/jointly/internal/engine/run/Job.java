package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Program;

/**
 * One piece of a graph, with all that is needed to sum it.
 *
 * @param goal what to compute, in the piece's numbering
 * @param samples where its draws go
 */
public record Job(FactorGraph graph, Program program, Goal goal, SampleBuffer samples) {
  /** How many slices there are. They are numbered with the last sliced variable fastest. */
  public long slices() {
    return Slices.count(program.sliced(), graph.levels());
  }

  /** The planner's cost of one slice, in seconds on a notional core. */
  public double sliceCost() {
    return program.work().cost() / program.slices();
  }

  /** The same sum by another program. */
  public Job with(Program other) {
    return new Job(graph, other, goal, samples);
  }
}
