package dev.jointly.internal.bayes.probit;

import dev.jointly.error.BadInputException;
import java.util.Arrays;
import java.util.List;

/** A change of units, from x to (x − mean)/sd. */
record Standardisation(double mean, double sd) {
  static final Standardisation NONE = new Standardisation(0, 1);

  /** Past this and its inverse, sums of squares leave the doubles. */
  private static final double MAX_SD = 1e100;

  /** The one that standardises a column that is not constant. */
  static Standardisation of(String column, double[] values) {
    double sum = 0;
    for (double x : values) {
      sum += x - values[0];
    }
    double mean = values[0] + sum / values.length;
    double squares = 0;
    for (double x : values) {
      squares += (x - mean) * (x - mean);
    }
    double sd = Math.sqrt(squares / (values.length - 1));
    if (!(sd < MAX_SD && sd > 1 / MAX_SD)) {
      throw new BadInputException(
          "the column %s must have a standard deviation from 1e-100 to 1e100; rescale it"
              .formatted(column));
    }
    return new Standardisation(mean, sd);
  }

  /** An intercept and slopes on scaled covariates, as those on the covariates themselves. */
  static double[] unstandardise(List<Standardisation> scales, double[] coefficients) {
    double[] original = coefficients.clone();
    for (int j = 1; j < original.length; j++) {
      original[j] /= scales.get(j - 1).sd;
      original[0] -= original[j] * scales.get(j - 1).mean;
    }
    return original;
  }

  double[] apply(double[] values) {
    double[] scaled = new double[values.length];
    Arrays.setAll(scaled, r -> (values[r] - mean) / sd);
    return scaled;
  }
}
