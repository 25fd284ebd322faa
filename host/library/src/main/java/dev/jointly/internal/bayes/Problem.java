package dev.jointly.internal.bayes;

import dev.jointly.fit.Fit;
import dev.jointly.kernels.HostKernels;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** A Bayesian model with its data and priors, which have been checked. Immutable. */
public interface Problem {
  /**
   * What a fit may use.
   *
   * @param kernels for the passes over the data
   * @param checkCancelled called often during long work; it throws to cancel
   */
  record Resources(HostKernels kernels, Runnable checkCancelled) {}

  /** The maximised log-likelihood, and the estimates with their standard errors. */
  record MaximumLikelihoodFit(
      double logLikelihood, int freeParameters, Map<String, Fit.Estimate> parameters) {}

  /** Parameters drawn from the prior, and the same problem with responses drawn given them. */
  record Simulation(Map<String, Double> truth, Problem problem) {}

  /** About how many scalar multiplications and additions one draw takes, or infinity if unknown. */
  default double operations() {
    return Double.POSITIVE_INFINITY;
  }

  /** A sampler of the posterior. Finding its mode is part of this call. */
  PosteriorSampler sampler(Resources resources);

  /** The maximum-likelihood fit. */
  MaximumLikelihoodFit maximise(Resources resources);

  /** Draws from the prior, which must be proper, and keeps the covariates and the design. */
  Simulation simulate(RandomGenerator random);

  /** Writes the normal joint at these values of the parameters as a model file. */
  void write(Map<String, Double> parameters, Path file);

  /** The curves that a report draws, if any. */
  List<Curve> curves();

  /** How many rows of the data the fit is based on. */
  int rowsUsed();

  /** For each two-valued column, the value that counts as 1. */
  Map<String, String> ones();

  /** What was assumed or left out. */
  List<String> notes();
}
