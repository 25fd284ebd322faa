package dev.jointly.kernels;

import java.util.Arrays;

/**
 * One Gibbs sweep over 0/1 sites with pairwise terms, for a tile of particles. It is one of the
 * {@link HostKernels}. Every implementation gives the same bits.
 *
 * <p>A site's field is its bias plus its couplings times its neighbours. It becomes 1 where u·(1 +
 * exp(−prior − β·field)) is below 1, for a uniform u. The exp is a series at 1/256 of its argument,
 * squared eight times, which leaves a probability within 1e-10.
 */
public interface HeatBath {
  /** How many particles a tile has. */
  int TILE = 64;

  /** How often the series is squared. */
  int SQUARINGS = 8;

  /** The series' argument goes no further, since a uniform number cannot tell e⁻³⁷ from 0. */
  double MAX_ARGUMENT = 37.0 / (1 << SQUARINGS);

  /** The bits of 1.0, which make 52 random bits a number from 1 to 2. */
  long ONE = 0x3ffL << 52;

  /**
   * For each site its bias, its neighbours, and its coupling to each of them.
   *
   * @param priors by site, the log odds under each component of a mixture; the biases are net of
   *     the first
   */
  record Sites(double[][] priors, double[] biases, int[][] neighbours, double[][] couplings) {
    /** Writes each particle's prior at a site, scaled for the series. */
    public void scaledPriors(int site, double beta, int[] components, double[] scaled) {
      double[] own = priors[site];
      if (own.length == 1) {
        Arrays.fill(scaled, own[0] / (1 << SQUARINGS));
        return;
      }
      for (int p = 0; p < TILE; p++) {
        scaled[p] = (beta * own[0] + (1 - beta) * own[components[p]]) / (1 << SQUARINGS);
      }
    }
  }

  /**
   * The particles, which a sweep changes in place.
   *
   * @param levels 0 or 1, by site and then by particle
   * @param components the component of the mixture whose prior each particle has
   * @param logRatios log(f/q), which gains each change in the log weight
   * @param state0 with {@code state1}, the state of Vigna's xorshift128+ for each particle
   */
  record Tile(
      double[] levels, int[] components, double[] logRatios, long[] state0, long[] state1) {}

  /** Updates each site in turn. */
  void sweep(Sites sites, double beta, Tile tile);
}
