package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Particles of any finite graph without zeros, which move by Gibbs updates. */
final class TableParticles extends MixturePopulation {
  private final FactorGraph graph;
  private final Conditionals conditionals;
  private final List<ProductDistribution> base;

  private final int[][] states = new int[SIZE][];
  private final double[] logWeights = new double[SIZE];

  TableParticles(
      Conditionals conditionals, List<ProductDistribution> base, SplittableRandom random) {
    super(base, random);
    this.conditionals = conditionals;
    graph = conditionals.graph();
    this.base = base;
  }

  @Override
  public void place(List<double[]> places) {
    for (int p = 0; p < SIZE; p++) {
      states[p] = Arrays.stream(places.get(p)).mapToInt(level -> (int) level).toArray();
      logWeights[p] = graph.logWeight(states[p]);
      updateLogRatios(p);
    }
  }

  private void updateLogRatios(int particle) {
    setLogRatios(particle, state(particle), logWeights[particle]);
  }

  @Override
  public void sweep(double beta, int[] components) {
    int[] levels = graph.levels();
    for (int v = 0; v < levels.length; v++) {
      double[] logs = new double[levels[v]];
      for (int p = 0; p < SIZE; p++) {
        int[] state = states[p];
        int before = state[v];
        conditionals.logs(v, state, logs);
        state[v] = Categorical.draw(base.get(components[p]).temper(v, logs, beta), random);
        logWeights[p] += logs[state[v]] - logs[before];
      }
    }
    for (int p = 0; p < SIZE; p++) {
      updateLogRatios(p);
    }
  }

  @Override
  public double[] read(int particle) {
    return state(particle);
  }

  @Override
  public double[] state(int particle) {
    return Arrays.stream(states[particle]).asDoubleStream().toArray();
  }
}
