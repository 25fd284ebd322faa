package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.Covariate;
import java.util.ArrayList;
import java.util.List;

/**
 * The priors α ~ normal(0, 2), β ~ normal(0, 1), τ ~ half-Cauchy(0, 1) and Ω ~ LKJ(3), with the
 * units in which they hold.
 *
 * @param covariates the scale of each
 * @param outcomes the scale of each; a latent outcome has none
 */
record Priors(boolean unit, List<Standardisation> covariates, List<Standardisation> outcomes) {
  static final double INTERCEPT_SD = 2;

  /** The density of the correlations is |Ω| to this power, less 1. */
  static final int LKJ = 3;

  static Priors of(ProbitData sample, boolean unit) {
    List<Standardisation> covariates = new ArrayList<>();
    for (Covariate covariate : sample.covariates()) {
      covariates.add(
          unit ? Standardisation.NONE : Standardisation.of(covariate.column(), covariate.values()));
    }
    List<Standardisation> outcomes = new ArrayList<>();
    for (int k = 0; k < sample.outcomes().size(); k++) {
      Standardisation scale =
          k < sample.binary()
              ? Standardisation.NONE
              : Standardisation.of(sample.outcomes().get(k), sample.responses()[k]);
      outcomes.add(unit ? Standardisation.NONE : scale);
    }
    return new Priors(unit, covariates, outcomes);
  }

  /**
   * As a density of Σ, the prior is |Σ|^(LKJ − 1) over each variance to this power, times the
   * density of each sd: |Ω| is |Σ| over the variances, and the Jacobian has each sd to the K.
   */
  static double scalePower(int outcomes) {
    return LKJ - 1 + outcomes / 2.0;
  }

  /** The part of that density's log that a continuous outcome's variance has to itself. */
  static double logVariancePrior(double variance, int outcomes) {
    return -scalePower(outcomes) * Math.log(variance) - Math.log1p(variance);
  }

  /** The derivative of {@link #logVariancePrior}. */
  static double logVariancePriorDerivative(double variance, int outcomes) {
    return -scalePower(outcomes) / variance - 1 / (1 + variance);
  }

  /** The power of v in the prior of a probit's coefficients; see {@link ConditionalProbit}. */
  static double varianceShape(int width, int outcomes) {
    return LKJ + (width + outcomes - 1) / 2.0;
  }
}
