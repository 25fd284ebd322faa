package dev.jointly.internal.montecarlo;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Particles that are drawn from their components, and weighed against them, one at a time. */
public abstract class MixturePopulation implements Population {
  /** The population's own stream. */
  protected final SplittableRandom random;

  private final List<? extends BaseComponent> components;
  private final double[][] logRatios;

  /** Particles that have yet to be drawn or placed. */
  protected MixturePopulation(List<? extends BaseComponent> components, SplittableRandom random) {
    this.components = components;
    this.random = random;
    logRatios = new double[components.size()][SIZE];
  }

  @Override
  public final void draw(int[] origins) {
    place(Arrays.stream(origins).mapToObj(k -> components.get(k).draw(random)).toList());
  }

  @Override
  public final double[][] logRatios() {
    return logRatios;
  }

  /** Records log(f/q) for every component, from log f at a particle's state. */
  protected final void setLogRatios(int particle, double[] state, double logDensity) {
    for (int k = 0; k < logRatios.length; k++) {
      logRatios[k][particle] = logDensity - components.get(k).logDensity(state);
    }
  }
}
