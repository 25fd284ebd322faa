package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The posterior of a covariance given N errors, whose mean products are LL′.
 *
 * <p>It is written in Bartlett's coordinates, Σ = FF′ with F = LT⁻¹ for a lower triangular T. There
 * the likelihood is an inverse Wishart's, and nearly a standard normal in z = √N·T below the
 * diagonal and √(2N)·log T on it. So with many rows an HMC trajectory is an inverse Wishart draw
 * accepted on the prior ratio, and with few the prior's gradient steers it.
 *
 * @param power the prior has |Σ| to this power, besides its terms
 */
record CovariancePosterior(int rows, DMatrixRMaj lower, double power, PriorTerms terms) {
  /** The terms of the log prior, each a function of one variance w′Σw. */
  interface PriorTerms {
    /** The vectors w, as rows. */
    DMatrixRMaj directions();

    double value(int term, double variance);

    double derivative(int term, double variance);
  }

  /** For errors with these mean products. */
  static CovariancePosterior of(int rows, DMatrixRMaj scatter, double power, PriorTerms terms) {
    return new CovariancePosterior(rows, Matrices.lower(Matrices.factor(scatter)), power, terms);
  }

  private record Point(double[] z, double logDensity, double[] gradient, DMatrixRMaj root)
      implements HamiltonianMonteCarlo.Point {}

  /** The next covariance of a chain. */
  DMatrixRMaj sample(DMatrixRMaj sigma, HamiltonianMonteCarlo hmc, RandomGenerator random) {
    int size = lower.numRows;
    DMatrixRMaj t =
        CommonOps_DDRM.mult(
            Matrices.invertLower(Matrices.lower(Matrices.factor(sigma))), lower, null);
    double[] z = new double[size * (size + 1) / 2];
    int at = 0;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        z[at++] = t.get(i, j) * Math.sqrt(rows);
      }
      z[at++] = Math.log(t.get(i, i)) * Math.sqrt(2.0 * rows);
    }
    return Matrices.square(hmc.transition(at(z), this::at, random).root);
  }

  private Point at(double[] z) {
    int size = lower.numRows;
    double offDiagonalScale = 1 / Math.sqrt(rows);
    double diagonalScale = 1 / Math.sqrt(2.0 * rows);
    DMatrixRMaj t = new DMatrixRMaj(size, size);
    double logDensity = 0;
    int at = 0;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        t.set(i, j, z[at++] * offDiagonalScale);
      }
      logDensity += exponent(i) * z[at] * diagonalScale;
      t.set(i, i, Math.exp(z[at++] * diagonalScale));
    }
    logDensity -= rows * Vectors.dot(t.data, t.data) / 2;
    DMatrixRMaj inverse = Matrices.invertLower(t);
    DMatrixRMaj root = CommonOps_DDRM.mult(lower, inverse, null);
    // For a = F′w, the gradient of |a|² in T is −2a(T⁻¹a)′.
    DMatrixRMaj projections = CommonOps_DDRM.mult(terms.directions(), root, null);
    DMatrixRMaj solved = CommonOps_DDRM.multTransB(projections, inverse, null);
    double[] derivatives = new double[projections.numRows];
    for (int term = 0; term < derivatives.length; term++) {
      double variance = 0;
      for (int j = 0; j < size; j++) {
        variance += projections.get(term, j) * projections.get(term, j);
      }
      logDensity += terms.value(term, variance);
      derivatives[term] = -2 * terms.derivative(term, variance);
    }
    CommonOps_DDRM.multRows(derivatives, solved);
    DMatrixRMaj gradientInT = CommonOps_DDRM.multTransA(projections, solved, null);
    CommonOps_DDRM.addEquals(gradientInT, -rows, t);
    double[] gradient = new double[z.length];
    at = 0;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        gradient[at++] = gradientInT.get(i, j) * offDiagonalScale;
      }
      gradient[at++] = (gradientInT.get(i, i) * t.get(i, i) + exponent(i)) * diagonalScale;
    }
    return new Point(z, logDensity, gradient, root);
  }

  /** The power of T's i-th diagonal entry: from |Σ|, from Σ⁻¹, from T′T, and from the log. */
  private double exponent(int i) {
    return rows - 2 * power - 2 * (lower.numRows + 1) + (i + 1) + 1;
  }
}
