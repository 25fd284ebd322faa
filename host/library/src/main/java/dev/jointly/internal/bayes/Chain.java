package dev.jointly.internal.bayes;

/** One Markov chain. It belongs to one thread at a time. */
public interface Chain {
  /** Runs one iteration, and writes the value of each of the sampler's names. */
  void advance(double[] draw);

  /** Ends any adaptation. Only the iterations after this call are kept. */
  default void endWarmUp() {}

  /** The mean of each latent value over the kept iterations; empty unless they were asked for. */
  default double[] latentMeans() {
    return new double[0];
  }
}
