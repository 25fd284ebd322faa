package dev.jointly.internal.montecarlo;

import static dev.jointly.kernels.HeatBath.TILE;

import dev.jointly.kernels.HeatBath;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Particles of a two-valued model with pairwise terms, a tile at a time. */
final class IsingParticles implements Population {
  private final Couplings model;
  private final HeatBath.Tile[] tiles = new HeatBath.Tile[SIZE / TILE];
  private final double[][] logRatios;

  /** By particle and component, log q₀/q without the partitions, and the levels that gave them. */
  private final double[][] priorLogRatios;

  private final double[][] previousLevels;

  IsingParticles(Couplings model, SplittableRandom random) {
    this.model = model;
    logRatios = new double[model.logPartitions().length][SIZE];
    int sites = model.sites().biases().length;
    priorLogRatios = new double[SIZE][logRatios.length];
    previousLevels = new double[tiles.length][logRatios.length == 1 ? 0 : sites * TILE];
    for (int t = 0; t < tiles.length; t++) {
      tiles[t] =
          new HeatBath.Tile(
              new double[sites * TILE],
              new int[TILE],
              new double[TILE],
              random.longs(TILE).toArray(),
              random.longs(TILE).toArray());
      Arrays.fill(tiles[t].logRatios(), model.constant());
    }
  }

  @Override
  public void draw(int[] components) {
    sweep(0, components);
  }

  @Override
  public void place(List<double[]> states) {
    HeatBath.Sites sites = model.sites();
    double[] fields = new double[TILE];
    for (int t = 0; t < tiles.length; t++) {
      double[] levels = tiles[t].levels();
      Arrays.fill(tiles[t].logRatios(), model.constant());
      for (int site = 0; site < sites.biases().length; site++) {
        Arrays.fill(fields, sites.biases()[site]);
        int[] others = sites.neighbours()[site];
        for (int k = 0; k < others.length && others[k] < site; k++) {
          add(sites.couplings()[site][k], levels, others[k], fields);
        }
        for (int p = 0; p < TILE; p++) {
          levels[site * TILE + p] = states.get(t * TILE + p)[site];
          tiles[t].logRatios()[p] += levels[site * TILE + p] * fields[p];
        }
      }
      updateLogRatios(t);
    }
  }

  @Override
  public double[][] logRatios() {
    return logRatios;
  }

  @Override
  public void sweep(double beta, int[] components) {
    for (int t = 0; t < tiles.length; t++) {
      System.arraycopy(components, t * TILE, tiles[t].components(), 0, TILE);
      model.kernels().heatBath().sweep(model.sites(), beta, tiles[t]);
      updateLogRatios(t);
    }
  }

  /** The heat bath keeps the log ratios of the first component, and the others follow from them. */
  private void updateLogRatios(int t) {
    double[] levels = tiles[t].levels();
    double[] before = previousLevels[t];
    for (int at = 0; at < before.length; at++) {
      if (levels[at] != before[at]) {
        double change = levels[at] - before[at];
        double[] priors = model.sites().priors()[at / TILE];
        double[] own = priorLogRatios[t * TILE + at % TILE];
        double first = priors[0];
        for (int k = 0; k < own.length; k++) {
          own[k] += change * (first - priors[k]);
        }
        before[at] = levels[at];
      }
    }
    for (int k = 0; k < logRatios.length; k++) {
      double shift = model.logPartitions()[k] - model.logPartitions()[0];
      for (int p = 0; p < TILE; p++) {
        logRatios[k][t * TILE + p] =
            tiles[t].logRatios()[p] + priorLogRatios[t * TILE + p][k] + shift;
      }
    }
  }

  private static void add(double coupling, double[] levels, int site, double[] sums) {
    for (int p = 0; p < TILE; p++) {
      sums[p] += coupling * levels[site * TILE + p];
    }
  }

  @Override
  public double[] read(int particle) {
    return state(particle);
  }

  @Override
  public double[] state(int particle) {
    double[] levels = tiles[particle / TILE].levels();
    double[] point = new double[levels.length / TILE];
    Arrays.setAll(point, site -> levels[site * TILE + particle % TILE]);
    return point;
  }
}
