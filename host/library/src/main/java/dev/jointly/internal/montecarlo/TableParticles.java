package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Particles of any finite graph without zeros, which move by Gibbs updates. */
final class TableParticles implements Population {
  private final FactorGraph graph;
  private final Conditionals conditionals;
  private final List<ProductDistribution> base;
  private final SplittableRandom random;
  private final int[][] states = new int[SIZE][];
  private final double[] logWeights = new double[SIZE];
  private final double[][] energies;

  TableParticles(
      Conditionals conditionals, List<ProductDistribution> base, SplittableRandom random) {
    this.conditionals = conditionals;
    graph = conditionals.graph();
    this.base = base;
    this.random = random;
    energies = new double[base.size()][SIZE];
  }

  @Override
  public void draw(int[] components) {
    place(Arrays.stream(components).mapToObj(k -> base.get(k).draw(random)).toList());
  }

  @Override
  public void place(List<double[]> places) {
    for (int p = 0; p < SIZE; p++) {
      states[p] = Arrays.stream(places.get(p)).mapToInt(level -> (int) level).toArray();
      logWeights[p] = graph.logWeight(states[p]);
      measure(p);
    }
  }

  private void measure(int particle) {
    double[] state = state(particle);
    for (int k = 0; k < energies.length; k++) {
      energies[k][particle] = logWeights[particle] - base.get(k).logAt(state);
    }
  }

  @Override
  public double[][] energies() {
    return energies;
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
      measure(p);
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
