package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.AutoModelCompiler;
import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.AutoLogisticBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.Optional;
import java.util.function.Function;

/**
 * A cheap approximation to the likelihood of a long homogeneous lattice, whose maximum only starts
 * the exact fit. Log Z is linear in the length but for a term that decays with the correlation
 * length, so it is extrapolated from two short lattices of the same width. Their lengths have the
 * lattice's own parity, which matters where neighbours repel.
 */
final class ExtrapolatedLikelihood implements Objective {
  private static final int SHORT_LENGTH = 12;

  /** On a shorter or narrower lattice, this would cost more than the gradients that it saves. */
  private static final int MIN_LENGTH = 8 * SHORT_LENGTH;

  private static final int MIN_WIDTH = 10;

  private final Budget budget;
  private final double[] totals;
  private final LogPartition shorter;
  private final LogPartition longer;

  /** How many times the difference between those two is still to be added. */
  private final int repeats;

  /** The totals are the sufficient statistics of alpha, beta1 and beta2. */
  ExtrapolatedLikelihood(Budget budget, SiteData data, double[] totals) {
    this.budget = budget;
    this.totals = totals;
    int length = Math.max(data.rows(), data.cols());
    int first = SHORT_LENGTH - length % 2;
    shorter = compile(budget, data, first);
    longer = compile(budget, data, first + 2);
    repeats = (length - first - 2) / 2;
  }

  /** Whether it applies to a lattice at which so many sites have values. */
  static boolean suits(SiteData data, int known) {
    return known == data.rows() * data.cols()
        && data.covariates().isEmpty()
        && Math.min(data.rows(), data.cols()) >= MIN_WIDTH
        && Math.max(data.rows(), data.cols()) >= MIN_LENGTH;
  }

  private static LogPartition compile(Budget budget, SiteData data, int length) {
    boolean tall = data.rows() > data.cols();
    AutoLogistic model =
        (AutoLogistic)
            new AutoLogisticBuilder<Specification>(
                    tall ? length : data.rows(), tall ? data.cols() : length, Function.identity())
                .boundary(data.boundary())
                .build();
    return AutoModelCompiler.compile(model, Given.none(model.variables()), budget.engine());
  }

  @Override
  public ValueAndGradient at(double[] theta) {
    budget.check();
    LogPartition.Evaluation first = shorter.evaluate(theta, true);
    LogPartition.Evaluation second = longer.evaluate(theta, true);
    double[] gradient = Vectors.add(totals.clone(), -1 - repeats, second.gradient());
    return new ValueAndGradient(
        Vectors.dot(theta, totals) - second.logZ() - repeats * (second.logZ() - first.logZ()),
        Vectors.add(gradient, repeats, first.gradient()));
  }

  @Override
  public Optional<double[][]> information(double[] theta) {
    return Optional.empty();
  }
}
