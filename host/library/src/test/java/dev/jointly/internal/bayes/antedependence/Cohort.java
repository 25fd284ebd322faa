package dev.jointly.internal.bayes.antedependence;

import dev.jointly.Antedependence;
import dev.jointly.Data;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Simulated subjects, and their model written out in raw powers and whole covariance matrices.
 *
 * @param subjects for each, rows of id, time, y and dose; the first time of all is 0
 */
record Cohort(List<double[][]> subjects, boolean logLink) {
  static final List<String> COLUMNS = List.of("id", "time", "y", "dose");
  static final List<String> NAMES =
      List.of(
          "beta[intercept]",
          "beta[time]",
          "beta[time^2]",
          "beta[dose]",
          "gamma[intercept]",
          "gamma[time]",
          "gamma[dose]",
          "lambda[intercept]",
          "lambda[lag]");

  private static final double[] TIMES = {0, 1, 2.5, 3, 5};

  /** Every third subject drops out. Without times of their own, subjects share two doses. */
  static Cohort of(int count, boolean ownTimes, boolean logLink) {
    Random random = new Random(count);
    List<double[][]> subjects = new ArrayList<>();
    for (int s = 0; s < count; s++) {
      double[][] rows = new double[s % 3 == 2 ? 1 + s % 4 : TIMES.length][];
      double dose = ownTimes ? random.nextDouble() : s % 2;
      double residual = 0;
      for (int j = 0; j < rows.length; j++) {
        double time = TIMES[j] + (ownTimes && s > 0 ? 0.4 * random.nextDouble() : 0);
        residual = 0.6 * residual + Math.exp(0.1 * time + 0.3 * dose) * random.nextGaussian();
        rows[j] = new double[] {s, time, 10 + 4 * Math.sqrt(time) + 2 * dose + residual, dose};
      }
      subjects.add(rows);
    }
    return new Cohort(subjects, logLink);
  }

  double[][] rows() {
    return subjects.stream().flatMap(Stream::of).map(double[]::clone).toArray(double[][]::new);
  }

  Antedependence model() {
    return model(rows());
  }

  Antedependence model(double[][] rows) {
    return Antedependence.of(Data.of(COLUMNS, rows), "id", "time", "y", 2, 1, 1)
        .withCovariates(List.of("dose"))
        .withVarianceCovariates(List.of("dose"))
        .withLogLink(logLink);
  }

  double mean(double[] theta, double time, double dose) {
    double linear = theta[0] + theta[1] * time + theta[2] * time * time + theta[3] * dose;
    return logLink ? Math.exp(linear) : linear;
  }

  /** T⁻¹DT′⁻¹. */
  static DMatrixRMaj covariance(double[] theta, double[][] rows) {
    int n = rows.length;
    DMatrixRMaj cholesky = new DMatrixRMaj(n, n);
    for (int j = 0; j < n; j++) {
      double sd = Math.exp((theta[4] + theta[5] * rows[j][1] + theta[6] * rows[j][3]) / 2);
      cholesky.set(j, j, 1 / sd);
      for (int k = 0; k < j; k++) {
        cholesky.set(j, k, -(theta[7] + theta[8] * (rows[j][1] - rows[k][1])) / sd);
      }
    }
    CommonOps_DDRM.invert(cholesky);
    return CommonOps_DDRM.multTransB(cholesky, cholesky, null);
  }

  double logLikelihood(double[] theta) {
    double sum = 0;
    for (double[][] rows : subjects) {
      DMatrixRMaj covariance = covariance(theta, rows);
      DMatrixRMaj residuals =
          new DMatrixRMaj(
              Stream.of(rows).mapToDouble(row -> row[2] - mean(theta, row[1], row[3])).toArray());
      DMatrixRMaj solved = residuals.createLike();
      CommonOps_DDRM.solve(covariance, residuals, solved);
      sum -= CommonOps_DDRM.dot(residuals, solved) + Math.log(CommonOps_DDRM.det(covariance));
      sum -= rows.length * Math.log(2 * Math.PI);
    }
    return sum / 2;
  }
}
