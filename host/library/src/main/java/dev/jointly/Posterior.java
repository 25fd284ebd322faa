package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.ChainDraws;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.bayes.StoppingRule;
import dev.jointly.internal.io.ChainsFile;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Curve;
import dev.jointly.mcmc.Summary;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The draws from a Bayesian model's posterior, and their summaries. Immutable. */
public final class Posterior {
  private final Problem problem;
  private final StoppingRule.Result result;
  private final ChainDraws traces;
  private final Map<String, Summary> parameters = new LinkedHashMap<>();
  private final Map<String, Integer> places = new HashMap<>();
  private final double seconds;

  Posterior(Problem problem, StoppingRule.Result result, double seconds) {
    this.problem = problem;
    this.result = result;
    this.seconds = seconds;
    traces = result.samples();
    for (int i = 0; i < traces.names().size(); i++) {
      parameters.put(traces.names().get(i), result.summaries().get(i));
      places.put(traces.names().get(i), i);
    }
  }

  /** Each quantity's summary by name, in the model's order. */
  public Map<String, Summary> parameters() {
    return Collections.unmodifiableMap(parameters);
  }

  /** The summary of one quantity; bad input if there is none of this name. */
  public Summary parameter(String name) {
    return result.summaries().get(place(name));
  }

  /** A copy of one quantity's draws, by chain and iteration, without the warm-up. */
  public double[][] draws(String name) {
    int quantity = place(name);
    double[][] draws = new double[chains()][];
    Arrays.setAll(draws, chain -> traces.trace(chain, quantity));
    return draws;
  }

  /** How many chains were run. */
  public int chains() {
    return traces.chains();
  }

  /** How many draws each chain kept. */
  public int drawsPerChain() {
    return traces.length();
  }

  /** Whether every quantity has the effective draws that were asked for, and R̂ ≤ 1.01. */
  public boolean converged() {
    return result.shortfall().isEmpty();
  }

  /** The time of the whole fit, with the warm-up and the diagnostics. */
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

  /** What was assumed or left out, and the worst quantity if the chains have not converged. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>(problem.notes());
    result.shortfall().ifPresent(worst -> notes.add("Not converged: " + worst + "."));
    return List.copyOf(notes);
  }

  /** The model's curves, beside the same curves estimated from the data without it. */
  public List<Curve> curves() {
    return problem.curves();
  }

  /**
   * The posterior means of the latent values, by row of the data and binary outcome. There are no
   * rows unless the model asked for them.
   */
  public double[][] latentMeans() {
    double[] means = result.latentMeans();
    int width = Math.max(1, ones().size());
    double[][] rows = new double[means.length / width][];
    Arrays.setAll(rows, row -> Arrays.copyOfRange(means, row * width, (row + 1) * width));
    return rows;
  }

  /** Writes the draws as a CSV file that R's package posterior reads, whole or not at all. */
  public void writeDraws(Path file) {
    ChainsFile.writeDraws(file, traces.names(), chains(), drawsPerChain(), traces::get);
  }

  /** Writes the latent means as CSV, with a column for each binary outcome. */
  public void writeLatent(Path file) {
    if (result.latentMeans().length == 0) {
      throw new BadInputException(
          "this fit has no latent means; ask a latent probit for them with withLatentMeans(true)");
    }
    ChainsFile.writeLatent(file, List.copyOf(ones().keySet()), latentMeans());
  }

  /** Writes the normal joint at the posterior means as a model file, whole or not at all. */
  public void write(Path file) {
    Map<String, Double> means = new LinkedHashMap<>();
    parameters.forEach((name, summary) -> means.put(name, summary.mean()));
    problem.write(means, file);
  }

  private int place(String name) {
    Integer place = places.get(name);
    if (place == null) {
      throw Words.unknown("parameter", name, traces.names());
    }
    return place;
  }
}
