package dev.jointly.internal.engine.moments;

import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.CompiledGraph;

/** The covariance of a log-linear model's sufficient statistics, which is the Hessian of log Z. */
public final class StatisticCovariance {
  private StatisticCovariance() {}

  /** The exact covariance at some log values. It is zero if no state is possible. */
  public static double[][] of(CompiledGraph graph, double[] logValues, SufficientStatistics x) {
    UntiedModel model = new UntiedModel(graph.structure(), logValues, x);
    double[][] matrix =
        FactorTilting.covariance(model, CompiledGraph.of(model.structure, graph.engine()));
    for (int k = 0; k < matrix.length; k++) {
      for (int l = 0; l < k; l++) {
        matrix[k][l] = (matrix[k][l] + matrix[l][k]) / 2;
        matrix[l][k] = matrix[k][l];
      }
    }
    return matrix;
  }
}
