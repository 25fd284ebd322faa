package dev.jointly.internal.bayes.probit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.fit.Fit;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Maximum likelihood for one binary outcome. The likelihood is a normal regression's times a
 * probit's, and they share no parameter, so least squares and Newton's method give the maximum.
 */
final class ProbitMaximumLikelihood {
  private static final int MAX_STEPS = 200;
  private static final int HALVINGS = 40;

  /** A squared Newton decrement: the step is a millionth of a standard error. */
  private static final double FLAT = 1e-12;

  /** Under separation each step moves some η by about 1/η, however little it gains. */
  private static final double DRIFT = 1e-3;

  /** The differences of the delta method, in standard errors. */
  private static final double NUDGE = 1e-4;

  private final ProbitData sample;
  private final Priors priors;
  private final ProbitState state;
  private final Runnable pulse;
  private final Parameters parameters;
  private final int[] continuous;

  ProbitMaximumLikelihood(ProbitData sample, Problem.Means means) {
    this.sample = sample;
    priors = Priors.of(sample, false);
    state = ProbitState.of(sample, priors, DesignBasis.of(sample, priors, means));
    pulse = means.pulse();
    parameters = Parameters.of(sample);
    continuous = state.from(1);
    Arrays.setAll(state.gamma, k -> state.fits[k].clone());
  }

  Problem.MaximumLikelihoodFit maximum() {
    ProbitLikelihood.Evaluation top = climb();
    DMatrixRMaj covariance = state.scatter(continuous);
    DMatrixRMaj root = Matrices.factor(covariance);
    double value = top.value();
    for (int i = 0; i < continuous.length; i++) {
      double sd = root.get(i, i) * priors.outcomes().get(i + 1).sd();
      value -= sample.rows() * (Math.log(sd) + (1 + Math.log(2 * Math.PI)) / 2);
    }
    double[] estimates = report(top.at(), covariance, priors.outcomes());
    double[] variances = variances(top.at(), covariance);
    Map<String, Fit.Estimate> named = new LinkedHashMap<>();
    for (String name : parameters.names()) {
      int at = named.size();
      named.put(name, new Fit.Estimate(estimates[at], Math.sqrt(variances[at])));
    }
    return new Problem.MaximumLikelihoodFit(value, estimates.length, named);
  }

  private ProbitLikelihood.Evaluation climb() {
    Separation separation = new Separation(sample);
    separation.requireOverlap();
    ProbitLikelihood likelihood = state.probits.getFirst();
    double[] step = new double[likelihood.columns().width()];
    ProbitLikelihood.Evaluation point = likelihood.at(step.clone());
    for (int steps = 0; steps < MAX_STEPS; steps++) {
      pulse.run();
      Optional<DMatrixRMaj> lower = Matrices.tryFactor(likelihood.information(point.at()));
      if (lower.isEmpty()) {
        throw separation.along(slopes(step));
      }
      step = Matrices.solve(lower.get(), point.gradient());
      if (Vectors.dot(step, point.gradient()) < FLAT) {
        if (drift(likelihood.columns(), point.at(), step) > DRIFT) {
          throw separation.along(slopes(step));
        }
        return likelihood.at(Vectors.add(point.at().clone(), 1, step));
      }
      point = search(likelihood, point, step);
    }
    throw new NoAnswerException("the fit has not converged, so there are no estimates");
  }

  /** The first of ever shorter steps that loses no more than rounding can. */
  private static ProbitLikelihood.Evaluation search(
      ProbitLikelihood likelihood, ProbitLikelihood.Evaluation from, double[] step) {
    double least = from.value() - 1e-11 * (1 - from.value());
    for (int halvings = 0; halvings < HALVINGS; halvings++) {
      ProbitLikelihood.Evaluation to =
          likelihood.at(Vectors.add(from.at().clone(), Math.scalb(1.0, -halvings), step));
      if (to.value() >= least) {
        return to;
      }
    }
    return from;
  }

  /** The greatest relative change that a step makes in any row's η. */
  private static double drift(RowBlocks columns, double[] at, double[] step) {
    double greatest = 0;
    for (double[][] block : columns.times(new double[][] {at, step}).cells()) {
      for (int r = 0; r < block[0].length; r++) {
        greatest = Math.max(greatest, Math.abs(block[1][r]) / (1 + Math.abs(block[0][r])));
      }
    }
    return greatest;
  }

  /** A direction of (ψ, θ), as slopes on the covariates and the continuous outcomes. */
  private double[] slopes(double[] direction) {
    int width = sample.width();
    double[] gamma = Arrays.copyOf(direction, width);
    double[] slopes = new double[direction.length - 1];
    for (int i = 0; i < continuous.length; i++) {
      Vectors.add(gamma, -direction[width + i], state.fits[i + 1]);
      slopes[width - 1 + i] = direction[width + i] / priors.outcomes().get(i + 1).sd();
    }
    System.arraycopy(state.basis.coefficients(gamma), 1, slopes, 0, width - 1);
    return slopes;
  }

  private double[] report(double[] probit, DMatrixRMaj covariance, List<Standardisation> scales) {
    state.setCovariance(continuous, covariance);
    ConditionalProbit.of(state, 0).store(probit);
    return state.report(parameters, scales, new double[parameters.count()]);
  }

  /** The delta method, over three independent parts: the probit, S, and the regression. */
  private double[] variances(double[] probit, DMatrixRMaj covariance) {
    List<Standardisation> scales =
        priors.outcomes().stream().map(scale -> new Standardisation(0, scale.sd())).toList();
    double[] sums = new double[parameters.count()];
    DMatrixRMaj lower = Matrices.factor(state.probits.getFirst().information(probit));
    for (double[] direction : Matrices.invertLower(lower).get2DData()) {
      addSquares(sums, h -> report(Vectors.add(probit.clone(), h, direction), covariance, scales));
    }
    DMatrixRMaj root = Matrices.factor(covariance);
    for (int i = 0; i < continuous.length; i++) {
      for (int j = 0; j <= i; j++) {
        // S = LT(LT)′, where T − I has independent entries of variance 1/N, or 1/2N on the
        // diagonal.
        DMatrixRMaj entry = new DMatrixRMaj(continuous.length, continuous.length);
        entry.set(i, j, 1 / Math.sqrt((i == j ? 2.0 : 1.0) * sample.rows()));
        DMatrixRMaj direction = CommonOps_DDRM.mult(root, entry, null);
        addSquares(
            sums,
            h ->
                report(
                    probit, Matrices.square(CommonOps_DDRM.add(root, h, direction, null)), scales));
      }
    }
    // Each column's departure δ has the covariance S, and adds √v·θ′δ to the latent coefficient.
    state.setCovariance(continuous, covariance);
    double v = ConditionalProbit.of(state, 0).variance(probit);
    for (int k = 0; k < state.outcomes(); k++) {
      double variance = k == 0 ? 1 - v : state.sigma.get(k, k) * Math.pow(scales.get(k).sd(), 2);
      for (double[] column : state.basis.toOriginal()) {
        for (int j = 0; j < column.length; j++) {
          sums[parameters.index(k, j)] += variance * column[j] * column[j];
        }
      }
    }
    return sums;
  }

  private void addSquares(double[] sums, DoubleFunction<double[]> moved) {
    pulse.run();
    double[] change = Vectors.add(moved.apply(NUDGE), -1, moved.apply(-NUDGE));
    for (int i = 0; i < sums.length; i++) {
      sums[i] += Math.pow(change[i] / (2 * NUDGE), 2);
    }
  }
}
