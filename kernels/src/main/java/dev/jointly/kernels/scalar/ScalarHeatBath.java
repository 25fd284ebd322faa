package dev.jointly.kernels.scalar;

import dev.jointly.kernels.HeatBath;
import java.util.Arrays;

/** The reference for {@link HeatBath}. */
public final class ScalarHeatBath implements HeatBath {
  @Override
  public void sweep(Sites sites, double beta, Tile tile) {
    double[] levels = tile.levels();
    double[] fields = new double[TILE];
    double[] priors = new double[TILE];
    double factor = -beta / (1 << SQUARINGS);
    for (int site = 0; site < sites.biases().length; site++) {
      sites.scaledPriors(site, beta, tile.components(), priors);
      Arrays.fill(fields, sites.biases()[site]);
      for (int k = 0; k < sites.neighbours()[site].length; k++) {
        int other = sites.neighbours()[site][k] * TILE;
        double coupling = sites.couplings()[site][k];
        for (int p = 0; p < TILE; p++) {
          fields[p] += coupling * levels[other + p];
        }
      }
      for (int p = 0; p < TILE; p++) {
        double level = uniform(tile, p) * (1 + odds(factor * fields[p] - priors[p])) < 1 ? 1 : 0;
        tile.logRatios()[p] += (level - levels[site * TILE + p]) * fields[p];
        levels[site * TILE + p] = level;
      }
    }
  }

  private static double odds(double scaled) {
    double x = Math.clamp(scaled, -MAX_ARGUMENT, MAX_ARGUMENT);
    double odds = 1 + x * (1 + x * (1 / 2.0 + x * (1 / 6.0 + x * (1 / 24.0 + x * (1 / 120.0)))));
    for (int i = 0; i < SQUARINGS; i++) {
      odds *= odds;
    }
    return odds;
  }

  private static double uniform(Tile tile, int particle) {
    long first = tile.state0()[particle];
    long second = tile.state1()[particle];
    long mixed = first ^ (first << 23);
    tile.state0()[particle] = second;
    tile.state1()[particle] = mixed ^ second ^ (mixed >>> 18) ^ (second >>> 5);
    return Double.longBitsToDouble(((first + second) >>> 12) | ONE) - 1;
  }
}
