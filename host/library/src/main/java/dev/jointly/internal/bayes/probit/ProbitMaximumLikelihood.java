package dev.jointly.internal.bayes.probit;

import dev.jointly.fit.Fit;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;

/**
 * Maximum likelihood for one binary outcome. The likelihood is a normal regression's times a
 * probit's, and they share no parameter, so least squares and Newton's method give the maximum.
 */
final class ProbitMaximumLikelihood {
  private static final int MAX_STEPS = 200;

  /** A squared Newton decrement: the step is a millionth of a standard error. */
  private static final double TOLERANCE = 1e-12;

  /** Under separation each step moves some η by about 1/η, however little it gains. */
  private static final double SEPARATED = 1e-3;

  private final ProbitData sample;
  private final Priors priors;
  private final ProbitState state;
  private final Runnable checkCancelled;
  private final Parameters parameters;
  private final int[] continuous;

  ProbitMaximumLikelihood(ProbitData sample, Problem.Resources resources) {
    this.sample = sample;
    priors = Priors.of(sample, false);
    state = ProbitState.of(sample, priors, DesignBasis.of(sample, priors, resources));
    checkCancelled = resources.checkCancelled();
    parameters = Parameters.of(sample);
    continuous = state.from(1);
    Arrays.setAll(state.gamma, k -> state.fits[k].clone());
  }

  Problem.MaximumLikelihoodFit maximum() {
    ProbitLikelihood.Evaluation mle = maximiseProbit();
    DMatrixRMaj covariance = state.scatter(continuous);
    CholeskyFactor cholesky = Matrices.factor(covariance);
    double value = mle.value();
    for (int i = 0; i < continuous.length; i++) {
      double sd = cholesky.lower(i, i) * priors.outcomes().get(i + 1).sd();
      value -= sample.rows() * (Math.log(sd) + (1 + Math.log(2 * Math.PI)) / 2);
    }
    state.setCovariance(continuous, covariance);
    ConditionalProbit.of(state, 0).store(mle.at());
    Map<String, Double> estimates =
        parameters.named(
            state.report(parameters, priors.outcomes(), new double[parameters.count()]));
    CholeskyFactor information = Matrices.factor(state.probits.getFirst().information(mle.at()));
    Map<String, Double> variances =
        new DeltaMethod(state, mle.at(), information, priors.outcomes()).variances(checkCancelled);
    Map<String, Fit.Estimate> named = new LinkedHashMap<>();
    estimates.forEach((name, estimate) ->
        named.put(
            name,
            new Fit.Estimate(estimate, Math.sqrt(Objects.requireNonNull(variances.get(name))))));
    return new Problem.MaximumLikelihoodFit(value, named.size(), named);
  }

  private ProbitLikelihood.Evaluation maximiseProbit() {
    Separation separation = new Separation(sample);
    separation.requireOverlap();
    ProbitLikelihood likelihood = state.probits.getFirst();
    double[] start = new double[likelihood.columns().width()];
    Maximiser.Iterate end =
        Maximiser.newton(likelihood.objective(checkCancelled), start, TOLERANCE, MAX_STEPS);
    if (!end.definite()
        || (end.converged()
            && maxChangeInEta(likelihood.columns(), end.theta(), end.step()) > SEPARATED)) {
      throw separation.along(slopes(end.step()));
    }
    if (!end.converged()) {
      throw Maximiser.unconverged();
    }
    return likelihood.at(end.next());
  }

  /** The greatest relative change that a step makes in any row's η. */
  private static double maxChangeInEta(RowBlocks columns, double[] at, double[] step) {
    double max = 0;
    for (double[][] block : columns.times(new double[][] {at, step}).cells()) {
      for (int r = 0; r < block[0].length; r++) {
        max = Math.max(max, Math.abs(block[1][r]) / (1 + Math.abs(block[0][r])));
      }
    }
    return max;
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
}
