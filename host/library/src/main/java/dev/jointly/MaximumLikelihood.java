package dev.jointly;

import dev.jointly.fit.Fit;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A Bayesian model fitted without its priors. Immutable. */
public final class MaximumLikelihood {
  private final Problem problem;
  private final Problem.MaximumLikelihoodFit maximum;
  private final double seconds;

  MaximumLikelihood(Problem problem, Problem.MaximumLikelihoodFit maximum, double seconds) {
    this.problem = problem;
    this.maximum = maximum;
    this.seconds = seconds;
  }

  /** The greatest log-likelihood. */
  public double logLikelihood() {
    return maximum.logLikelihood();
  }

  /** How many parameters are free; the other quantities follow from them. */
  public int freeParameters() {
    return maximum.freeParameters();
  }

  /** Akaike's information criterion. */
  public double aic() {
    return 2 * (freeParameters() - logLikelihood());
  }

  /** Each quantity's estimate and standard error by name, in the model's order. */
  public Map<String, Fit.Estimate> parameters() {
    return Collections.unmodifiableMap(maximum.parameters());
  }

  /** The estimate of one quantity; bad input if there is none of this name. */
  public Fit.Estimate parameter(String name) {
    return Words.lookUp("parameter", name, parameters());
  }

  /** The time of the whole fit. */
  public double seconds() {
    return seconds;
  }

  /** How many rows of the data the fit is based on. */
  public int rowsUsed() {
    return problem.rowsUsed();
  }

  /** For each two-valued column, the value that counts as 1. */
  public Map<String, String> ones() {
    return problem.ones();
  }

  /** What was assumed or left out. */
  public List<String> notes() {
    return problem.notes();
  }

  /** The model's curves, beside the same curves estimated from the data without it. */
  public List<Curve> curves() {
    return problem.curves();
  }

  /** Writes the normal joint at the estimates as a model file, whole or not at all. */
  public void write(Path file) {
    Map<String, Double> values = new LinkedHashMap<>();
    parameters().forEach((name, value) -> values.put(name, value.estimate()));
    problem.write(values, file);
  }
}
