package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Sums one graph for many parameter vectors, or for many rows of evidence. Thread-safe. */
public final class GraphBatch {
  private final CompiledGraph graph;

  /** The graph with one more table for each variable, which holds a row's evidence. */
  private final CompiledGraph indicated;

  private final int[] levels;
  private final int entries;

  private GraphBatch(CompiledGraph graph) {
    this.graph = graph;
    GraphStructure structure = graph.structure();
    levels = structure.levels();
    entries = structure.entries();
    int factors = structure.scopes().length;
    int firstFree = structure.tableCount();
    int[][] scopes = Arrays.copyOf(structure.scopes(), factors + levels.length);
    int[] tables = Arrays.copyOf(structure.tables(), scopes.length);
    for (int v = 0; v < levels.length; v++) {
      scopes[factors + v] = new int[] {v};
      tables[factors + v] = firstFree + v;
    }
    indicated = CompiledGraph.of(new GraphStructure(levels, scopes, tables), graph.engine());
  }

  /** Plans nothing until it is used, and then keeps its plans. */
  public static GraphBatch of(CompiledGraph graph) {
    return new GraphBatch(graph);
  }

  /**
   * Log Z of each member, whose log values are {@code offset + X thetas[m]}.
   *
   * @param gradients if not null, each of its rows is replaced by X′ times that member's marginals
   */
  public double[] logZ(
      double[] offset, SufficientStatistics x, double[][] thetas, double @Nullable [][] gradients) {
    double[] logZ = new double[thetas.length];
    for (int m = 0; m < logZ.length; m++) {
      double[] logValues = offset.clone();
      x.addLogValues(thetas[m], logValues);
      CompiledGraph.Evaluation sum =
          gradients == null ? graph.logZ(logValues) : graph.logZAndMarginals(logValues);
      logZ[m] = sum.logZ();
      if (gradients != null) {
        gradients[m] =
            logZ[m] == Double.NEGATIVE_INFINITY
                ? new double[x.parameters()]
                : x.means(sum.marginals());
      }
    }
    return logZ;
  }

  /**
   * For each row, the log of the sum over the states that agree with it.
   *
   * @param evidence for each row and variable, a level, or -1 to sum it out
   */
  public double[] logMasses(double[] logValues, int[][] evidence) {
    return Arrays.stream(evidence)
        .mapToDouble(row -> indicated.logZ(given(logValues, row)).logZ())
        .toArray();
  }

  /**
   * The same, and adds to {@code expected} each row's weight times the entries' marginals given
   * that row. An impossible row adds nothing.
   */
  public double[] logMasses(
      double[] logValues, int[][] evidence, double[] weights, double[] expected) {
    double[] logMasses = new double[evidence.length];
    for (int m = 0; m < logMasses.length; m++) {
      CompiledGraph.Evaluation sum = indicated.logZAndMarginals(given(logValues, evidence[m]));
      logMasses[m] = sum.logZ();
      for (int e = 0; e < entries && logMasses[m] > Double.NEGATIVE_INFINITY; e++) {
        expected[e] += weights[m] * sum.marginals()[e];
      }
    }
    return logMasses;
  }

  /**
   * By row, variable and level, the probability given the rest of the row. An observed variable has
   * an empty array, and the missing variables of an impossible row have zeros.
   */
  public double[][][] posteriors(double[] logValues, int[][] evidence) {
    double[][][] posteriors = new double[evidence.length][levels.length][];
    for (int m = 0; m < evidence.length; m++) {
      CompiledGraph.Evaluation sum = indicated.logZAndMarginals(given(logValues, evidence[m]));
      for (int v = 0, at = entries; v < levels.length; at += levels[v++]) {
        posteriors[m][v] = new double[evidence[m][v] < 0 ? levels[v] : 0];
        if (sum.logZ() > Double.NEGATIVE_INFINITY) {
          System.arraycopy(sum.marginals(), at, posteriors[m][v], 0, posteriors[m][v].length);
        }
      }
    }
    return posteriors;
  }

  private double[] given(double[] logValues, int[] row) {
    double[] all = Arrays.copyOf(logValues, indicated.structure().entries());
    for (int v = 0, at = entries; v < levels.length; at += levels[v++]) {
      if (row[v] >= 0) {
        Arrays.fill(all, at, at + levels[v], Double.NEGATIVE_INFINITY);
        all[at + row[v]] = 0;
      }
    }
    return all;
  }
}
