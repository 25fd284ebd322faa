package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The posterior of a probit's coefficients, with its latent values integrated out.
 *
 * <p>The likelihood holds ψ in place when the other outcomes move, and the prior holds φ. So each
 * coordinate u is that mix of the two which stays put, and one whitening serves the whole chain.
 */
final class ProbitDensity {
  /** About the information that a row holds on η, and so a column of the basis on its ψ. */
  private static final double INFORMATION = 0.3;

  /** The log density at u, with the likelihood that is part of it. */
  record Value(double[] u, double height, double[] gradient, ProbitLikelihood.Slope likelihood) {}

  private final Probit probit;
  private final DesignBasis basis;
  private final double shape;

  /** Its transpose takes θ to u − ψ. */
  private final DMatrixRMaj shear;

  ProbitDensity(Probit probit) {
    this.probit = probit;
    basis = probit.state().basis;
    shape = Priors.varianceShape(basis.width(), probit.state().outcomes());
    shear = probit.departures().copy();
    for (int i = 0; i < shear.numRows; i++) {
      for (int j = 0; j < shear.numCols; j++) {
        shear.unsafe_set(i, j, shear.unsafe_get(i, j) / (1 + INFORMATION * basis.variances()[j]));
      }
    }
  }

  Value current() {
    ProbitLikelihood.Slope known = probit.state().known;
    ProbitLikelihood.Slope slope =
        known != null ? known : probit.likelihood().at(probit.coefficients());
    return value(sheared(slope.at(), 1), slope);
  }

  Value at(double[] u) {
    return value(u, probit.likelihood().at(sheared(u, -1)));
  }

  /** Makes a value the state's. */
  void store(Value value) {
    probit.store(value.likelihood.at());
    probit.state().known = probit.state().binary == 1 ? value.likelihood : null;
  }

  /**
   * Minus the Hessian in u, with a Gauss–Newton form for the prior, so it is positive definite.
   *
   * @param softly whether to take {@link ProbitLikelihood#softInformation}
   */
  DMatrixRMaj curvature(double[] u, boolean softly) {
    double[] coefficients = sheared(u, -1);
    int width = basis.width();
    double v = probit.variance(coefficients);
    double[] phi = probit.phi(coefficients);
    double[] pull = Matrices.times(probit.covariance(), probit.theta(coefficients));
    DMatrixRMaj sum =
        softly
            ? probit.likelihood().softInformation(coefficients)
            : probit.likelihood().information(coefficients);
    DMatrixRMaj jacobian = new DMatrixRMaj(width, u.length);
    DMatrixRMaj map = CommonOps_DDRM.identity(u.length);
    for (int j = 0; j < width; j++) {
      double factor = Math.sqrt(v / basis.variances()[j]);
      jacobian.set(j, j, factor);
      for (int i = 0; i < pull.length; i++) {
        double slope = probit.departures().get(i, j) - shear.get(i, j) - v * phi[j] * pull[i];
        jacobian.set(j, width + i, factor * slope);
        map.set(j, width + i, -shear.get(i, j));
      }
    }
    sum = CommonOps_DDRM.multTransA(map, CommonOps_DDRM.mult(sum, map, null), null);
    CommonOps_DDRM.multAddTransA(jacobian, jacobian, sum);
    for (int i = 0; i < pull.length; i++) {
      for (int l = 0; l < pull.length; l++) {
        sum.add(width + i, width + l, (2 * shape - width) * v * probit.covariance().get(i, l));
      }
    }
    return sum;
  }

  private double[] sheared(double[] from, int sign) {
    double[] to = from.clone();
    double[] change = Matrices.transposeTimes(shear, probit.theta(from));
    for (int j = 0; j < change.length; j++) {
      to[j] += sign * change[j];
    }
    return to;
  }

  /** The prior is v^shape·exp(−v·Σφ²/2λ). */
  private Value value(double[] u, ProbitLikelihood.Slope slope) {
    int width = basis.width();
    double[] theta = probit.theta(slope.at());
    double[] pull = Matrices.times(probit.covariance(), theta);
    double v = 1 / (1 + Vectors.dot(theta, pull));
    double[] phi = probit.phi(slope.at());
    double penalty = v * basis.penalty(phi);
    double[] onPhi = new double[width];
    Arrays.setAll(onPhi, j -> -v * phi[j] / basis.variances()[j]);
    double[] onPsi = Vectors.add(onPhi.clone(), 1, slope.gradient());
    double[] onTheta = probit.theta(slope.gradient());
    Vectors.add(onTheta, 1, Matrices.times(probit.departures(), onPhi));
    Vectors.add(onTheta, v * (penalty - 2 * shape), pull);
    Vectors.add(onTheta, -1, Matrices.times(shear, onPsi));
    double[] gradient = Arrays.copyOf(onPsi, u.length);
    System.arraycopy(onTheta, 0, gradient, width, onTheta.length);
    return new Value(u, slope.value() + shape * Math.log(v) - penalty / 2, gradient, slope);
  }
}
