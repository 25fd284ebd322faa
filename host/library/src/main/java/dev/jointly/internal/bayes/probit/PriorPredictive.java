package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.numerics.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** Draws parameters from the priors, and outcomes given them. */
final class PriorPredictive {
  /** The parameters in the data's units, and the sample with new responses. */
  record Draw(Map<String, Double> truth, ProbitData sample) {}

  private PriorPredictive() {}

  /**
   * Outcomes y1, y2, … and covariates x1, x2, …, of which all but the signs are standard normal.
   */
  static ProbitData design(
      int rows, int covariates, int binary, int continuous, RandomGenerator random) {
    List<Covariate> columns = new ArrayList<>();
    for (int j = 1; j <= covariates; j++) {
      columns.add(Covariate.numeric("x" + j, normals(rows, random)));
    }
    List<String> outcomes = new ArrayList<>();
    Map<String, String> ones = new LinkedHashMap<>();
    double[][] responses = new double[binary + continuous][];
    for (int k = 0; k < responses.length; k++) {
      outcomes.add("y" + (k + 1));
      responses[k] = normals(rows, random);
      if (k < binary) {
        ones.put(outcomes.get(k), "1");
        responses[k] = signs(responses[k]);
      }
    }
    int[] places = IntStream.range(0, rows).toArray();
    return new ProbitData(
        outcomes, responses, Collections.unmodifiableMap(ones), columns, places, List.of());
  }

  static Draw draw(ProbitData sample, Priors priors, RandomGenerator random) {
    int outcomes = sample.outcomes().size();
    DMatrixRMaj root = covarianceRoot(sample.binary(), outcomes, random);
    double[][] coefficients = new double[outcomes][];
    double[][] errors = new double[outcomes][];
    double[][] responses = new double[outcomes][];
    for (int k = 0; k < outcomes; k++) {
      double[] scaled = normals(sample.width(), random);
      scaled[0] *= Priors.INTERCEPT_SD;
      coefficients[k] = Standardisation.unstandardise(priors.covariates(), scaled);
      errors[k] = normals(sample.rows(), random);
      double[] values = new double[sample.rows()];
      Arrays.fill(values, scaled[0]);
      for (int j = 1; j < scaled.length; j++) {
        double[] column = sample.covariates().get(j - 1).values();
        Vectors.add(values, scaled[j], priors.covariates().get(j - 1).apply(column));
      }
      for (int l = 0; l <= k; l++) {
        Vectors.add(values, root.get(k, l), errors[l]);
      }
      Standardisation scale = priors.outcomes().get(k);
      responses[k] =
          k < sample.binary()
              ? signs(values)
              : Arrays.stream(values).map(y -> scale.mean() + scale.sd() * y).toArray();
    }
    Parameters parameters = Parameters.of(sample);
    double[] truth = new double[parameters.count()];
    parameters.write(coefficients, Matrices.square(root), priors.outcomes(), truth);
    return new Draw(parameters.named(truth), sample.withResponses(responses));
  }

  /** The correlations of a Wishart matrix with 2·LKJ + K − 1 degrees of freedom are LKJ. */
  private static DMatrixRMaj covarianceRoot(int binary, int outcomes, RandomGenerator random) {
    double[][] rows = new double[outcomes][];
    for (int k = 0; k < outcomes; k++) {
      double[] row = normals(2 * Priors.LKJ + outcomes - 1, random);
      double tau = k < binary ? 1 : Math.tan(Math.PI / 2 * (1 - random.nextDouble()));
      double factor = tau / Math.sqrt(Vectors.dot(row, row));
      rows[k] = Arrays.stream(row).map(x -> x * factor).toArray();
    }
    return Matrices.lower(Matrices.factor(Matrices.square(new DMatrixRMaj(rows))));
  }

  private static double[] normals(int count, RandomGenerator random) {
    double[] values = new double[count];
    Arrays.setAll(values, _ -> random.nextGaussian());
    return values;
  }

  private static double[] signs(double[] values) {
    return Arrays.stream(values).map(x -> x > 0 ? 1 : -1).toArray();
  }
}
