package dev.jointly.mcmc;

import dev.jointly.internal.text.Words;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Where the true values fell among the draws, over many data sets simulated from the prior. A right
 * sampler puts them anywhere with equal probability.
 *
 * @param replications how many data sets were fitted
 * @param p the p-value of the departure from uniform ranks, allowing for the number of tests and
 *     for correlated parameters; it errs on the high side
 * @param finding the greatest departure, in words
 * @param coverage of central intervals, over all the parameters
 * @param parameters by name, without those that never vary
 * @param notes fits that failed or did not converge
 */
public record Calibration(
    int replications,
    double p,
    String finding,
    List<Coverage> coverage,
    Map<String, Parameter> parameters,
    double seconds,
    List<String> notes) {
  /** The significance level: the probability that a right sampler is found to be wrong. */
  public static final double FALSE_ALARM = 0.001;

  /** The share of the intervals of one level that held the truth, and its standard error. */
  public record Coverage(double level, double covered, double se) {}

  /**
   * One parameter's ranks, each the share of the draws that were below the truth.
   *
   * @param p as for the whole, but allowing only for this parameter's tests
   * @param histogram the count of ranks in each tenth
   */
  public record Parameter(
      double meanRank, double covered50, double covered90, double p, List<Integer> histogram) {}

  /** Takes copies. */
  public Calibration {
    coverage = List.copyOf(coverage);
    parameters = Collections.unmodifiableMap(new LinkedHashMap<>(parameters));
    notes = List.copyOf(notes);
  }

  /** Whether the ranks are as even as a right sampler's would be. */
  public boolean calibrated() {
    return p >= FALSE_ALARM;
  }

  /** The grounds of the verdict, as a sentence. */
  public String reason() {
    String chance = p < 1e-300 ? "below 1e-300" : "= " + Words.number(p, 2);
    return calibrated()
        ? "In %s simulated data sets, the truth fell among the draws as chance would have it (p %s, and %s would fail)."
            .formatted(replications, chance, "less than " + Words.number(FALSE_ALARM))
        : "In %s simulated data sets, %s (p %s).".formatted(replications, finding, chance);
  }
}
