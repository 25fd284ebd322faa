package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.batch.GraphBatch;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A finite exponential family, log p(y) = h(y) + θ′T(y) − log Z(θ), in which h and T are sums of
 * tables. The gradient of log Z is E[T], and its Hessian is Cov[T].
 */
public final class LogLinearModel implements LogPartition {
  private final List<String> names;
  private final double[] own;
  private final double[] offset;
  private final SufficientStatistics statistics;
  private final CompiledGraph graph;
  private final GraphBatch batch;

  /**
   * The model whose log tables are {@code offset} + Xθ.
   *
   * @param own its own θ
   */
  public LogLinearModel(
      List<String> names,
      double[] own,
      GraphStructure structure,
      double[] offset,
      SufficientStatistics statistics,
      ContractionEngine engine) {
    this.names = names;
    this.own = own;
    this.offset = offset;
    this.statistics = statistics;
    graph = CompiledGraph.of(structure, engine);
    batch = GraphBatch.of(graph);
  }

  @Override
  public List<String> parameterNames() {
    return names;
  }

  @Override
  public double[] parameters() {
    return own.clone();
  }

  /** The entries of all the log tables at θ. */
  public double[] logValues(double[] theta) {
    double[] logValues = offset.clone();
    statistics.addLogValues(theta, logValues);
    return logValues;
  }

  /** The matrix X. */
  public SufficientStatistics statistics() {
    return statistics;
  }

  /** The sums over all states. */
  public CompiledGraph graph() {
    return graph;
  }

  /** The sums over the states that agree with rows of data. */
  public GraphBatch batch() {
    return batch;
  }

  @Override
  public Evaluation evaluate(double[] theta, boolean gradient) {
    double[] logValues = logValues(theta);
    CompiledGraph.Evaluation at =
        gradient ? graph.logZAndMarginals(logValues) : graph.logZ(logValues);
    boolean possible = at.logZ() > Double.NEGATIVE_INFINITY;
    double[] means = gradient && possible ? statistics.means(at.marginals()) : new double[0];
    return new Evaluation(at.logZ(), means, at.error(), at.backend());
  }

  @Override
  public double[][] hessian(double[] theta) {
    return StatisticCovariance.of(graph, logValues(theta), statistics);
  }

  @Override
  public double[] logZ(double[][] thetas, double @Nullable [][] gradients) {
    return batch.logZ(offset, statistics, thetas, gradients);
  }
}
