package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.StatisticRows;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Adds up Σ weight · Cov[T | row], the missing information of Louis (1982). A row's components are
 * independent given the row, so their covariances add, and its observed factors add nothing.
 */
final class ConditionalCovariance {
  /** A component is enumerated while its states times its pairs of tables are at most this. */
  private static final double MAX_ENUMERATED = 1 << 19;

  private static final int MAX_ENUMERATED_ENTRIES = 512;

  private final Conditioning conditioning;
  private final double[] logValues;
  private final GraphBatch.Covariance covarianceOf;

  /** X by rows: for each entry, the parameters that it depends on, and its coefficients. */
  private final int[][] parametersOf;

  private final double[][] coefficientsOf;
  private final double[][] total;

  /** By shape, state and table, the entry that is read; no states if there are too many. */
  private final Map<Component.Shape, int[][]> enumerations = new HashMap<>();

  /** The non-zero elements of the latest component's own X. */
  private int[] entries = new int[16];

  private int[] parameters = new int[16];
  private double[] coefficients = new double[16];
  private int count;

  ConditionalCovariance(
      Conditioning conditioning,
      double[] logValues,
      SufficientStatistics x,
      GraphBatch.Covariance covarianceOf) {
    this.conditioning = conditioning;
    this.logValues = logValues;
    this.covarianceOf = covarianceOf;
    StatisticRows rows = StatisticRows.of(x);
    parametersOf = rows.present();
    coefficientsOf = rows.values();
    total = new double[x.parameters()][x.parameters()];
  }

  /** Adds a row, which must be possible. */
  void add(int[] row, double weight) {
    for (int[] variables : conditioning.split(row)) {
      Component component = conditioning.component(variables);
      restrictStatistics(component, row);
      if (count == 0) {
        continue;
      }
      CompiledGraph graph = conditioning.graph(component.shape).graph;
      double[] own =
          conditioning.logValues(
              component, row, logValues, new double[graph.structure().entries()]);
      int[][] states =
          enumerations.computeIfAbsent(component.shape, _ -> states(graph.structure()));
      if (states.length == 0) {
        addByEngine(graph, own, weight);
      } else {
        addCongruence(indicatorCovariance(states, own), weight);
      }
    }
  }

  /** The sum so far, exactly symmetric. */
  double[][] total() {
    for (int j = 0; j < total.length; j++) {
      for (int k = 0; k < j; k++) {
        total[k][j] = total[j][k];
      }
    }
    return total;
  }

  private void restrictStatistics(Component component, int[] row) {
    count = 0;
    for (int i = 0; i < component.factors.length; i++) {
      int first = conditioning.entry(component.factors[i], row);
      for (int state = 0; state < component.displacements[i].length; state++) {
        int entry = first + component.displacements[i][state];
        for (int k = 0; k < parametersOf[entry].length; k++, count++) {
          if (count == entries.length) {
            entries = Arrays.copyOf(entries, 2 * count);
            parameters = Arrays.copyOf(parameters, 2 * count);
            coefficients = Arrays.copyOf(coefficients, 2 * count);
          }
          entries[count] = component.offsets[i] + state;
          parameters[count] = parametersOf[entry][k];
          coefficients[count] = coefficientsOf[entry][k];
        }
      }
    }
  }

  private static int[][] states(GraphStructure structure) {
    int[] levels = structure.levels();
    int tables = structure.tableCount();
    double states = Arrays.stream(levels).asDoubleStream().reduce(1, (a, b) -> a * b);
    if (states * tables * tables / 2 > MAX_ENUMERATED
        || structure.entries() > MAX_ENUMERATED_ENTRIES) {
      return new int[0][];
    }
    int[] all = new int[levels.length];
    Arrays.setAll(all, v -> v);
    int[][] read = new int[(int) states][tables];
    for (int table = 0; table < tables; table++) {
      int[] indices =
          Strides.indices(levels, all, structure.scopes()[table], structure.offset(table));
      for (int state = 0; state < indices.length; state++) {
        read[state][table] = indices[state];
      }
    }
    return read;
  }

  /** The covariance of the entries' indicators: P(a and b) − P(a) P(b). */
  private static double[][] indicatorCovariance(int[][] states, double[] logValues) {
    double[] weights = new double[states.length];
    double top = Double.NEGATIVE_INFINITY;
    for (int state = 0; state < states.length; state++) {
      for (int entry : states[state]) {
        weights[state] += logValues[entry];
      }
      top = Math.max(top, weights[state]);
    }
    double sum = 0;
    double[][] joint = new double[logValues.length][logValues.length];
    for (int state = 0; state < states.length; state++) {
      double weight = StrictMath.exp(weights[state] - top);
      int[] read = states[state];
      sum += weight;
      for (int a = 0; a < read.length; a++) {
        double[] row = joint[read[a]];
        for (int b = 0; b <= a; b++) {
          row[read[b]] += weight;
        }
      }
    }
    double[] means = new double[joint.length];
    for (int a = 0; a < joint.length; a++) {
      means[a] = joint[a][a] / sum;
      for (int b = 0; b <= a; b++) {
        joint[a][b] = joint[a][b] / sum - means[a] * means[b];
        joint[b][a] = joint[a][b];
      }
    }
    return joint;
  }

  /** Adds weight · X′CX. */
  private void addCongruence(double[][] covariance, double weight) {
    for (int i = 0; i < count; i++) {
      double[] from = covariance[entries[i]];
      double[] to = total[parameters[i]];
      double scale = weight * coefficients[i];
      for (int j = 0; j < count; j++) {
        to[parameters[j]] += scale * coefficients[j] * from[entries[j]];
      }
    }
  }

  private void addByEngine(CompiledGraph graph, double[] own, double weight) {
    int[] used = Arrays.stream(parameters, 0, count).sorted().distinct().toArray();
    SufficientStatistics.Builder x = SufficientStatistics.builder(own.length, used.length);
    for (int i = 0; i < count; i++) {
      x.add(entries[i], Arrays.binarySearch(used, parameters[i]), coefficients[i]);
    }
    double[][] covariance = covarianceOf.of(graph, own, x.build());
    for (int j = 0; j < used.length; j++) {
      for (int k = 0; k <= j; k++) {
        total[used[j]][used[k]] += weight * covariance[j][k];
      }
    }
  }
}
