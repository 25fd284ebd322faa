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
 * A prior in a regression's orthogonal basis.
 *
 * @param precision row by row; all 0 for a flat prior
 * @param axes a draw is the centre plus a standard normal multiple of each; none for a flat prior
 */
public record GaussianPrior(double[] centre, double[] precision, double[][] axes) {
  public static GaussianPrior flat(int size) {
    return new GaussianPrior(new double[size], new double[size * size], new double[0][]);
  }

  public static GaussianPrior round(double[] centre, double sd) {
    int n = centre.length;
    GaussianPrior belief = new GaussianPrior(centre, new double[n * n], new double[n][n]);
    for (int k = 0; k < n; k++) {
      belief.precision[k * n + k] = 1 / (sd * sd);
      belief.axes[k][k] = sd;
    }
    return belief;
  }

  /** A user's prior for a regression, which errors call {@code what}. */
  static GaussianPrior of(Prior prior, Regression regression, String what) {
    return switch (prior.form()) {
      case Prior.Flat _ -> flat(regression.size());
      case Prior.Around(double centre, double sd) -> round(regression.level(centre), sd);
      case Prior.Normal(double[] mean, double[][] covariance) ->
          of(mean, covariance, regression, what);
    };
  }

  /** From a normal distribution of the user's coefficients c = Aθ, with covariance LL′. */
  public static GaussianPrior of(
      double[] mean, double[][] covariance, Regression regression, String what) {
    int n = regression.size();
    if (mean.length != n) {
      throw new BadInputException(
          "the prior of %s has %s, but its coefficients are %s"
              .formatted(what, Words.count(mean.length, "mean"), Words.list(regression.terms())));
    }
    CholeskyFactor root = new CholeskyFactor(n);
    if (!isSymmetric(covariance) || !root.refactor(new DMatrixRMaj(covariance).data)) {
      throw new BadInputException(
          "the prior covariance of %s must be symmetric and positive definite".formatted(what));
    }
    // The precision is (L⁻¹A)′(L⁻¹A), and the axes are the columns of A⁻¹L.
    double[][] whitened = new double[n][];
    double[][] axes = new double[n][];
    for (int c = 0; c < n; c++) {
      whitened[c] = Vectors.times(regression.coefficients(), Vectors.unit(n, c));
      root.solveLower(whitened[c]);
      axes[c] = regression.withCoefficients(root.column(c));
    }
    DMatrixRMaj precision = new DMatrixRMaj(n, n);
    CommonOps_DDRM.multOuter(new DMatrixRMaj(whitened), precision);
    return new GaussianPrior(regression.withCoefficients(mean), precision.data, axes);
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
    return axes.length == 0;
  }

  double[] draw(RandomGenerator random) {
    double[] theta = centre.clone();
    Arrays.stream(axes).forEach(axis -> Vectors.add(theta, random.nextGaussian(), axis));
    return theta;
  }

  /** The log density, up to a constant. */
  double logDensity(double[] theta) {
    double sum = 0;
    for (int k = 0; k < axes.length; k++) {
      sum += (theta[k] - centre[k]) * slope(theta, k);
    }
    return sum / 2;
  }

  /** Adds the prior's share to a score and an information matrix. */
  void addTo(double[] theta, double[] score, double[] information) {
    if (!isFlat()) {
      Vectors.add(information, 1, precision);
      for (int k = 0; k < theta.length; k++) {
        score[k] += slope(theta, k);
      }
    }
  }

  private double slope(double[] theta, int k) {
    double slope = 0;
    for (int l = 0; l < theta.length; l++) {
      slope -= precision[k * theta.length + l] * (theta[l] - centre[l]);
    }
    return slope;
  }
}
