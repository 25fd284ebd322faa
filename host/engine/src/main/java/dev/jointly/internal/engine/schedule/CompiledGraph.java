package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Log Z and its gradient, as functions of the log values of one structure. The reduction, the
 * programs and the choice of backend come from the structure alone, once, and again only if a
 * faster device comes to repay its start. Thread-safe.
 */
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
  private final boolean mayCancel;
  private final AtomicReference<@Nullable Plan> forLogZ = new AtomicReference<>();
  private final AtomicReference<@Nullable Plan> forMarginals = new AtomicReference<>();

  private CompiledGraph(GraphStructure structure, ContractionEngine engine, boolean mayCancel) {
    this.mayCancel = mayCancel;
    this.structure = structure;
    this.engine = engine;
  }

  /** Compiles a structure. Each goal is planned when it is first asked for. */
  public static CompiledGraph of(GraphStructure structure, ContractionEngine engine) {
    return new CompiledGraph(structure, engine, true);
  }

  /** The same graph, with plans {@linkplain Plan#withoutCancellation in which nothing cancels}. */
  public CompiledGraph withoutCancellation() {
    return new CompiledGraph(structure, engine, false);
  }

  /** The structure that was compiled. */
  public GraphStructure structure() {
    return structure;
  }

  /** The engine that it runs on. */
  public ContractionEngine engine() {
    return engine;
  }

  /**
   * Log Z alone.
   *
   * @throws IllegalArgumentException if the log values do not {@linkplain GraphStructure#with suit}
   *     the structure
   */
  public Evaluation logZ(double[] logValues) {
    return evaluate(logValues, false);
  }

  /** Log Z and its gradient, from one backward pass. */
  public Evaluation logZAndMarginals(double[] logValues) {
    return evaluate(logValues, true);
  }

  /** The plan that {@link #logZ} or else {@link #logZAndMarginals} runs, at log values of zero. */
  public Plan plan(boolean marginals) {
    AtomicReference<@Nullable Plan> known = marginals ? forMarginals : forLogZ;
    Plan plan = known.get();
    if (plan == null || plan.choice().isOutdated()) {
      // Threads that race here make the same plan.
      FactorGraph zeros = structure.declaring(new double[structure.entries()]);
      plan = engine.plan(zeros, marginals ? Goal.FACTOR_MARGINALS : Goal.LOG_Z);
      plan = mayCancel ? plan : plan.withoutCancellation();
      known.set(plan);
    }
    return plan;
  }

  private Evaluation evaluate(double[] logValues, boolean marginals) {
    FactorGraph graph = structure.declaring(logValues);
    Engine.Answer answer = engine.run(plan(marginals).with(graph));
    Sums sums = answer.sums();
    return new Evaluation(sums.logZ(), sums.gradient(), answer.error(), answer.backend());
  }
}
