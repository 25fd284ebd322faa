package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks for the means of some statistics T and for the covariances of the first few. With u the
 * variables that have nodes, the law of total covariance gives
 *
 * <pre>E[T] = E[E(T | u)],    Cov(T) = Cov(E(T | u)) + E[Cov(T | u)].</pre>
 *
 * <p>The inner moments are {@linkplain NormalMoments closed forms}, and the outer ones {@linkplain
 * Expectations sums over the nodes}. An estimate's values are the means, the covariances by rows,
 * and then the joint marginals of some scopes.
 */
final class StatisticFunctional implements Functional {
  /** Terms that cancel leave rounding, so a scale is at least this share of their size. */
  private static final double MIN_MEAN_SCALE = 1e-6;

  private static final double MIN_SD_SCALE = 1e-3;

  private final NodeEvaluator evaluator;
  private final int covariances;
  private final List<int[]> scopes;
  private final NormalMoments normal;
  private final List<Polynomial> conditionalMeans;
  private final Set<Monomial> wanted = new LinkedHashSet<>();
  private final TailWeights weights;

  StatisticFunctional(
      NodeEvaluator evaluator,
      List<NormalBlock> blocks,
      List<Polynomial> statistics,
      int covariances,
      List<int[]> scopes) {
    this.scopes = scopes;
    this.evaluator = evaluator;
    this.covariances = covariances;
    normal = new NormalMoments(blocks, statistics, covariances, evaluator.maxBytes());
    conditionalMeans = normal.conditionalMeans();
    Stream.concat(conditionalMeans.stream(), normal.functions())
        .forEach(sum -> sum.terms().forEach(term -> wanted.add(term.monomial())));
    Set<Monomial> functions = new LinkedHashSet<>(wanted);
    // By Cauchy–Schwarz, the squares of the terms bound all their products.
    for (Polynomial mean : conditionalMeans.subList(0, covariances)) {
      mean.terms().stream()
          .filter(term -> hasAxis(term.monomial()))
          .forEach(term -> functions.add(term.times(term).monomial()));
    }
    functions.removeIf(function -> !hasAxis(function));
    weights = new TailWeights(false, functions);
  }

  private boolean hasAxis(Monomial function) {
    return function.mentions(v -> evaluator.integrand.axis(v).isPresent());
  }

  @Override
  public Optional<TailWeights> moments() {
    return Optional.of(weights);
  }

  @Override
  public QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals) {
    Expectations sums = new Expectations(evaluator, nodes, wanted, scopes, covariances > 0);
    int count = conditionalMeans.size();
    double[] tables = scopes.stream().map(sums::marginal).flatMapToDouble(Arrays::stream).toArray();
    double[] values = new double[count + covariances * covariances + tables.length];
    double[] scales = new double[values.length];
    System.arraycopy(tables, 0, values, values.length - tables.length, tables.length);
    Arrays.fill(scales, 1);
    for (int k = 0; k < count; k++) {
      values[k] = sums.of(conditionalMeans.get(k));
      scales[k] = sums.scale(conditionalMeans.get(k), MIN_MEAN_SCALE);
    }
    double[][] covariance = sums.covariance(conditionalMeans.subList(0, covariances));
    normal.addMeanCovariance(covariance, sums::of);
    double[] sds = new double[covariances];
    Arrays.setAll(sds, k -> Math.sqrt(Math.max(0, covariance[k][k])) + MIN_SD_SCALE * scales[k]);
    for (int j = 0, at = count; j < covariances; j++) {
      for (int k = 0; k < covariances; k++, at++) {
        values[at] = (covariance[j][k] + covariance[k][j]) / 2;
        scales[at] = sds[j] * sds[k];
      }
    }
    if (!Arrays.stream(values).allMatch(Double::isFinite)) {
      throw new NoAnswerException(weights.subject() + " overflows, and may not exist");
    }
    return sums.estimate().with(values, scales);
  }

  /** The joint marginal of each scope. */
  List<double[]> tables(Refinement.Converged converged) {
    List<double[]> tables = new ArrayList<>();
    int from = conditionalMeans.size() + covariances * covariances;
    for (int[] scope : scopes) {
      int to = from + (int) Tables.cells(scope, evaluator.integrand.variables.levels());
      tables.add(Arrays.copyOfRange(converged.estimate().values(), from, to));
      from = to;
    }
    return tables;
  }

  /** The means and the covariances, with their errors. */
  StatisticMoments moments(Integral.Normaliser normaliser, Refinement.Converged converged) {
    QuadratureEstimate estimate = converged.estimate();
    int count = conditionalMeans.size();
    double relative =
        QuadratureEstimate.TOLERANCE_FACTOR * (converged.error() + estimate.rounding());
    double[][] covariance = new double[covariances][];
    for (int j = 0, at = count; j < covariances; j++, at += covariances) {
      covariance[j] = Arrays.copyOfRange(estimate.values(), at, at + covariances);
    }
    double[] errors = new double[count];
    Arrays.setAll(errors, k -> relative * estimate.scales()[k] + Math.ulp(estimate.values()[k]));
    return new StatisticMoments(
        normaliser, Arrays.copyOf(estimate.values(), count), covariance, errors, relative);
  }
}
