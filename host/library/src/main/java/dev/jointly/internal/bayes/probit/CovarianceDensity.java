package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The density of a covariance given N errors, whose mean products are LL′.
 *
 * <p>It is written in Bartlett's coordinates, Σ = FF′ with F = LT⁻¹ for a lower triangular T. There
 * the likelihood is an inverse Wishart's, and nearly a standard normal in z = √N·T below the
 * diagonal and √(2N)·log T on it. So with many rows a Hamiltonian path is an inverse Wishart draw
 * accepted on the prior ratio, and with few it feels the prior on the way.
 *
 * @param power the prior has |Σ| to this power, besides its terms
 */
record CovarianceDensity(int rows, DMatrixRMaj lower, double power, Terms terms) {
  /** The terms of the log prior, each a function of one variance w′Σw. */
  interface Terms {
    /** The vectors w, as rows. */
    DMatrixRMaj directions();

    double value(int term, double variance);

    double slope(int term, double variance);
  }

  private record Point(double[] z, double height, double[] gradient, DMatrixRMaj root)
      implements HamiltonianMonteCarlo.Point {}

  /** The next covariance of a chain. */
  DMatrixRMaj move(DMatrixRMaj sigma, HamiltonianMonteCarlo hamiltonian, RandomGenerator random) {
    int size = lower.numRows;
    DMatrixRMaj t = CommonOps_DDRM.mult(Matrices.invertLower(Matrices.factor(sigma)), lower, null);
    double[] z = new double[size * (size + 1) / 2];
    int at = 0;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        z[at++] = t.get(i, j) * Math.sqrt(rows);
      }
      z[at++] = Math.log(t.get(i, i)) * Math.sqrt(2.0 * rows);
    }
    return Matrices.square(hamiltonian.move(at(z), this::at, random).root);
  }

  private Point at(double[] z) {
    int size = lower.numRows;
    double below = 1 / Math.sqrt(rows);
    double on = 1 / Math.sqrt(2.0 * rows);
    DMatrixRMaj t = new DMatrixRMaj(size, size);
    double height = 0;
    int at = 0;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        t.set(i, j, z[at++] * below);
      }
      height += exponent(i) * z[at] * on;
      t.set(i, i, Math.exp(z[at++] * on));
    }
    height -= rows * Vectors.dot(t.data, t.data) / 2;
    DMatrixRMaj inverse = Matrices.invertLower(t);
    DMatrixRMaj root = CommonOps_DDRM.mult(lower, inverse, null);
    // For a = F′w, the gradient of |a|² in T is −2a(T⁻¹a)′.
    DMatrixRMaj images = CommonOps_DDRM.mult(terms.directions(), root, null);
    DMatrixRMaj pulls = CommonOps_DDRM.multTransB(images, inverse, null);
    double[] slopes = new double[images.numRows];
    for (int term = 0; term < slopes.length; term++) {
      double variance = 0;
      for (int j = 0; j < size; j++) {
        variance += images.get(term, j) * images.get(term, j);
      }
      height += terms.value(term, variance);
      slopes[term] = -2 * terms.slope(term, variance);
    }
    CommonOps_DDRM.multRows(slopes, pulls);
    DMatrixRMaj onT = CommonOps_DDRM.multTransA(images, pulls, null);
    CommonOps_DDRM.addEquals(onT, -rows, t);
    double[] gradient = new double[z.length];
    at = 0;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        gradient[at++] = onT.get(i, j) * below;
      }
      gradient[at++] = (onT.get(i, i) * t.get(i, i) + exponent(i)) * on;
    }
    return new Point(z, height, gradient, root);
  }

  /** The power of T's i-th diagonal entry: from |Σ|, from Σ⁻¹, from T′T, and from the log. */
  private double exponent(int i) {
    return rows - 2 * power - 2 * (lower.numRows + 1) + (i + 1) + 1;
  }
}
