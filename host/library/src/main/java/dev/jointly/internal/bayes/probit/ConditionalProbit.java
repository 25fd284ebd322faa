package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * One latent outcome given the others, whose coefficients and covariance S are held fixed.
 *
 * <p>It is normal with some variance v and a mean √v·η, so its sign follows a probit on η = ψ′q +
 * θ′r, where q is the basis and r the others' residuals. Any (ψ, θ) will do: v = 1/(1 + θ′Sθ), the
 * covariances with the others are √v·Sθ, and the outcome's own coefficients are √v·φ for φ = ψ +
 * Δ′θ. The Jacobian of that map is |S|·v^((d + K + 1)/2), and |Σ| = |S|·v.
 *
 * @param deviations Δ, how far the others' coefficients are from their least-squares fits
 */
record ConditionalProbit(
    ProbitState state, int outcome, int[] others, DMatrixRMaj covariance, DMatrixRMaj deviations) {
  static ConditionalProbit of(ProbitState state, int outcome) {
    int[] others = new int[state.outcomes() - 1];
    Arrays.setAll(others, i -> i < outcome ? i : i + 1);
    return new ConditionalProbit(
        state, outcome, others, Matrices.part(state.sigma, others), state.deviations(others));
  }

  ProbitLikelihood likelihood() {
    return state.probits.get(outcome);
  }

  /** The state's ψ, and then its θ. */
  double[] coefficients() {
    if (state.cached != null) {
      return state.cached.at();
    }
    double[] crossCovariance = new double[others.length];
    Arrays.setAll(crossCovariance, i -> state.sigma.get(outcome, others[i]));
    double[] slopes = Matrices.factor(covariance).solve(crossCovariance);
    double sd = Math.sqrt(Math.max(1 - Vectors.dot(slopes, crossCovariance), Math.ulp(1.0)));
    double[] own = state.gamma[outcome];
    double[] psi = Vectors.add(own.clone(), -1, Matrices.transposeTimes(deviations, slopes));
    double[] coefficients = new double[psi.length + slopes.length];
    Arrays.setAll(coefficients, j -> (j < psi.length ? psi[j] : slopes[j - psi.length]) / sd);
    return coefficients;
  }

  /** Sets the outcome's own coefficients, and its covariances. */
  void store(double[] coefficients) {
    double sd = Math.sqrt(variance(coefficients));
    double[] phi = phi(coefficients);
    Arrays.setAll(state.gamma[outcome], j -> sd * phi[j]);
    double[] crossCovariance = Matrices.times(covariance, theta(coefficients));
    for (int i = 0; i < others.length; i++) {
      state.sigma.set(outcome, others[i], sd * crossCovariance[i]);
      state.sigma.set(others[i], outcome, sd * crossCovariance[i]);
    }
  }

  double[] theta(double[] coefficients) {
    return Arrays.copyOfRange(coefficients, state.basis.width(), coefficients.length);
  }

  double[] phi(double[] coefficients) {
    return Vectors.add(Matrices.transposeTimes(deviations, theta(coefficients)), 1, coefficients);
  }

  double variance(double[] coefficients) {
    double[] theta = theta(coefficients);
    return 1 / (1 + Vectors.dot(theta, Matrices.times(covariance, theta)));
  }
}
