package dev.jointly.mcmc;

/**
 * What the draws say of one quantity. One that never varies has as many effective draws as there
 * are draws, and an R̂ of 1.
 *
 * @param q05 the 5% quantile, interpolated as R's {@code quantile} does by default
 * @param ess the bulk effective sample size
 * @param rhat the rank-normalised split R̂: the greater of the bulk's and the folded draws'
 */
public record Summary(double mean, double sd, double q05, double q95, double ess, double rhat) {
  /** The greatest R̂ of chains that agree. */
  public static final double MAX_RHAT = 1.01;

  /** Whether there are so many effective draws, from chains that agree. */
  public boolean reaches(double wanted) {
    return ess >= wanted && rhat <= MAX_RHAT;
  }

  /** Whether so many chains have mixed at all, by the classical bounds on R̂ and the ESS. */
  public boolean hasMixed(int chains) {
    return ess >= 10.0 * chains && rhat <= 1.1;
  }

  /** How many times as long the chains would have to be: ESS grows as n, and R̂ − 1 as 1/n. */
  public double lack(double wanted) {
    return Math.max(wanted / ess, (rhat - 1) / (MAX_RHAT - 1));
  }
}
