package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.Covariate;
import java.util.List;
import java.util.Map;

/**
 * The data, with the rows in an order that does not depend on the file's.
 *
 * @param outcomes their names, binary first
 * @param responses for each outcome its values, which are −1 and 1 for a binary one
 * @param ones for each binary outcome, the value that stands for a positive latent value
 * @param fileRows where each row is in the file, from 0; rows of empty cells leave gaps
 */
record ProbitData(
    List<String> outcomes,
    double[][] responses,
    Map<String, String> ones,
    List<Covariate> covariates,
    int[] fileRows,
    List<String> notes) {
  int rows() {
    return fileRows.length;
  }

  int binary() {
    return ones.size();
  }

  /** The columns of the design, with the intercept. */
  int width() {
    return covariates.size() + 1;
  }

  ProbitData withResponses(double[][] others) {
    return new ProbitData(outcomes, others, ones, covariates, fileRows, notes);
  }
}
