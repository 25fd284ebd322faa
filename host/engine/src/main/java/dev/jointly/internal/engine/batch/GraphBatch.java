package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sums one graph for many parameter vectors, or for many rows of evidence. Thread-safe.
 *
 * <p>A member's result depends on its neighbours only through rounding, and not at all on the
 * number of threads. A member with no possible state has a log sum of negative infinity and
 * marginals of zero. Log values are never NaN or positive infinity.
 */
public final class GraphBatch {
  /** The covariance of one graph's statistics, whose methods are themselves built on batches. */
  public interface Covariance {
    /** At some log values. */
    double[][] of(CompiledGraph graph, double[] logValues, SufficientStatistics x);
  }

  /** What rows of evidence need, and parameter vectors do not. */
  private record ForEvidence(Conditioning conditioning, BatchedGraph indicated) {}

  private final CompiledGraph graph;
  private final BatchedGraph batched;
  private @Nullable ForEvidence forEvidence;

  private GraphBatch(CompiledGraph graph) {
    this.graph = graph;
    batched = new BatchedGraph(graph, 0);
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
    ParameterVectors members = new ParameterVectors(offset, x, thetas, gradients);
    if (members.count() > 0) {
      int firstWanted = gradients == null ? batched.entries() : 0;
      new BatchRunner(graph.engine())
          .run(List.of(new BatchTask(batched, new double[0], members, firstWanted)), 1);
    }
    return members.logZ;
  }

  /**
   * For each row, the log of the sum over the states that agree with it.
   *
   * @param evidence for each row and variable, a level, or -1 to sum it out
   */
  public double[] logMasses(double[] logValues, int[][] evidence) {
    check(evidence);
    return sums(logValues, evidence, new EvidenceSums.Masses())
        .run(IntStream.range(0, evidence.length).toArray(), new BatchRunner(graph.engine()), 1);
  }

  /**
   * The same, and adds to {@code expected} each row's weight times the entries' marginals given
   * that row. An impossible row adds nothing.
   */
  public double[] logMasses(
      double[] logValues, int[][] evidence, double[] weights, double[] expected) {
    check(evidence);
    return overPossibleRows(
        logValues, evidence, new EvidenceSums.ExpectedCounts(weights, expected));
  }

  /**
   * By row, variable and level, the probability given the rest of the row. An observed variable has
   * an empty array, and the missing variables of an impossible row have zeros.
   */
  public double[][][] posteriors(double[] logValues, int[][] evidence) {
    check(evidence);
    int[] levels = graph.structure().levels();
    double[] none = {};
    double[][][] posteriors = new double[evidence.length][levels.length][];
    for (int m = 0; m < evidence.length; m++) {
      int[] row = evidence[m];
      Arrays.setAll(posteriors[m], v -> row[v] < 0 ? new double[levels[v]] : none);
    }
    overPossibleRows(logValues, evidence, new EvidenceSums.Posteriors(posteriors));
    return posteriors;
  }

  /**
   * The weighted sum over rows of the covariance of the sufficient statistics given the row: the
   * missing information. A row that is complete or impossible adds nothing.
   *
   * @param large for the connected sets of missing variables that are too large to enumerate
   */
  public double[][] conditionalCovariance(
      double[] logValues,
      SufficientStatistics x,
      int[][] evidence,
      double[] weights,
      Covariance large) {
    check(evidence);
    ExecutionContext context = graph.engine().context().started();
    double[] masses =
        hasZeros(logValues) ? logMasses(logValues, evidence) : new double[evidence.length];
    ConditionalCovariance sum =
        new ConditionalCovariance(forEvidence().conditioning, logValues, x, large);
    for (int m = 0; m < evidence.length; m++) {
      context.checkLimits("the missing information");
      if (weights[m] != 0 && masses[m] > Double.NEGATIVE_INFINITY) {
        sum.add(evidence[m], weights[m]);
      }
    }
    return sum.total();
  }

  /**
   * One impossible component voids the marginals of a row's others, so a graph with zeros takes a
   * first pass for the masses alone.
   */
  private double[] overPossibleRows(
      double[] logValues, int[][] evidence, EvidenceSums.Output output) {
    BatchRunner runner = new BatchRunner(graph.engine());
    int[] rows = IntStream.range(0, evidence.length).toArray();
    if (!hasZeros(logValues)) {
      return sums(logValues, evidence, output).run(rows, runner, 1);
    }
    double[] masses = sums(logValues, evidence, new EvidenceSums.Masses()).run(rows, runner, 0.25);
    sums(logValues, evidence, output)
        .run(Arrays.stream(rows).filter(m -> Double.isFinite(masses[m])).toArray(), runner, 0.75);
    return masses;
  }

  private static boolean hasZeros(double[] logValues) {
    return Arrays.stream(logValues).anyMatch(value -> value == Double.NEGATIVE_INFINITY);
  }

  private EvidenceSums sums(double[] logValues, int[][] evidence, EvidenceSums.Output output) {
    ForEvidence own = forEvidence();
    return new EvidenceSums(own.conditioning, own.indicated, logValues, evidence, output);
  }

  private synchronized ForEvidence forEvidence() {
    if (forEvidence == null) {
      forEvidence = new ForEvidence(new Conditioning(graph), EvidenceSums.withIndicators(graph));
    }
    return forEvidence;
  }

  /** A level out of range would silently read another table's entry. */
  private void check(int[][] evidence) {
    int[] levels = graph.structure().levels();
    for (int m = 0; m < evidence.length; m++) {
      if (evidence[m].length != levels.length) {
        throw new IllegalArgumentException(
            "row %d has %d cells, and there are %d variables"
                .formatted(m, evidence[m].length, levels.length));
      }
      for (int v = 0; v < levels.length; v++) {
        if (evidence[m][v] < -1 || evidence[m][v] >= levels[v]) {
          throw new IllegalArgumentException(
              "row %d gives variable %d the level %d, and it has %d"
                  .formatted(m, v, evidence[m][v], levels[v]));
        }
      }
    }
  }
}
