package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The posterior of a probit's coefficients, with its latent values integrated out.
 *
 * <p>The likelihood constrains ψ when the other outcomes move, and the prior constrains φ. So each
 * coordinate u is their precision-weighted mean, a partly centred parametrisation, and one
 * whitening serves the whole chain.
 */
final class CollapsedPosterior {
  /** About the information that a row holds on η, and so a column of the basis on its ψ. */
  private static final double INFORMATION_PER_ROW = 0.3;

  /** The log density at u, with the likelihood that is part of it. */
  record Value(
      double[] u, double logDensity, double[] gradient, ProbitLikelihood.Evaluation likelihood) {}

  private final ConditionalProbit probit;
  private final DesignBasis basis;
  private final double shape;

  /** Its transpose takes θ to u − ψ. */
  private final DMatrixRMaj shear;

  CollapsedPosterior(ConditionalProbit probit) {
    this.probit = probit;
    basis = probit.state().basis;
    shape = Priors.varianceShape(basis.width(), probit.state().outcomes());
    shear = probit.deviations().copy();
    for (int i = 0; i < shear.numRows; i++) {
      for (int j = 0; j < shear.numCols; j++) {
        shear.unsafe_set(
            i, j, shear.unsafe_get(i, j) / (1 + INFORMATION_PER_ROW * basis.priorVariances()[j]));
      }
    }
  }

  Value current() {
    ProbitLikelihood.Evaluation cached = probit.state().cached;
    ProbitLikelihood.Evaluation slope =
        cached != null ? cached : probit.likelihood().at(probit.coefficients());
    return value(sheared(slope.at(), 1), slope);
  }

  Value at(double[] u) {
    return value(u, probit.likelihood().at(sheared(u, -1)));
  }

  /** As the optimiser takes it. */
  Objective objective(Runnable checkCancelled) {
    return new Objective() {
      @Override
      public ValueAndGradient at(double[] u) {
        Value value = CollapsedPosterior.this.at(u);
        return new ValueAndGradient(value.logDensity, value.gradient);
      }

      @Override
      public Optional<double[][]> information(double[] u) {
        checkCancelled.run();
        return Optional.of(negativeHessian(u, false).get2DData());
      }
    };
  }

  /** Makes a value the state's. */
  void store(Value value) {
    probit.store(value.likelihood.at());
    probit.state().cached = probit.state().binary == 1 ? value.likelihood : null;
  }

  /**
   * Minus the Hessian in u, with a Gauss–Newton form for the prior, so it is positive definite.
   *
   * @param shrunken whether to take {@link ProbitLikelihood#shrunkenInformation}
   */
  DMatrixRMaj negativeHessian(double[] u, boolean shrunken) {
    double[] coefficients = sheared(u, -1);
    int width = basis.width();
    double v = probit.variance(coefficients);
    double[] phi = probit.phi(coefficients);
    double[] sTheta = Matrices.times(probit.covariance(), probit.theta(coefficients));
    DMatrixRMaj sum =
        shrunken
            ? probit.likelihood().shrunkenInformation(coefficients)
            : probit.likelihood().information(coefficients);
    DMatrixRMaj jacobian = new DMatrixRMaj(width, u.length);
    DMatrixRMaj map = CommonOps_DDRM.identity(u.length);
    for (int j = 0; j < width; j++) {
      double factor = Math.sqrt(v / basis.priorVariances()[j]);
      jacobian.set(j, j, factor);
      for (int i = 0; i < sTheta.length; i++) {
        double slope = probit.deviations().get(i, j) - shear.get(i, j) - v * phi[j] * sTheta[i];
        jacobian.set(j, width + i, factor * slope);
        map.set(j, width + i, -shear.get(i, j));
      }
    }
    sum = CommonOps_DDRM.multTransA(map, CommonOps_DDRM.mult(sum, map, null), null);
    CommonOps_DDRM.multAddTransA(jacobian, jacobian, sum);
    for (int i = 0; i < sTheta.length; i++) {
      for (int l = 0; l < sTheta.length; l++) {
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
  private Value value(double[] u, ProbitLikelihood.Evaluation slope) {
    int width = basis.width();
    double[] theta = probit.theta(slope.at());
    double[] sTheta = Matrices.times(probit.covariance(), theta);
    double v = 1 / (1 + Vectors.dot(theta, sTheta));
    double[] phi = probit.phi(slope.at());
    double quadraticForm = v * basis.priorQuadraticForm(phi);
    double[] gradientInPhi = new double[width];
    Arrays.setAll(gradientInPhi, j -> -v * phi[j] / basis.priorVariances()[j]);
    double[] gradientInPsi = Vectors.add(gradientInPhi.clone(), 1, slope.gradient());
    double[] gradientInTheta = probit.theta(slope.gradient());
    Vectors.add(gradientInTheta, 1, Matrices.times(probit.deviations(), gradientInPhi));
    Vectors.add(gradientInTheta, v * (quadraticForm - 2 * shape), sTheta);
    Vectors.add(gradientInTheta, -1, Matrices.times(shear, gradientInPsi));
    double[] gradient = Arrays.copyOf(gradientInPsi, u.length);
    System.arraycopy(gradientInTheta, 0, gradient, width, gradientInTheta.length);
    return new Value(u, slope.value() + shape * Math.log(v) - quadraticForm / 2, gradient, slope);
  }
}
