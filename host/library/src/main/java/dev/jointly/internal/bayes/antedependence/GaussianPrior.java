package dev.jointly.internal.bayes.antedependence;

import dev.jointly.antedependence.Prior;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A normal or flat prior on a regression's coefficients in its orthogonal basis.
 *
 * @param precision row by row; all 0 for a flat prior
 * @param covarianceRoot the columns of a square root of the covariance; none for a flat prior
 */
public record GaussianPrior(double[] mean, double[] precision, double[][] covarianceRoot) {
  public static GaussianPrior flat(int size) {
    return new GaussianPrior(new double[size], new double[size * size], new double[0][]);
  }

  public static GaussianPrior isotropic(double[] mean, double sd) {
    int n = mean.length;
    GaussianPrior prior = new GaussianPrior(mean, new double[n * n], new double[n][n]);
    for (int k = 0; k < n; k++) {
      prior.precision[k * n + k] = 1 / (sd * sd);
      prior.covarianceRoot[k][k] = sd;
    }
    return prior;
  }

  /** A user's prior for a regression, which errors call {@code what}. */
  static GaussianPrior of(Prior prior, Regression regression, String what) {
    return switch (prior.form()) {
      case Prior.Flat _ -> flat(regression.size());
      case Prior.Around(double mean, double sd) -> isotropic(regression.constant(mean), sd);
      case Prior.Normal(double[] statedMean, double[][] covariance) ->
          of(statedMean, covariance, regression, what);
    };
  }

  /** From a normal distribution of the user's coefficients c = Aθ, with covariance LL′. */
  public static GaussianPrior of(
      double[] statedMean, double[][] covariance, Regression regression, String what) {
    int n = regression.size();
    if (statedMean.length != n) {
      throw new BadInputException(
          "the prior of %s has %s, but its coefficients are %s"
              .formatted(
                  what, Words.count(statedMean.length, "mean"), Words.list(regression.terms())));
    }
    CholeskyFactor cholesky = new CholeskyFactor(n);
    if (!isSymmetric(covariance) || !cholesky.refactor(new DMatrixRMaj(covariance).data)) {
      throw new BadInputException(
          "the prior covariance of %s must be symmetric and positive definite".formatted(what));
    }
    // The precision is (L⁻¹A)′(L⁻¹A), and A⁻¹L is a square root of the covariance.
    double[][] whitened = new double[n][];
    double[][] covarianceRoot = new double[n][];
    for (int c = 0; c < n; c++) {
      whitened[c] = Vectors.times(regression.coefficients(), Vectors.unit(n, c));
      cholesky.solveLower(whitened[c]);
      covarianceRoot[c] = regression.withCoefficients(cholesky.column(c));
    }
    DMatrixRMaj precision = new DMatrixRMaj(n, n);
    CommonOps_DDRM.multOuter(new DMatrixRMaj(whitened), precision);
    return new GaussianPrior(
        regression.withCoefficients(statedMean), precision.data, covarianceRoot);
  }

  private static boolean isSymmetric(double[][] matrix) {
    for (int i = 0; i < matrix.length; i++) {
      for (int j = 0; j < i; j++) {
        if (Math.abs(matrix[i][j] - matrix[j][i]) > 1e-9 * Math.sqrt(matrix[i][i] * matrix[j][j])) {
          return false;
        }
      }
    }
    return true;
  }

  boolean isFlat() {
    return covarianceRoot.length == 0;
  }

  double[] draw(RandomGenerator random) {
    double[] theta = mean.clone();
    Arrays.stream(covarianceRoot)
        .forEach(column -> Vectors.add(theta, random.nextGaussian(), column));
    return theta;
  }

  /** The log density, up to a constant. */
  double logDensity(double[] theta) {
    double sum = 0;
    for (int k = 0; k < covarianceRoot.length; k++) {
      sum += (theta[k] - mean[k]) * gradient(theta, k);
    }
    return sum / 2;
  }

  /** Adds the log prior's gradient to a score, and its precision to an information matrix. */
  void addTo(double[] theta, double[] score, double[] information) {
    if (!isFlat()) {
      Vectors.add(information, 1, precision);
      for (int k = 0; k < theta.length; k++) {
        score[k] += gradient(theta, k);
      }
    }
  }

  private double gradient(double[] theta, int k) {
    double sum = 0;
    for (int l = 0; l < theta.length; l++) {
      sum -= precision[k * theta.length + l] * (theta[l] - mean[l]);
    }
    return sum;
  }
}
