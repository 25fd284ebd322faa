package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.Scheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One pass over rows of evidence. Each row takes the cheaper of two routes: it is a member of the
 * whole graph with an indicator table for each variable; or the graph is conditioned on it, and
 * each of its components is a member of the batch of components of that shape.
 */
final class EvidenceSums {
  /** What conditioning costs for each factor, and for each missing variable. */
  private static final double FACTOR_SECONDS = 5e-9;

  private static final double VARIABLE_SECONDS = 0.2e-6;

  /** Components with more variables seldom share a shape, so each is planned, at this rate. */
  private static final int COMMON_SIZE = 4;

  private static final double PLANNING_SECONDS = 10e-6;

  /** Rows are conditioned in blocks whose components hold at most about so many factors. */
  private static final int BLOCK_FACTORS = 1 << 21;

  /** What is wanted besides each row's log mass. */
  sealed interface Output {}

  /** Nothing. */
  record Masses() implements Output {}

  /** The weighted sum of the entries' marginals, added to {@code counts}. */
  record ExpectedCounts(double[] weights, double[] counts) implements Output {}

  /** The missing variables' marginals, by row and variable, in arrays of the right lengths. */
  record Posteriors(double[][][] probabilities) implements Output {}

  private final double[] logMasses;
  private final Conditioning conditioning;
  private final BatchedGraph indicated;
  private final int[] levels;
  private final double[] logValues;
  private final int[][] evidence;
  private final Output output;

  EvidenceSums(
      Conditioning conditioning,
      BatchedGraph indicated,
      double[] logValues,
      int[][] evidence,
      Output output) {
    this.conditioning = conditioning;
    this.indicated = indicated;
    this.logValues = logValues;
    this.evidence = evidence;
    this.output = output;
    levels = indicated.graph.structure().levels();
    logMasses = new double[evidence.length];
  }

  /** A graph with one more table for each variable: 1 at the levels that a row allows, else 0. */
  static BatchedGraph withIndicators(CompiledGraph graph) {
    GraphStructure structure = graph.structure();
    int factors = structure.scopes().length;
    int[][] scopes = Arrays.copyOf(structure.scopes(), factors + structure.levels().length);
    int[] tables = Arrays.copyOf(structure.tables(), scopes.length);
    for (int v = 0; factors + v < scopes.length; v++) {
      scopes[factors + v] = new int[] {v};
      tables[factors + v] = structure.tableCount() + v;
    }
    return new BatchedGraph(
        CompiledGraph.of(new GraphStructure(structure.levels(), scopes, tables), graph.engine()),
        structure.entries());
  }

  /**
   * Sums the listed rows, which must all be possible if more than their masses is wanted.
   *
   * @param share this pass's part of all that the runner has to do
   * @return the log masses, by row of the evidence
   */
  double[] run(int[] rows, BatchRunner runner, double share) {
    int[] incidences = Arrays.stream(rows).map(r -> conditioning.incidences(evidence[r])).toArray();
    double onAxis = axisSeconds((int) Arrays.stream(incidences).filter(n -> n > 0).count());
    for (int from = 0, to = 0; from < rows.length; from = to) {
      WholeRows whole = new WholeRows();
      Map<Component.Shape, Components> byShape = new LinkedHashMap<>();
      for (long held = 0; to < rows.length && held < BLOCK_FACTORS; to++) {
        runner.poll();
        if (incidences[to] == 0) {
          addObserved(rows[to]);
        } else if (tryConditioning(rows[to], onAxis, byShape)) {
          held += incidences[to];
        } else {
          whole.rows.add(rows[to]);
        }
      }
      List<BatchTask> tasks = new ArrayList<>();
      if (whole.count() > 0) {
        tasks.add(new BatchTask(indicated, logValues, whole, firstWanted()));
      }
      byShape.forEach((shape, components) -> {
        runner.checkPlanning();
        BatchedGraph graph = conditioning.graph(shape);
        int first = output instanceof Masses ? graph.entries() : 0;
        tasks.add(
            Scheduler.forBatch(
                byShape.size(), () -> new BatchTask(graph, new double[0], components, first)));
      });
      runner.run(tasks, share * (to - from) / rows.length);
    }
    return logMasses;
  }

  /** The first entry of the graph with indicators whose marginal is wanted. */
  private int firstWanted() {
    return switch (output) {
      case Masses _ -> indicated.entries();
      case ExpectedCounts _ -> 0;
      case Posteriors _ -> indicated.firstOwn;
    };
  }

