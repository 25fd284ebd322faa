package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.Goal;
import java.util.Arrays;

/** Log Z and its gradient, as functions of the log values of one structure. Thread-safe. */
public final class CompiledGraph {
  /**
   * The sums at some log values.
   *
   * @param logZ negative infinity if no state is possible
   * @param marginals ∂ log Z / ∂ log value for each entry: its marginal probability, summed over
   *     the factors that are tied to its table. All zero if Z is; empty if they were not asked for
   * @param error an estimate of the absolute rounding error in log Z
   * @param backend the name of the backend that ran
   */
  public record Evaluation(double logZ, double[] marginals, double error, String backend) {}

  private final GraphStructure structure;
  private final ContractionEngine engine;

  private CompiledGraph(GraphStructure structure, ContractionEngine engine) {
    this.structure = structure;
    this.engine = engine;
  }

  /** Compiles a structure. Each goal is planned when it is first asked for. */
  public static CompiledGraph of(GraphStructure structure, ContractionEngine engine) {
    return new CompiledGraph(structure, engine);
  }

  /** The structure that was compiled. */
  public GraphStructure structure() {
    return structure;
  }

  /** The engine that it runs on. */
  public ContractionEngine engine() {
    return engine;
  }

  /** Log Z alone. */
  public Evaluation logZ(double[] logValues) {
    Engine.Answer answer = engine.run(engine.plan(structure.with(logValues), Goal.LOG_Z));
    return new Evaluation(answer.sums().logZ(), new double[0], answer.error(), answer.backend());
  }

  /** Log Z and its gradient. */
  public Evaluation logZAndMarginals(double[] logValues) {
    Evaluation value = logZ(logValues);
    FactorGraph graph = structure.with(logValues);
    double[] marginals = new double[structure.entries()];
    for (int f = 0; f < structure.scopes().length && Double.isFinite(value.logZ()); f++) {
      Goal goal = Goal.margin(Arrays.stream(structure.scopes()[f]).boxed().toList());
      double[] margin = engine.run(engine.plan(graph, goal)).sums().margin();
      for (int i = 0; i < margin.length; i++) {
        marginals[structure.offset(structure.tables()[f]) + i] += margin[i];
      }
    }
    return new Evaluation(value.logZ(), marginals, value.error(), value.backend());
  }
}
