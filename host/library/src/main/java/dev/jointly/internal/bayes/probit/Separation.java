package dev.jointly.internal.bayes.probit;

import dev.jointly.error.NoJointException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Names the columns that leave a probit with no finite estimate. */
final class Separation {
  private final ProbitData sample;
  private final List<String> labels = new ArrayList<>();
  private final List<double[]> columns = new ArrayList<>();

  /** For the first outcome, on the covariates and the other outcomes. */
  Separation(ProbitData sample) {
    this.sample = sample;
    for (Covariate covariate : sample.covariates()) {
      labels.add(covariate.label());
      columns.add(covariate.values());
    }
    for (int k = 1; k < sample.outcomes().size(); k++) {
      labels.add(sample.outcomes().get(k));
      columns.add(sample.responses()[k]);
    }
  }

  /** Fails if a threshold on one column has the zeros on one side and the ones on the other. */
  void requireOverlap() {
    for (int c = 0; c < columns.size(); c++) {
      double[] min = {Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY};
      double[] max = {Double.NEGATIVE_INFINITY, Double.NEGATIVE_INFINITY};
      for (int r = 0; r < sample.rows(); r++) {
        int side = sample.responses()[0][r] > 0 ? 1 : 0;
        min[side] = Math.min(min[side], columns.get(c)[r]);
        max[side] = Math.max(max[side], columns.get(c)[r]);
      }
      double gap = Math.max(min[0] - max[1], min[1] - max[0]);
      if (gap >= 0) {
        throw failure(
            "the column " + labels.get(c),
            gap > 0 ? "completely" : "but for ties (quasi-complete separation)");
      }
    }
  }

  /** The failure for a likelihood that goes on rising along these slopes, one for each column. */
  NoJointException along(double[] slopes) {
    double[] sizes = new double[slopes.length];
    for (int c = 0; c < sizes.length; c++) {
      sizes[c] = Math.abs(slopes[c]) * Standardisation.of(labels.get(c), columns.get(c)).sd();
    }
    double min = Vectors.largest(sizes) / 20;
    List<String> named =
        IntStream.range(0, sizes.length)
            .filter(c -> sizes[c] >= min)
            .mapToObj(labels::get)
            .toList();
    return failure(
        (named.size() == 1 ? "the column " : "a combination of ") + Words.list(named),
        "in some or all rows");
  }

  private NoJointException failure(String cause, String extent) {
    return new NoJointException(
        ("there is no finite estimate, since %s separates the two values of %s %s; leave a column"
                + " out, or fit without --method ml, where the priors keep the coefficients finite")
            .formatted(cause, sample.outcomes().getFirst(), extent));
  }
}