  /** What each of so many rows costs as a member of the whole graph. */
  private double axisSeconds(int rows) {
    long maxBytes = indicated.graph.engine().maxBytes();
    return rows == 0
        ? 0
        : indicated
            .program(firstWanted())
            .filter(program -> program.fits(maxBytes))
            .map(program -> program.work(rows, maxBytes).cost() / rows)
            .orElse(Double.POSITIVE_INFINITY);
  }

  /** Returns false, having done nothing, if conditioning would cost more than so many seconds. */
  private boolean tryConditioning(int row, double limit, Map<Component.Shape, Components> byShape) {
    double seconds = FACTOR_SECONDS * indicated.graph.structure().scopes().length;
    for (int level : evidence[row]) {
      seconds += level < 0 ? VARIABLE_SECONDS : 0;
    }
    if (seconds > limit) {
      return false;
    }
    List<int[]> sets = conditioning.split(evidence[row]);
    for (int[] set : sets) {
      seconds += set.length > COMMON_SIZE ? set.length * PLANNING_SECONDS : 0;
    }
    if (seconds > limit) {
      return false;
    }
    addObserved(row);
    for (int[] set : sets) {
      Component component = conditioning.component(set);
      byShape
          .computeIfAbsent(component.shape, _ -> new Components())
          .parts
          .add(new Part(row, component));
    }
    return true;
  }

  private void addObserved(int row) {
    logMasses[row] = conditioning.observedLogWeight(logValues, evidence[row]);
    if (output instanceof ExpectedCounts(double[] weights, double[] counts)) {
      conditioning.countObserved(evidence[row], weights[row], counts);
    }
  }

  /** Rows as members of the graph with indicators. */
  private final class WholeRows implements Members {
    final List<Integer> rows = new ArrayList<>();

    @Override
    public int count() {
      return rows.size();
    }

    @Override
    public double[] logValues(int member, double[] buffer) {
      int[] row = evidence[rows.get(member)];
      Arrays.fill(buffer, Double.NEGATIVE_INFINITY);
      for (int v = 0, at = 0; v < levels.length; at += levels[v++]) {
        if (row[v] < 0) {
          Arrays.fill(buffer, at, at + levels[v], 0);
        } else {
          buffer[at + row[v]] = 0;
        }
      }
      return buffer;
    }

    @Override
    public void accept(int member, double logZ, double[] marginals) {
      int row = rows.get(member);
      logMasses[row] = logZ;
      if (output instanceof ExpectedCounts(double[] weights, double[] counts)) {
        for (int entry = 0; entry < counts.length; entry++) {
          counts[entry] += weights[row] * marginals[entry];
        }
      } else if (output instanceof Posteriors(double[][][] probabilities)) {
        for (int v = 0, at = 0; v < levels.length; at += levels[v++]) {
          copyProbabilities(marginals, at, probabilities[row][v]);
        }
      }
    }

    @Override
    public boolean accumulates() {
      return output instanceof ExpectedCounts;
    }
  }

  private record Part(int row, Component component) {}

  /** Components of one shape, each given its own row. */
  private final class Components implements Members {
    final List<Part> parts = new ArrayList<>();

    @Override
    public int count() {
      return parts.size();
    }

    @Override
    public double[] logValues(int member, double[] buffer) {
      Part part = parts.get(member);
      return conditioning.logValues(part.component, evidence[part.row], logValues, buffer);
    }

    @Override
    public void accept(int member, double logZ, double[] marginals) {
      int row = parts.get(member).row;
      Component component = parts.get(member).component;
      logMasses[row] += logZ;
      if (output instanceof ExpectedCounts(double[] weights, double[] counts)) {
        conditioning.count(component, evidence[row], marginals, weights[row], counts);
      } else if (output instanceof Posteriors(double[][][] probabilities)) {
        int at = 0;
        for (int variable : component.variables) {
          copyProbabilities(marginals, at, probabilities[row][variable]);
          at += levels[variable];
        }
      }
    }

    @Override
    public boolean accumulates() {
      return true;
    }
  }

  /** Rounding may leave a certain level a little above 1. */
  private static void copyProbabilities(double[] marginals, int from, double[] probabilities) {
    for (int level = 0; level < probabilities.length; level++) {
      probabilities[level] = Math.min(marginals[from + level], 1);
    }
  }
}
