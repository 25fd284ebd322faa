package dev.jointly;

import dev.jointly.error.NoJointException;
import dev.jointly.internal.bayes.Chain;
import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Two means with standard normal priors, and one observation of their sum with unit variance. The
 * sampler is Gibbs's, with its conditionals' mean and sd scaled so that it can be made wrong.
 *
 * @param stay the chance that an iteration changes nothing
 */
record Toy(double y, double pull, double spread, double stay) implements Problem, PosteriorSampler {
  static final Toy RIGHT = new Toy(1.5, 1, 1, 0);

  BayesianModel model() {
    return new BayesianModel() {
      @Override
      Problem problem() {
        return Toy.this;
      }
    };
  }

  @Override
  public List<String> names() {
    return List.of("mu[1,1]", "mu[1,2]", "one");
  }

  @Override
  public int warmUp() {
    return 20;
  }

  @Override
  public Chain start(RandomGenerator random) {
    double[] state = {random.nextGaussian(), random.nextGaussian(), 1};
    return draw -> {
      if (random.nextDouble() >= stay) {
        for (int i = 0; i < 2; i++) {
          state[i] = random.nextGaussian(pull * (y - state[1 - i]) / 2, spread * Math.sqrt(0.5));
        }
      }
      System.arraycopy(state, 0, draw, 0, state.length);
    };
  }

  @Override
  public PosteriorSampler sampler(Resources resources) {
    return this;
  }

  @Override
  public Simulation simulate(RandomGenerator random) {
    double first = random.nextGaussian();
    double second = random.nextGaussian();
    return new Simulation(
        Map.of("mu[1,1]", first, "mu[1,2]", second, "one", 1.0),
        new Toy(random.nextGaussian(first + second, 1), pull, spread, stay));
  }

  @Override
  public MaximumLikelihoodFit maximise(Resources resources) {
    throw new NoJointException("only the sum is identified");
  }

  @Override
  public void write(Map<String, Double> parameters, Path file) {
    OutputFile.write(file, String.valueOf(parameters.get("mu[1,2]")));
  }

  @Override
  public List<Curve> curves() {
    return List.of();
  }

  @Override
  public int rowsUsed() {
    return 1;
  }

  @Override
  public Map<String, String> ones() {
    return Map.of();
  }

  @Override
  public List<String> notes() {
    return List.of();
  }
}
