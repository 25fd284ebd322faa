package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Reduction;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.PlanLimits;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * How a whole graph is to be summed.
 *
 * @param graph the graph as given
 * @param goal what to compute, in its numbering
 * @param reduction the graph in pieces
 * @param goals what to compute for each piece, in the piece's numbering
 * @param programs a program for each piece; they run one after another
 * @param limits what the programs were made to suit
 * @param choice the backend that they were made for
 * @param count how many draws to make
 */
public record Plan(
    FactorGraph graph,
    Goal goal,
    Reduction reduction,
    List<Goal> goals,
    List<Program> programs,
    PlanLimits limits,
    BackendChoice choice,
    int count,
    long seed) {
  Plan(
      FactorGraph graph,
      Goal goal,
      Reduction reduction,
      List<Goal> goals,
      List<Program> programs,
      PlanLimits limits,
      BackendChoice choice) {
    this(graph, goal, reduction, goals, programs, limits, choice, 0, 0);
  }

  /** The same plan for {@link Goal#DRAWS}, set to make so many draws from a seed. */
  public Plan drawing(int draws, long from) {
    return new Plan(graph, goal, reduction, goals, programs, limits, choice, draws, from);
  }

  /**
   * The same plan, for a caller who cannot bear the error that cancellation may bring. A piece that
   * is split into even and odd parts is planned again when it runs.
   */
  public Plan withoutCancellation() {
    return new Plan(
        graph, goal, reduction, goals, programs, limits.withoutSplit(), choice, count, seed);
  }

  /** Whether some program is split, though the limits no longer allow it. */
  boolean hasRuledOutSplit() {
    return !limits.allowsSplit()
        && programs.stream().anyMatch(program -> program.method() == Method.EVEN_ODD);
  }

  /** The same plan for other values of a graph whose structure is declared. */
  Plan with(FactorGraph values) {
    return new Plan(
        values, goal, reduction.with(values), goals, programs, limits, choice, count, seed);
  }

  /** The same plan, when only this share of its predicted time is still to come. */
  Plan withShareLeft(double share) {
    return new Plan(
        graph, goal, reduction, goals, programs, limits, choice.times(share), count, seed);
  }

  /** The job of each piece. */
  List<Job> jobs(SampleBuffers sampleBuffers) {
    List<Job> jobs = new ArrayList<>(programs.size());
    for (int p = 0; p < programs.size(); p++) {
      FactorGraph piece = reduction.pieces().get(p).graph();
      jobs.add(new Job(piece, programs.get(p), goals.get(p), sampleBuffers.of(this, p)));
    }
    return jobs;
  }

  /** The work of all the programs. */
  public Work work() {
    return Program.work(programs);
  }

  /** The most memory that the tables and one thread's scratch take at any time. */
  public long bytes() {
    long bytes = 0;
    for (Program program : programs) {
      bytes = Math.max(bytes, program.bytes());
    }
    return bytes;
  }
}
