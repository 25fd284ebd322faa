package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.LogLinearModel;
import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The log-likelihood of a log-linear model with no offset. Complete rows enter as their sufficient
 * statistics t, and each pattern y with missing cells as its own partition function:
 *
 * <pre>ℓ(θ) = θ′t + Σ_y log Z(θ | y) − N log Z(θ)</pre>
 */
final class ExactLikelihood implements Objective {
  /** Log Z and its gradient at a point, and the log-likelihood there. */
  private record Evaluated(double[] theta, LogPartition.Evaluation sums, ValueAndGradient value) {}

  private final Budget budget;
  private final LogLinearModel model;
  private final int rows;
  private final int completeRows;
  private final double[] totals;
  private final int[][] incomplete;
  private final double[] counts;
  private @Nullable Evaluated latest;

  ExactLikelihood(Budget budget, LogLinearModel model, Patterns data) {
    this.budget = budget;
    this.model = model;
    rows = data.rows();
    Patterns complete = data.only(true);
    completeRows = complete.rows();
    totals = model.statistics().means(cellCounts(model.graph().structure(), complete));
    Patterns others = data.only(false);
    incomplete = others.list().stream().map(Patterns.Pattern::state).toArray(int[][]::new);
    counts = others.list().stream().mapToDouble(Patterns.Pattern::count).toArray();
  }

  /** How often some complete rows read each entry of the tables. */
  private static double[] cellCounts(GraphStructure structure, Patterns complete) {
    double[] cells = new double[structure.entries()];
    int[] levels = structure.levels();
    int[][] scopes = structure.scopes();
    int[] offsets = Arrays.stream(structure.tables()).map(structure::offset).toArray();
    for (Patterns.Pattern row : complete.list()) {
      int[] state = row.state();
      for (int f = 0; f < scopes.length; f++) {
        int index = 0;
        for (int v : scopes[f]) {
          index = index * levels[v] + state[v];
        }
        cells[offsets[f] + index] += row.count();
      }
    }
    return cells;
  }

  /** The sufficient statistics of the complete rows. */
  double[] totals() {
    return totals;
  }

  @Override
  public ValueAndGradient at(double[] theta) {
    return evaluate(theta).value;
  }

  @Override
  public double finalValue(double[] theta, double predicted) {
    return predicted;
  }

  @Override
  public void progress(double decrement) {
    budget.progress(decrement);
  }

  /** Log Z and the statistics' means, which are at hand for the point last evaluated. */
  LogPartition.Evaluation sums(double[] theta) {
    return evaluate(theta).sums;
  }

  private Evaluated evaluate(double[] theta) {
    if (latest != null && Arrays.equals(latest.theta, theta)) {
      return latest;
    }
    budget.check();
    LogPartition.Evaluation sums = model.evaluate(theta, true);
    double[] gradient = Vectors.add(totals.clone(), -rows, sums.gradient());
    CompensatedSum value =
        CompensatedSum.ZERO.plus(Vectors.dot(theta, totals) - completeRows * sums.logZ());
    if (incomplete.length > 0) {
      double[] expected = new double[model.statistics().entries()];
      double[] logMasses =
          model.batch().logMasses(model.logValues(theta), incomplete, counts, expected);
      for (int m = 0; m < counts.length; m++) {
        value = value.plus(counts[m] * (logMasses[m] - sums.logZ()));
      }
      Vectors.add(gradient, 1, model.statistics().means(expected));
    }
    latest = new Evaluated(theta.clone(), sums, new ValueAndGradient(value.value(), gradient));
    return latest;
  }

  /** The observed information, by Louis' formula: N·Cov[T] − Σ_y Cov[T | y]. */
  @Override
  public Optional<double[][]> information(double[] theta) {
    double[][] information = completeInformation(theta);
    if (incomplete.length > 0) {
      double[][] missing =
          model
              .batch()
              .conditionalCovariance(
                  model.logValues(theta),
                  model.statistics(),
                  incomplete,
                  counts,
                  StatisticCovariance::of);
      for (int k = 0; k < missing.length; k++) {
        Vectors.add(information[k], -1, missing[k]);
      }
    }
    return Optional.of(information);
  }

  /** N·Cov[T], the information if no cell were missing. It is positive semidefinite at any θ. */
  double[][] completeInformation(double[] theta) {
    budget.check();
    double[][] information = model.hessian(theta);
    for (double[] row : information) {
      Arrays.setAll(row, k -> rows * row[k]);
    }
    return information;
  }

  /** About how many gradients that costs. */
  double informationCost(double[] theta) {
    return new StatisticCovariance(model.graph(), model.logValues(theta), model.statistics())
        .passes();
  }
}
