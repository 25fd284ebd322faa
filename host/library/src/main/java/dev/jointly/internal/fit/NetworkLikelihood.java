package dev.jointly.internal.fit;

import dev.jointly.internal.numerics.DensePreconditioner;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Optional;

/** The exact log-likelihood of a pairwise model. A row's missing cells are summed out. */
final class NetworkLikelihood implements Objective {
  private final Budget budget;
  private final Pairwise model;
  private final Patterns complete;
  private final Patterns incomplete;
  private final int rows;

  /** The terms, summed over the complete rows. */
  private final double[] totals;

  NetworkLikelihood(Budget budget, Pairwise model, Patterns data) {
    this.budget = budget;
    this.model = model;
    complete = data.only(true);
    incomplete = data.only(false);
    rows = data.rows();
    totals = new double[model.size()];
    complete.list().forEach(row -> Vectors.add(totals, row.count(), model.terms(row.state())));
  }

  @Override
  public Slope at(double[] theta) {
    Moments.Means all = new Moments(budget, model, theta).means();
    double[] gradient = Vectors.add(totals.clone(), -rows, all.terms());
    double value = Vectors.dot(theta, totals) - complete.rows() * all.logZ();
    for (Patterns.Pattern row : incomplete.list()) {
      Moments.Means given = new Conditioned(model, row.state()).means(budget, theta);
      value += row.count() * (given.logZ() - all.logZ());
      Vectors.add(gradient, row.count(), given.terms());
    }
    return new Slope(value, gradient);
  }

  /** The observed information: N·Cov(T), less Cov(T | what is known) for each incomplete row. */
  @Override
  public Optional<double[][]> information(double[] theta) {
    double[][] information = TermCovariance.of(new Moments(budget, model, theta));
    for (double[] row : information) {
      Arrays.setAll(row, k -> rows * row[k]);
    }
    for (Patterns.Pattern row : incomplete.list()) {
      new Conditioned(model, row.state()).addCovariance(budget, theta, -row.count(), information);
    }
    return Optional.of(information);
  }

  /**
   * The terms' scatter in the data, which needs no sum and is near the information of a good fit.
   */
  Optional<Preconditioner> scatter(Penalty penalty) {
    int size = totals.length;
    if (complete.list().size() < 3 * size) {
      return Optional.empty();
    }
    double[][] scatter = new double[size][size];
    double share = (double) rows / complete.rows();
    for (Patterns.Pattern row : complete.list()) {
      double[] terms = model.terms(row.state());
      Vectors.addOuter(scatter, share * row.count(), terms, terms);
    }
    Vectors.addOuter(scatter, -share / complete.rows(), totals, totals);
    DensePreconditioner metric = DensePreconditioner.of(penalty.stiffen(scatter));
    return metric.factor().isPositiveDefinite() ? Optional.of(metric) : Optional.empty();
  }
}
