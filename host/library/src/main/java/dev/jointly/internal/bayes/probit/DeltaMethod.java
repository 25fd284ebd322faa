package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;

/**
 * The variances of the maximum-likelihood estimates, by the delta method in closed form. See {@link
 * ConditionalProbit} for ψ, θ, S and v.
 *
 * <p>Three estimates are asymptotically independent: the probit's (ψ, θ), whose covariance is the
 * inverse of its observed information; S, for which a function with the symmetric gradient G has
 * the variance 2·tr(GSGS)/N; and the regression's coefficients, with the covariance S in each
 * column of the basis.
 */
final class DeltaMethod {
  private final ProbitState state;
  private final CholeskyFactor information;
  private final List<Standardisation> scales;
  private final DMatrixRMaj s;
  private final double[] sTheta;
  private final double v;
  private final int width;

  /** For a state at the maximum, where the probit has these coefficients and this information. */
  DeltaMethod(
      ProbitState state,
      double[] coefficients,
      CholeskyFactor information,
      List<Standardisation> scales) {
    this.state = state;
    this.information = information;
    this.scales = scales;
    ConditionalProbit probit = ConditionalProbit.of(state, 0);
    s = probit.covariance();
    sTheta = Matrices.times(s, probit.theta(coefficients));
    v = probit.variance(coefficients);
    width = state.basis.width();
  }

  /** By the name of each reported parameter. */
  Map<String, Double> variances(Runnable checkCancelled) {
    Map<String, Double> variances = new HashMap<>();
    double[] latent = state.basis.coefficients(state.gamma[0]);
    for (int j = 0; j < width; j++) {
      checkCancelled.run();
      double[] row = new double[width];
      for (int c = 0; c < width; c++) {
        row[c] = state.basis.toOriginal()[c][j];
      }
      variances.put(Parameters.coefficient(0, j), ofLatentCoefficient(latent[j], row));
      for (int k = 1; k < state.outcomes(); k++) {
        variances.put(Parameters.coefficient(k, j), tauSquared(k) * Vectors.dot(row, row));
      }
    }
    for (int k = 1; k < state.outcomes(); k++) {
      variances.put(Parameters.tau(k), tauSquared(k) / (2.0 * state.rows));
      variances.put(Parameters.rho(0, k), ofLatentCorrelation(k));
      for (int l = 1; l < k; l++) {
        variances.put(Parameters.rho(l, k), square(1 - square(correlation(l, k))) / state.rows);
      }
    }
    return variances;
  }

  /** Of b = √v·m′φ, where m takes coefficients on the basis to this one on the covariates. */
  private double ofLatentCoefficient(double b, double[] m) {
    double[] gradient = new double[width + sTheta.length];
    for (int c = 0; c < width; c++) {
      gradient[c] = Math.sqrt(v) * m[c];
    }
    for (int i = 0; i < sTheta.length; i++) {
      gradient[width + i] = -v * b * sTheta[i];
    }
    return information.inverseQuadraticForm(gradient)
        + square(b * (1 - v)) / (2.0 * state.rows)
        + (1 - v) * Vectors.dot(m, m);
  }

  /** Of ρ = √v·(Sθ)_k/√S_kk, the correlation of the latent outcome with outcome k. */
  private double ofLatentCorrelation(int k) {
    double rho = correlation(0, k);
    double[] gradient = new double[width + sTheta.length];
    for (int i = 0; i < sTheta.length; i++) {
      gradient[width + i] =
          Math.sqrt(v / s.get(k - 1, k - 1)) * s.get(k - 1, i) - v * rho * sTheta[i];
    }
    return information.inverseQuadraticForm(gradient)
        + (square(rho * v) / 2 + (1 - rho * rho) * (1 - v - rho * rho)) / state.rows;
  }

  private double tauSquared(int k) {
    return state.sigma.get(k, k) * square(scales.get(k).sd());
  }

  private double correlation(int k, int l) {
    return state.sigma.get(k, l) / Math.sqrt(state.sigma.get(k, k) * state.sigma.get(l, l));
  }

  private static double square(double x) {
    return x * x;
  }
}
